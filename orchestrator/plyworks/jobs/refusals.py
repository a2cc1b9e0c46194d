"""Pydantic's errors, in our words and at our places."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from plyworks_engine.errors import InputError

# What a value must do, by the error's type or else its first word. The braces are pydantic's.
_RULES = {
    "greater_than": "be more than {gt}",
    "greater_than_equal": "be at least {ge}",
    "less_than": "be less than {lt}",
    "less_than_equal": "be at most {le}",
    "finite_number": "be a finite number",
    "literal_error": "be {expected}",
    "enum": "be {expected}",
    "too_long": "have at most {max_length}",
    "too_short": "have at least {min_length}",
    "string_too_long": "have at most {max_length}",
    "string_too_short": "have at least {min_length}",
    "string_pattern_mismatch": "have the form {pattern}",
    "string_unicode": "be a text that UTF-8 can hold",
    "int_parsing_size": "be a smaller number",
    "int": "be a whole number",
    "float": "be a number",
    "bool": "be true or false",
    "string": "be a text",
    **dict.fromkeys(("list", "tuple", "set"), "be a list"),
    **dict.fromkeys(("dict", "model", "mapping"), "be a table"),
}
# Pydantic adds the type that it tried, among several, to the path.
_TYPE_NAME = re.compile(r"(constrained-)?(str|int|float|bool)|[\w-]*\[.*\]")


def refusal(problem: Mapping[str, Any], whole: str = "the job", table: str = "") -> InputError:
    """`whole` names what has no key, and `table` is the input's own word for one."""
    path = [it for it in problem["loc"] if not _TYPE_NAME.fullmatch(str(it))]
    name = place_name(path)[:200] or whole
    if problem["type"] == "missing":
        return InputError(f"{name} is missing", code="missing_key", name=name).at(*path)
    if problem["type"] == "extra_forbidden":
        return InputError(f"unknown key {path[-1]!r:.60}").at(*path)
    if problem["type"] == "value_error":
        cause = problem["ctx"]["error"]
        message = f"{name}: {cause}" if path else str(cause)
        if isinstance(cause, InputError):
            return InputError(message, code=cause.code, **cause.parameters).at(*path, *cause.key)
        return InputError(message).at(*path)
    rule, given = _broken_rule(problem)
    rule = rule.replace("a table", table or "a table")
    message = f"{name} must {rule}, not {given}"
    return InputError(message, code="invalid_value", name=name, rule=rule, given=given).at(*path)


def _broken_rule(problem: Mapping[str, Any]) -> tuple[str, str]:
    kind, value, bounds = problem["type"], problem["input"], problem.get("ctx", {})
    rule = _RULES.get(kind) or _RULES.get(kind.partition("_")[0], "be another kind of value")
    rule = rule.format_map({name: _written(it) for name, it in bounds.items()})
    if not kind.endswith(("too_long", "too_short")):
        return rule, f"{value!r:.60}"
    one, many = ("character", "characters") if isinstance(value, str) else ("entry", "entries")
    return f"{rule} {one if rule.endswith(' 1') else many}", f"{len(value):,}"


def _written(bound: object) -> object:
    if not isinstance(bound, int | float):
        return bound
    return f"{int(bound):,}" if bound == int(bound) else f"{bound:g}"


def place_name(path: Sequence[str | int]) -> str:
    """Such as "player 2: depth"."""
    words: list[str] = []
    for part in path:
        is_index = isinstance(part, int) and words
        words.append(f"{words.pop().removesuffix('s')} {int(part) + 1}" if is_index else str(part))
    return ": ".join(words)
