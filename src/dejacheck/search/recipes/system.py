"""A system, whole: its recipe, with pinned models, and the parts that were fitted for them."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from dejacheck.errors import InputError, Remedy, SetupError
from dejacheck.models.base import Encoder, EncoderSpec
from dejacheck.models.load import check_available, load_encoder, pin
from dejacheck.models.plugged import PluggedEncoder
from dejacheck.plugins import Plugins
from dejacheck.search.recipes.columns import check_columns, factors
from dejacheck.search.recipes.files import RECIPE_FILE, read_fit, shipped_file
from dejacheck.search.recipes.local_models import use_copies, with_first_paths
from dejacheck.search.recipes.recipe import SHIPPED, Recipe, Verification
from dejacheck.text.credentials import without_credentials

DEFAULT_THRESHOLDS = {"match": 0.7, "possible": 0.15}
OWN_SUFFIX = "-own"
"""Follows the name of a user's recipe that is also the name of a built-in system."""


@dataclass(frozen=True)
class BuiltInChoice:
    """A built-in system as a user chose it: by its name, `--encoder` and `--no-adapter`."""

    name: str
    has_own_encoder: bool = False
    has_adapter: bool = True


@dataclass(frozen=True)
class System:
    """`parts` holds the files that the recipe names: adapters and fitted models.

    `built_in` is None for a user's own recipe or trained folder. `plugins` are those that the user
    gave, and are never stored.
    """

    recipe: Recipe
    parts: dict[str, bytes]
    built_in: BuiltInChoice | None = None
    plugins: Plugins = field(default_factory=dict, compare=False, repr=False)

    def part(self, name: str | None) -> bytes | None:
        """A file that the recipe names, or None for no name."""
        if name and name.startswith(SHIPPED):
            return shipped_file(name.removeprefix(SHIPPED))
        return self.parts.get(name or "")

    def adapter(self, retriever: str) -> bytes | None:
        return self.part(self.recipe.dense[retriever].encoder.adapter)

    def encoder(self, retriever: str, device: str = "cpu") -> Encoder:
        spec = self.recipe.dense[retriever].encoder
        if spec.backend == "plugin":
            return PluggedEncoder(spec, self.plugins)
        return load_encoder(spec, self.adapter(retriever), device)

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """For each dense retriever, the name under which its vectors are stored."""
        return {name: self._fingerprint(part.encoder) for name, part in self.recipe.dense.items()}

    @cached_property
    def verifier_fingerprint(self) -> str | None:
        """The same for the verifier's encoder."""
        return self._fingerprint(self.recipe.verifier.encoder) if self.recipe.verifier else None

    def _fingerprint(self, spec: EncoderSpec) -> str:
        return with_first_paths(spec).fingerprint(self.part(spec.adapter))

    @cached_property
    def digest(self) -> str:
        """Differs between any two systems that may answer differently."""
        recipe, verifier = self.recipe, self.recipe.verifier
        settings = recipe.model_dump_json(exclude={"name", "description", "training"})
        found = hashlib.sha256(f"{settings}{self.fingerprints}{self.verifier_fingerprint}".encode())
        for name in (recipe.scorer.fitted, verifier.fitted if verifier else None):
            found.update(self.part(name) or b"")
        if verifier:
            found.update(verifier.model.fingerprint(self.part(verifier.model.adapter)).encode())
        return found.hexdigest()

    def can_use_index_of(self, other: System) -> bool:
        """Whether both keep the same terms and vectors of a fact-check."""

        def indexed(system: System) -> tuple[object, ...]:
            recipe = system.recipe
            dense = {name: (part.fields, part.latin_only) for name, part in recipe.dense.items()}
            lexical = set(recipe.lexical_indexes)
            return recipe.prepare, recipe.entities, lexical, dense, system.fingerprints

        return indexed(self) == indexed(other)

    @cached_property
    def fitted(self) -> dict[str, Any]:
        """The fitted scorer. It is empty if it was fitted for other encoders or features."""
        fit = read_fit(self.parts, self.recipe.scorer.fitted)
        return fit if fit.get("fitted_for") == self._fitted_for else {}

    @property
    def _fitted_for(self) -> dict[str, Any]:
        scorer = self.recipe.scorer
        columns = sorted({factor for column in scorer.features for factor in factors(column)})
        return {"encoders": self.fingerprints, "kind": scorer.kind, "features": columns}

    @property
    def can_rank(self) -> bool:
        return self.recipe.scorer.kind != "classifier" or bool(self.fitted)

    @property
    def weights(self) -> dict[str, float]:
        return dict(self.fitted.get("weights") or self.recipe.scorer.weights)

    @property
    def thresholds(self) -> dict[str, float]:
        """The probabilities for `match` and `possible`. With no verifier there are none."""
        if not self.recipe.verifier:
            return {}
        own = {str(status): level for status, level in self.recipe.verifier.thresholds.items()}
        return DEFAULT_THRESHOLDS | own

    @property
    def notes(self) -> list[str]:
        """What a reader of any of its answers should know."""
        if not any(part.terms == "entities" for part in self.recipe.lexical.values()):
            return []
        entities = self.recipe.entities
        if entities.server:
            return [f"Entities come from entity-fishing at {without_credentials(entities.server)}."]
        return [f"Entities come from spaCy ({entities.pipeline})."]

    def has_name_of(self, other: System) -> bool:
        ours, theirs = self.recipe.name, other.recipe.name
        return ours.removesuffix(OWN_SUFFIX) == theirs.removesuffix(OWN_SUFFIX)

    def with_recipe(self, **changes: Any) -> System:
        """With these keys of the recipe replaced, and without the parts that it no longer names."""
        recipe = self.recipe.model_copy(update=changes)
        used = {recipe.scorer.fitted, *(part.encoder.adapter for part in recipe.dense.values())}
        if verifier := recipe.verifier:
            used |= {verifier.fitted, verifier.encoder.adapter, verifier.model.adapter}
        parts = {name: data for name, data in self.parts.items() if name in used}
        return replace(self, recipe=recipe, parts=parts)

    def with_fitted(self, fitted: dict[str, Any]) -> System:
        """With a scorer that was just trained, which makes it the user's own system."""
        data = json.dumps({"fitted_for": self._fitted_for} | fitted, indent=1).encode()
        scorer = self.recipe.scorer.model_copy(update={"fitted": "scorer.json"})
        own = replace(self, parts=self.parts | {"scorer.json": data}, built_in=None)
        return own.with_recipe(scorer=scorer)

    def with_encoders(self, specs: dict[str, EncoderSpec]) -> System:
        """With the encoders of these dense retrievers replaced."""
        changed = {
            name: self.recipe.dense[name].model_copy(update={"encoder": spec})
            for name, spec in specs.items()
        }
        return self.with_recipe(retrievers=self.recipe.retrievers | changed)

    def with_verifier(self, verifier: Verification | None) -> System:
        return self.with_recipe(verifier=verifier)

    def check_fitted(self) -> None:
        """Raises `SetupError` if it cannot rank until it is trained."""
        if not self.can_rank:
            raise SetupError(f"the system {self.recipe.name} is not fitted yet", Remedy.TRAIN)

    def check_verifier(self, purpose: str) -> None:
        """Raises `InputError` if it has no verifier, which `purpose` needs."""
        if not self.recipe.verifier:
            raise InputError(
                f"{purpose} needs a verifier, and the system {self.recipe.name} has none",
                Remedy.USE_VERIFIER,
            )

    def check_available(self) -> None:
        """Raises `SetupError` if an encoder needs an extra or a file that is missing."""
        for part in self.recipe.dense.values():
            check_available(part.encoder)

    def pinned(self) -> System:
        """With the exact revision of each model, so that its weights cannot change unnoticed."""
        self.check_available()
        dense = self.recipe.dense
        system = self.with_encoders({n: self._pinned(part.encoder) for n, part in dense.items()})
        if (reranker := self.recipe.reranker) and reranker.model:
            spec = pin(reranker.spec)
            pins = {"model": spec.model, "revision": spec.revision}
            system = system.with_recipe(reranker=reranker.model_copy(update=pins))
        return system.with_pinned_verifier()

    def with_pinned_verifier(self) -> System:
        if not (verifier := self.recipe.verifier):
            return self
        models = {"model": pin(verifier.model), "encoder": pin(verifier.encoder)}
        return self.with_verifier(verifier.model_copy(update=models))

    def _pinned(self, spec: EncoderSpec) -> EncoderSpec:
        if spec.backend != "plugin":
            return pin(spec)
        return spec if spec.dimensions else PluggedEncoder(spec, self.plugins).pinned()

    def to_json(self) -> str:
        return json.dumps(self.recipe.to_dict())

    @classmethod
    def from_json(cls, recipe: str, parts: dict[str, bytes], archive: Path | None = None) -> System:
        """It uses the copies of its models that `archive` holds."""
        data = json.loads(recipe)
        if archive:
            use_copies(data, archive)
        return cls(validate_recipe(data, "the archive's system"), parts)

    def save(self, folder: Path) -> None:
        """Write a folder that `--system` accepts."""
        import tomli_w

        data = self.recipe.to_dict()
        specs = [part["encoder"] for part in data["retrievers"].values() if "encoder" in part]
        for spec in specs + [member for whole in specs for member in whole.get("members", ())]:
            if Path(spec["model"]).is_relative_to(folder.resolve()):
                spec["model"] = f"./{Path(spec['model']).relative_to(folder.resolve()).as_posix()}"
        (folder / RECIPE_FILE).write_text(tomli_w.dumps(data), encoding="utf-8")
        for name, content in self.parts.items():
            (folder / name).write_bytes(content)


def validate_recipe(data: dict[str, Any], origin: str) -> Recipe:
    """Raises `InputError`, which names `origin` and the first key that is wrong."""
    try:
        recipe = Recipe.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "recipe"
        fault = f"{first['msg']} (see docs/recipes.md)"
        if first["type"] == "extra_forbidden":
            fault = "there is no such key (see docs/recipes.md, and CHANGELOG.md for retired ones)"
        raise InputError(f"{origin}: {place}: {fault}") from None
    check_columns(recipe, origin)
    return recipe
