"""From what a user names (`--system`, `--encoder` and `--no-adapter`) to a system."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError
from dejacheck.models.base import EncoderSpec
from dejacheck.plugins import Plugins, is_offered
from dejacheck.search.recipes.columns import factors
from dejacheck.search.recipes.files import RECIPE_FILE, built_in_names, read_recipe
from dejacheck.search.recipes.system import OWN_SUFFIX, BuiltInChoice, System, validate_recipe


def load_system(
    name: str | Path,
    encoder: str | None = None,
    adapter: bool = True,
    plugins: Plugins | None = None,
) -> System:
    """A built-in system, a recipe file or a trained folder. This downloads nothing.

    Raises `InputError` if there is no such system, or if its recipe is wrong.
    """
    parts: dict[str, bytes] = {}
    data = read_recipe(str(name), Path(), parts)
    built_in = BuiltInChoice(str(name)) if str(name) in built_in_names() else None
    if not built_in and data["name"] in built_in_names():
        data["name"] += OWN_SUFFIX
    with suppress(AttributeError, KeyError, TypeError):  # Validation names a malformed table.
        _drop_retrievers(data, {key for key, part in data["retrievers"].items() if part is False})
    system = System(validate_recipe(data, str(name)), parts, built_in, plugins or {}).with_recipe()
    if encoder:
        system = with_one_encoder(system, encoder)
    return system if adapter else without_adapters(system)


def with_one_encoder(system: System, model: str) -> System:
    """With one hub name, folder or plugin in place of all the retrievers' encoders."""
    dense = system.recipe.dense
    if not dense:
        raise InputError(f"the system {system.recipe.name} has no encoder to replace")
    same = [name for name, part in dense.items() if part.encoder.model == model]
    name = (same or list(dense))[0]
    built_in = system.built_in and replace(system.built_in, has_own_encoder=True)
    if same and len(dense) == 1:
        return replace(system, built_in=built_in)
    data = system.recipe.to_dict()
    _drop_retrievers(data, dense.keys() - {name})
    data["retrievers"][name]["latin_only"] = False
    scorer = system.recipe.scorer
    if scorer.kind == "classifier" and not dense.keys().isdisjoint(scorer.features):
        data["scorer"]["features"] = list(dict.fromkeys([name, *data["scorer"]["features"]]))
    spec = dense[name].encoder if same else _encoder_like(dense[name].encoder, model)
    if not same and is_offered(model, system.plugins):
        spec = EncoderSpec(model=model, backend="plugin")
    recipe = validate_recipe(data, system.recipe.name)
    return replace(system, recipe=recipe, built_in=built_in).with_encoders({name: spec})


def without_retrievers(system: System, names: set[str]) -> System:
    """Also without the scorer's columns that use them."""
    data = system.recipe.to_dict()
    _drop_retrievers(data, names)
    return replace(system, recipe=validate_recipe(data, system.recipe.name), built_in=None)


def without_adapters(system: System) -> System:
    """With the retrievers' encoders as they were before their fine-tuning."""
    plain = {n: replace(part.encoder, adapter=None) for n, part in system.recipe.dense.items()}
    built_in = system.built_in and replace(system.built_in, has_adapter=False)
    return replace(system, built_in=built_in).with_encoders(plain)


def installed_version(stored: System) -> System:
    """What the installed dejacheck makes of the choice that gave a stored system.

    A user's own system, and a built-in one that no longer exists, stay as they are.
    """
    choice = stored.built_in
    if not choice or choice.name not in built_in_names():
        return stored
    system = load_system(choice.name, adapter=choice.has_adapter, plugins=stored.plugins)
    if choice.has_own_encoder:
        (own,) = (part.encoder for part in stored.recipe.dense.values())
        system = with_one_encoder(system, own.model)
        if own.adapter in stored.parts:
            system = replace(system, parts=system.parts | {own.adapter: stored.parts[own.adapter]})
        return system.with_encoders(dict.fromkeys(system.recipe.dense, own))
    pinned = {
        name: _pinned_like(part.encoder, stored.recipe.dense[name].encoder)
        for name, part in system.recipe.dense.items()
        if name in stored.recipe.dense
    }
    return system.with_encoders(pinned)


def _pinned_like(spec: EncoderSpec, stored: EncoderSpec) -> EncoderSpec:
    """Where a recipe names no revision or whole path of a model, an archive keeps what it has."""
    is_the_same = f"/{Path(stored.model).as_posix()}".endswith(f"/{spec.model}")
    if spec.revision or not is_the_same:
        return spec
    return replace(
        spec, model=stored.model, revision=stored.revision, word_vectors=stored.word_vectors
    )


def _encoder_like(old: EncoderSpec, model: str) -> EncoderSpec:
    """Another model that is run as the old one was, or the encoder of a trained folder."""
    if (Path(model) / RECIPE_FILE).is_file():
        return _trained_encoder(Path(model))
    backend = old.backend if old.backend in {"torch", "tide"} else "auto"
    return EncoderSpec(model=model, backend=backend, max_tokens=old.max_tokens)


def _trained_encoder(folder: Path) -> EncoderSpec:
    """The encoder in a folder from `dejacheck train`; of several, the last that was tuned."""
    specs = [part.encoder for part in load_system(folder).recipe.dense.values()]
    tuned = [s for s in specs if s.members or Path(s.model).is_relative_to(folder.resolve())]
    if not tuned:
        raise InputError(f"{folder} has no fine-tuned encoder: give it to --system instead")
    return tuned[-1]


def _drop_retrievers(data: dict[str, Any], names: set[str]) -> None:
    """Take retrievers out of a recipe, with every column of the scorer that uses them."""

    def stays(column: str) -> bool:
        return names.isdisjoint(factor.partition(".")[0] for factor in factors(column))

    data["retrievers"] = {k: v for k, v in data["retrievers"].items() if k not in names}
    scorer = data.get("scorer", {})
    if "weights" in scorer:
        scorer["weights"] = {name: w for name, w in scorer["weights"].items() if stays(name)}
    if "features" in scorer:
        scorer["features"] = list(filter(stays, scorer["features"]))
