"""Checks a tournament on the submitter's machine, where the cluster's books are out of reach."""

from collections.abc import Callable, Mapping
from typing import Any

from plyworks import kinds
from plyworks.inputs.book_names import books_named_in, is_book_name
from plyworks.jobs.specification import Queueing
from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Variant

ProbeBook = Callable[[str, Mapping[str, Any]], object]


def trial_of(fields: Mapping[str, Any], probe_book: ProbeBook | None = None) -> Submission:
    """The job as it would be stored, but with the game's own openings in place of such a book's.

    `probe_book` is a gateway's. With it, a book that is unknown or for other rules is refused.
    """
    left_out = {"kind", *Queueing.model_fields}
    if is_book_name(fields.get("openings")):
        left_out |= {"openings", "opening_plies"}
    own = {key: it for key, it in fields.items() if key not in left_out}
    trial = kinds.prepare("tournament", own)
    if probe_book and (uses := books_named_in(fields)):
        from plyworks.gateway.named_books import blamed

        for use in uses:
            with blamed(use):
                probe_book(use.name, Variant(*trial.settings["variant"])._asdict())
    return trial
