"""The options that a UGI or UCI bot declares, and whether a job's settings fit them."""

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
# What engines that play several variants call each of our rule sets, the usual name first.
_CHESS = ("chess", "standard", "normal")
_UCI_VARIANTS = {"standard": _CHESS, "chess960": (*_CHESS, "chess960", "fischerandom")}


class Declaration(NamedTuple):
    name: str
    type: str
    least: int | None
    most: int | None
    choices: list[str]
    is_numeric: bool = False  # A fraction has no type of its own, so its default shows it.
    default: str = ""

    def objection(self, value: str) -> str | None:
        """Describes the values that the option accepts, or returns None if this is one of them."""
        word = value.strip().lower()
        is_switch = self.type == "check" or (self.type == "button" and word)
        if is_switch and word not in ("true", "false"):
            return "true or false"
        if self.type == "combo" and self.choices and word not in map(str.lower, self.choices):
            return f"one of {', '.join(self.choices)}"
        if self.type == "spin" and not (_WHOLE_NUMBER.fullmatch(word) and self.spans(int(word))):
            bounds = {"from": self.least, "up to" if self.least is None else "to": self.most}
            named = (f" {it} {bound}" for it, bound in bounds.items() if bound is not None)
            return f"a whole number{''.join(named)}"
        return None

    def setting(self, value: str) -> str | None:
        """The line that sets the option. A button is pressed unless its value is false."""
        word = value.strip().lower()
        if self.type == "button":
            return None if word == "false" else f"setoption name {self.name}"
        return f"setoption name {self.name} value {word if self.type == 'check' else value}"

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
    return Declaration(name, form, least, most, choices, bool(is_numeric), said.get("default", ""))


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


def objection_to_variant(
    game: Game, options: Mapping[str, str], declared: Mapping[str, Declaration]
) -> str | None:
    """Why a UCI engine would not play by the game's rules, if so."""
    rules, own = game.variant.rules, {folded(name): it for name, it in options.items()}
    if game.protocol != "uci" or rules not in _UCI_VARIANTS:
        return f"UCI is a protocol for chess. A bot for {game.title} speaks UGI"
    is_960 = str(rules == "chess960").lower()
    if rules == "chess960" and "uci_chess960" not in declared:
        return (
            "it declares no option UCI_Chess960, so it does not know how to castle in Chess960. "
            "It can play under the standard rules"
        )
    if folded(own.get("uci_chess960", is_960)) != is_960:
        return (
            f"its option UCI_Chess960 is set to {own['uci_chess960']}, in games under the {rules} "
            "rules. Leave the option out: it is set from the rules, standard or chess960"
        )
    if "uci_variant" in own and folded(own["uci_variant"]) not in _UCI_VARIANTS[rules]:
        return (
            f"its option UCI_Variant is set to {own['uci_variant']!r:.60}, but the game is chess "
            f"under the {rules} rules. Leave the option out"
        )
    if (variant := declared.get("uci_variant")) and not _chess_among(variant, rules):
        others = ", ".join(variant.choices or [variant.default])
        return f"it does not play chess: its option UCI_Variant offers only {others:.200}"
    return None


def uci_rule_options(game: Game, declared: Mapping[str, Declaration]) -> dict[str, str]:
    """The options that tell a UCI engine the rules, where its defaults differ."""
    rules = game.variant.rules or ""
    wanted = {"uci_chess960": str(rules == "chess960").lower()}
    if variant := declared.get("uci_variant"):
        wanted = {"uci_variant": _chess_among(variant, rules)} | wanted
    return {
        name: value
        for name, value in wanted.items()
        if name in declared and folded(declared[name].default) != folded(value)
    }


def _chess_among(variant: Declaration, rules: str) -> str:
    offered = {folded(it): it for it in (variant.default, *variant.choices)}
    return next((offered[it] for it in _UCI_VARIANTS[rules] if it in offered), "")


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
