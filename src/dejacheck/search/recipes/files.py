"""Reading recipe files, with what they extend and the fitted parts that they name."""

import json
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError, Remedy
from dejacheck.formats.files import read_text
from dejacheck.search.recipes.migration import is_outdated, migrate_recipe
from dejacheck.search.recipes.recipe import SHIPPED

BUILT_IN = Path(__file__).parent / "built_in"
RECIPE_FILE = "system.toml"
TRAINING_FILE = "training.json"
"""Marks a folder that `dejacheck train` wrote."""
_EXTENDS_LIMIT = 8


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


@cache
def shipped_file(name: str) -> bytes:
    """A file that comes with dejacheck. It is read once, and systems share the bytes."""
    if not (BUILT_IN / Path(name).name).is_file():
        raise InputError(f"dejacheck comes with no file {name}")
    return (BUILT_IN / Path(name).name).read_bytes()


def read_recipe(name: str, base: Path, parts: dict[str, bytes], depth: int = 0) -> dict[str, Any]:
    """A built-in recipe, or one at a path from `base`, merged with those that it extends.

    The files that it names are added to `parts`. Raises `InputError` if it cannot be read.
    """
    path = BUILT_IN / f"{name}.toml" if name in built_in_names() else base / name
    path = path / RECIPE_FILE if path.is_dir() else path
    if not path.is_file():
        names = ", ".join(built_in_names())
        raise InputError(f"there is no system {name}: use a TOML recipe or one of {names}")
    if depth > _EXTENDS_LIMIT:
        raise InputError(f"{path}: its `extends` goes round in a circle")
    try:
        data: dict[str, Any] = {"name": path.stem} | tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    _gather_files(data, path, parts)
    if path.with_name(TRAINING_FILE).is_file() and is_outdated(data):
        migrate_recipe(data, parts)
    if data.get("verifier") is False:
        data["verifier"] = None
    if not (name := str(data.pop("extends", ""))):
        return data
    parent = read_recipe(name, path.parent, parts, depth + 1)
    with suppress(AttributeError, KeyError, TypeError):  # Validation names a malformed table.
        _settle_weights(parent["scorer"], data.get("scorer", {}), parts)
    return _merged(parent, data)


def _settle_weights(parent: dict[str, Any], child: dict[str, Any], parts: dict[str, bytes]) -> None:
    """A scorer's own weights replace its parent's fitted ones, or with `inherit` add to them."""
    if child.pop("inherit", False):
        inherited = read_fit(parts, parent.get("fitted", "")).get("weights") or parent["weights"]
        child["weights"] = inherited | child.get("weights", {})
    if "weights" in child:
        child.setdefault("fitted", "")


def read_fit(parts: dict[str, bytes], name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(parts.get(name, b"{}")))
    except (ValueError, TypeError):
        raise InputError(f"{name} is not a fitted scorer", Remedy.TRAIN) from None


def _gather_files(table: dict[str, Any], recipe: Path, parts: dict[str, bytes]) -> None:
    """Read the parts that a recipe names, and make its paths independent of where it lies.

    A part does not replace one of the same name from a recipe that extends this one.
    """
    for key, value in table.items():
        if key in {"adapter", "fitted"} and isinstance(value, str) and value:
            if not value.startswith(SHIPPED):
                table[key] = Path(value).name
                parts.setdefault(table[key], _file_beside(recipe, value))
        elif key in {"model", "word_vectors"} and str(value).startswith("."):
            table[key] = str((recipe.parent / value).resolve())
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, dict):
                _gather_files(child, recipe, parts)


def _file_beside(recipe: Path, name: str) -> bytes:
    if recipe.parent == BUILT_IN:
        return shipped_file(name)
    if not (recipe.parent / name).is_file():
        raise InputError(f"{recipe}: there is no file {name} beside it")
    return (recipe.parent / name).read_bytes()


def _merged(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key, but weights, and an encoder with another model, are replaced."""
    merged = dict(parent)
    for key, value in child.items():
        old = parent.get(key)
        if isinstance(value, dict) and isinstance(old, dict) and key != "weights":
            is_another = "model" in value or (key == "encoder" and "plugin" in value)
            merged[key] = value if is_another else _merged(old, value)
        else:
            merged[key] = value
    return merged
