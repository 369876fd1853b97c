"""What is wrong with a request's field, in our own words and not in pydantic's."""

from collections.abc import Mapping
from typing import Any

_CAUSES = {
    "missing": "it is missing",
    "extra_forbidden": "there is no such field",
    "json_invalid": "it is not valid JSON",
    "string_too_long": "it is too long (the limit is {max_length:,} characters)",
    "too_long": "it has too many items (the limit is {max_length:,})",
    "too_short": "it needs {min_length:,} items or more",
    "greater_than_equal": "it must be {ge:,} or more",
    "less_than_equal": "it must be {le:,} or less",
    "less_than": "it must be under {lt:,}",
    "literal_error": "it must be {expected}",
    "base64_decode": "it must be in base64",
}
# By the first word of pydantic's name for the error, as in `int_parsing` and `int_type`.
_KINDS = {
    "int": "it must be a whole number",
    "float": "it must be a number",
    "finite": "it must be a number",
    "bool": "it must be true or false",
    "string": "it must be text",
    "date": "it must be a date, such as 2024-01-31",
    "datetime": "it must be a time, such as 2024-01-31T09:30:00+01:00",
    "list": "it must be a list",
    "dict": "it must be a JSON object",
    "model": "it must be a JSON object",
}


def cause_of(error: Mapping[str, Any]) -> str:
    kind = error["type"]
    if kind in _CAUSES:
        return _CAUSES[kind].format(**error.get("ctx", {}))
    return _KINDS.get(kind.partition("_")[0], "it cannot be used as it is")
