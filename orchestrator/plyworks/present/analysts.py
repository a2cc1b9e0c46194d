"""How results speak of an outside engine, and of the mates that it claims."""

from collections.abc import Mapping
from typing import Any

from plyworks.present.blocks import Span, span
from plyworks.present.words import value_span
from plyworks_workers.protocol.mate_claims import claimed_moves


def analyst_line(analyst: Mapping[str, Any]) -> str:
    own_name = f" ({analyst['id']})" if analyst.get("id") else ""
    return f"Searched by {analyst['name']}{own_name}, whose scores and mates are its own claims."


def book_value(valued: Mapping[str, Any], has_analyst: bool) -> Span:
    """A claim of mate keeps its score as it is backed up, so its length is not shown."""
    if has_analyst and (moves := claimed_moves(valued["score"])):
        return span("claims to mate" if moves > 0 else "claims to be mated", "warn")
    if valued.get("bound"):
        return span(f"at most {valued['score']:+}", "muted")
    return value_span(valued)


def value_or_claim(valued: Mapping[str, Any]) -> Span:
    if moves := valued.get("mate"):
        return span(f"claims {'mate' if moves > 0 else 'to be mated'} in {abs(moves)}", "warn")
    return value_span(valued)
