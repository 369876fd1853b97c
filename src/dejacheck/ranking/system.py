"""A system, whole: its recipe, with pinned models, and the parts that were fitted for them."""

from __future__ import annotations

import json
import tomllib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from dejacheck.encoders.base import Encoder, EncoderSpec
from dejacheck.encoders.load import load_encoder, pin
from dejacheck.errors import InputError
from dejacheck.formats.files import read_text
from dejacheck.ranking.features import check_columns, factors
from dejacheck.ranking.recipe import Recipe

BUILT_IN = Path(__file__).parent / "systems"
RECIPE_FILE = "system.toml"
_EXTENDS_LIMIT = 8


@dataclass(frozen=True)
class System:
    """`parts` holds the files that the recipe names: adapters and the fitted scorer."""

    recipe: Recipe
    parts: dict[str, bytes]

    def adapter(self, retriever: str) -> bytes | None:
        return self.parts.get(self.recipe.dense[retriever].encoder.adapter or "")

    def encoder(self, retriever: str, device: str = "cpu") -> Encoder:
        return load_encoder(self.recipe.dense[retriever].encoder, self.adapter(retriever), device)

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        dense = self.recipe.dense.items()
        return {name: part.encoder.fingerprint(self.adapter(name)) for name, part in dense}

    @cached_property
    def fitted(self) -> dict[str, Any]:
        """The fitted scorer; empty if there is none, or it was fitted for other parts."""
        fitted = json.loads(self.parts.get(self.recipe.scorer.fitted, b"{}"))
        return fitted if fitted.get("fitted_for") == self.fitted_for else {}

    @property
    def fitted_for(self) -> dict[str, Any]:
        scorer = self.recipe.scorer
        columns = sorted({factor for column in scorer.features for factor in factors(column)})
        return {"encoders": self.fingerprints, "kind": scorer.kind, "features": columns}

    def with_fitted(self, fitted: dict[str, Any]) -> System:
        scorer = self.recipe.scorer.model_copy(update={"fitted": "scorer.json"})
        parts = {k: v for k, v in self.parts.items() if k != self.recipe.scorer.fitted}
        data = json.dumps({"fitted_for": self.fitted_for, **fitted}, indent=1).encode()
        return System(
            self.recipe.model_copy(update={"scorer": scorer}), parts | {"scorer.json": data}
        )

    def with_encoders(self, specs: dict[str, EncoderSpec]) -> System:
        """The same system with these retrievers' encoders replaced, and unused adapters dropped."""
        changed = {
            n: self.recipe.dense[n].model_copy(update={"encoder": s}) for n, s in specs.items()
        }
        recipe = self.recipe.model_copy(update={"retrievers": self.recipe.retrievers | changed})
        used = {recipe.scorer.fitted, *(part.encoder.adapter for part in recipe.dense.values())}
        return System(recipe, {name: data for name, data in self.parts.items() if name in used})

    def pinned(self) -> System:
        return self.with_encoders({n: pin(part.encoder) for n, part in self.recipe.dense.items()})

    def with_one_encoder(self, model: str) -> System:
        """One model in place of all the encoders. What names the others is dropped with them."""
        dense = self.recipe.dense
        if not dense:
            raise InputError(f"the system {self.recipe.name} has no encoder to replace")
        same = [name for name, part in dense.items() if part.encoder.model == model]
        name = (same or list(dense))[0]
        if same and len(dense) == 1:
            return self
        data = self.recipe.model_dump()
        dropped = dense.keys() - {name}
        data["retrievers"] = {k: v for k, v in data["retrievers"].items() if k not in dropped}
        data["retrievers"][name] |= {"latin_only": False}
        scorer = data["scorer"]
        for key in ("weights", "features", "calibrate"):
            kept = [
                c for c in scorer[key] if not dropped & {f.partition(".")[0] for f in factors(c)}
            ]
            scorer[key] = {c: scorer[key][c] for c in kept} if key == "weights" else kept
        if scorer["kind"] == "classifier" and name not in scorer["features"]:
            scorer["features"] = [name, *scorer["features"]]
        old = dense[name].encoder
        backend = old.backend if old.backend in {"torch", "tide"} else "auto"
        spec = old if same else EncoderSpec(model=model, backend=backend, max_tokens=old.max_tokens)
        return System(_validate(data, self.recipe.name), self.parts).with_encoders({name: spec})

    def without_adapters(self) -> System:
        dense = self.recipe.dense.items()
        return self.with_encoders({n: replace(part.encoder, adapter=None) for n, part in dense})

    def to_json(self) -> str:
        """With every default written out, so that a later default cannot change it."""
        return self.recipe.model_dump_json()

    @classmethod
    def from_json(cls, recipe: str, parts: dict[str, bytes]) -> System:
        return cls(_validate(json.loads(recipe), "the archive's system"), parts)

    def save(self, folder: Path) -> None:
        """Write a folder that `--system` accepts."""
        import tomli_w

        data = self.recipe.model_dump(mode="json", exclude_none=True)
        for part in data["retrievers"].values():
            model = Path(part.get("encoder", {}).get("model", ""))
            if model.is_absolute() and model.is_relative_to(folder.resolve()):
                part["encoder"]["model"] = f"./{model.relative_to(folder.resolve()).as_posix()}"
        (folder / RECIPE_FILE).write_text(tomli_w.dumps(data), encoding="utf-8")
        for name, content in self.parts.items():
            (folder / name).write_bytes(content)


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_system(name: str | Path, encoder: str | None = None, adapter: bool = True) -> System:
    """A built-in system, a recipe file or a trained folder. This downloads nothing."""
    parts: dict[str, bytes] = {}
    data = _read_recipe(str(name), Path(), parts, 0)
    system = System(_validate(data, str(name)), parts).with_encoders({})
    system = system.with_one_encoder(encoder) if encoder else system
    return system if adapter else system.without_adapters()


