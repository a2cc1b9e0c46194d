"""The options that a UGI bot declares, and whether a job's settings fit them."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from plyworks_engine.api.game import Game
from plyworks_workers.players.settings import folded
from plyworks_workers.players.ugi.lines import read_option_name

_WORDS = re.compile(r"(?:^| )(type|default|min|max|var)(?= |$)", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,30}")
_NUMBER = re.compile(r"[+-]?[0-9]{0,30}\.?[0-9]{1,30}([eE][+-]?[0-9]{1,3})?")


class Declaration(NamedTuple):
    name: str
    type: str
    least: int | None
    most: int | None
    choices: list[str]
    is_numeric: bool = False  # A fraction has no type of its own, so its default shows it.

    def objection(self, value: str) -> str | None:
        """Describes the values that the option accepts, or returns None if this is one of them."""
        word = value.strip().lower()
        if self.type == "check" and word not in ("true", "false"):
            return "true or false"
        if self.type == "combo" and self.choices and word not in map(str.lower, self.choices):
            return f"one of {', '.join(self.choices)}"
        if self.type == "spin" and not (_WHOLE_NUMBER.fullmatch(word) and self.spans(int(word))):
            bounds = {"from": self.least, "up to" if self.least is None else "to": self.most}
            named = (f" {it} {bound}" for it, bound in bounds.items() if bound is not None)
            return f"a whole number{''.join(named)}"
        return None

    def spans(self, number: float) -> bool:
        is_low = self.least is not None and number < self.least
        return not is_low and (self.most is None or number <= self.most)


def read_declaration(text: str) -> Declaration | None:
    """Parses the text that follows `option`."""
    if not (name := read_option_name(text)):
        return None
    parts = _WORDS.split(" ".join(text.split())[len(f"name {name}") :])
    pairs = [(word.lower(), it.strip()) for word, it in zip(parts[1::2], parts[2::2], strict=True)]
    said = dict(reversed(pairs))
    least, most = (
        int(said[it]) if _WHOLE_NUMBER.fullmatch(said.get(it, "")) else None
        for it in ("min", "max")
    )
    choices = [it for word, it in pairs if word == "var"]
    form = said.get("type", "").lower()
    is_numeric = form == "spin" or (form != "combo" and _NUMBER.fullmatch(said.get("default", "")))
    return Declaration(name, form, least, most, choices, bool(is_numeric))


def objection_to(options: Mapping[str, str], declared: Mapping[str, Declaration]) -> str | None:
    for name, value in options.items():
        if declaration := declared.get(folded(name)):
            if wanted := declaration.objection(value):
                return f"its option {declaration.name!r} must be {wanted}, not {value!r:.60}"
        else:
            return _unknown(name, declared)
    return None


def objection_to_tuning(
    ranges: Mapping[str, list[float]], declared: Mapping[str, Declaration]
) -> str | None:
    for name, (low, high) in ranges.items():
        if (it := declared.get(folded(name))) is None:
            return _unknown(name, declared)
        if not it.is_numeric:
            return f"its option {it.name!r} is neither a spin nor has a number as its default"
        if folded(name) == "seed":
            return f"its option {it.name!r} is set anew for each game, and cannot be tuned"
        if not (it.spans(low) and it.spans(high)):
            wanted = it.objection("") or "within its declared min and max"
            return f"its option {it.name!r} must be {wanted}, not from {low:.15g} to {high:.15g}"
    return None


def _unknown(name: str, declared: Mapping[str, Declaration]) -> str:
    if close := get_close_matches(folded(name), declared, n=1):
        return f"it has no option {name!r:.60}: did you mean {declared[close[0]].name!r}?"
    others = ", ".join(it.name for it in declared.values())[:500] or "none"
    return f"it has no option {name!r:.60}: it declares {others}"


def untold_rules(
    game: Game, is_match: bool, options: Mapping[str, str], declared: Mapping[str, Declaration]
) -> Iterator[str]:
    """Yields a warning for each way in which the bot may be playing by other rules."""
    rules, own = game.variant.rules, {folded(name): it for name, it in options.items()}
    if game.variant.roster and "roster" not in declared:
        yield "declares no option Roster, so it was not told of the custom roster"
    if rules and folded(own.get("rules", rules)) != rules:
        yield f"has its option Rules set to {own['rules']!r:.60}, in games under the {rules} rules"
    elif rules and "rules" in declared and (wanted := declared["rules"].objection(rules)):
        yield f"takes as its option Rules only {wanted:.200}, in games under the {rules} rules"
    elif rules and "rules" not in declared and rules != game.rule_sets[0]:
        yield f"declares no option Rules, so it was not told of the {rules} rules"
    if is_match and "match" not in declared:
        yield "declares no option Match, so it was not told that the games are matches"