def _validate(data: dict[str, Any], origin: str) -> Recipe:
    try:
        recipe = Recipe.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "recipe"
        raise InputError(f"{origin}: {place}: {first['msg']} (see docs/recipes.md)") from None
    check_columns(recipe, origin)
    return recipe


def _read_recipe(name: str, base: Path, parts: dict[str, bytes], depth: int) -> dict[str, Any]:
    path = BUILT_IN / f"{name}.toml" if name in built_in_names() else base / name
    path = path / RECIPE_FILE if path.is_dir() else path
    if not path.is_file():
        names = ", ".join(built_in_names())
        raise InputError(f"there is no system {name}: use a TOML recipe or one of {names}")
    if depth > _EXTENDS_LIMIT:
        raise InputError(f"{path}: its `extends` goes round in a circle")
    try:
        data = {"name": path.stem} | tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    _gather_files(data, path, parts)
    parent = data.pop("extends", None)
    return (
        _merged(_read_recipe(str(parent), path.parent, parts, depth + 1), data) if parent else data
    )


def _gather_files(table: dict[str, Any], recipe: Path, parts: dict[str, bytes]) -> None:
    """Read the parts that a recipe names, and make its paths independent of where it lies."""
    for key, value in table.items():
        if key in {"adapter", "fitted"} and isinstance(value, str) and value:
            if not (recipe.parent / value).is_file():
                raise InputError(f"{recipe}: there is no file {value} beside it")
            table[key] = Path(value).name
            parts[table[key]] = (recipe.parent / value).read_bytes()
        elif key in {"model", "word_vectors"} and str(value).startswith("."):
            table[key] = str((recipe.parent / value).resolve())
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, dict):
                _gather_files(child, recipe, parts)


def _merged(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key, but weights, and an encoder with another model, are replaced."""
    merged = dict(parent)
    for key, value in child.items():
        old = parent.get(key)
        if isinstance(value, dict) and isinstance(old, dict) and key != "weights":
            merged[key] = value if "model" in value else _merged(old, value)
        elif value is False and isinstance(old, dict):
            del merged[key]
        else:
            merged[key] = value
    return merged
