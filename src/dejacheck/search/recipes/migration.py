"""Migrating a system that was stored before archive format 6, in an archive or a trained folder.

Like every migration, this describes past releases, and so must not change with today's recipes.
"""

import json
from pathlib import Path
from typing import Any

_GRANITE = "ibm-granite/granite-embedding-107m-multilingual"
_E5_LARGE = "intfloat/e5-large-v2"
_RELEASED = {
    "default": ("Any language", _GRANITE),
    "two-encoders": ("Version 1", None),
    "large": ("`default` with", None),
    "english": ("One small", "intfloat/e5-small-v2"),
    "fast": ("The ranking", _GRANITE),
    "bm25": ("BM25", None),
    "ptex": ("PTEX:", _E5_LARGE),
    "ptex-rerank": ("PTEX with", _E5_LARGE),
    "ptex-rerank-any": ("The keyword", "intfloat/multilingual-e5-large"),
    "tide": ("TIDE", _E5_LARGE),
    "simba-2a": ("SimBa as", None),
    "simba-2a-best": ("SimBa's best", None),
    "simba-2b": ("SimBa as", None),
    "simba-2b-best": ("SimBa's best", None),
}
"""Each built-in system: how its description started, and its encoder if it had just one."""
_WITH_VERIFIER = {"default", "two-encoders", "large", "english"}
_WITH_ADAPTER = {"default", "two-encoders", "large", "fast"}
_RELEASED_SETTINGS = {"floor": 0.1, "skip_below": 0.4, "margin": 1.5, "weight": 1.0}


def is_outdated(recipe: dict[str, Any]) -> bool:
    """Every recipe that an earlier release wrote has this key."""
    return isinstance(recipe.get("scorer"), dict) and "calibrate" in recipe["scorer"]


def built_in_choice(recipe: dict[str, Any]) -> dict[str, Any] | None:
    """The fields of the `BuiltInChoice` that gave this recipe, or None for a user's own."""
    name = recipe["name"]
    if name not in _RELEASED:
        return None
    description, released_model = _RELEASED[name]
    if not recipe["description"].startswith(description):
        return None
    encoders = [part["encoder"] for part in recipe["retrievers"].values() if "encoder" in part]
    has_own_encoder = len(encoders) == 1 and encoders[0]["model"] != released_model
    has_any_adapter = any(encoder.get("adapter") for encoder in encoders)
    return {
        "name": "default" if name == "two-encoders" else name,
        "has_own_encoder": has_own_encoder,
        "has_adapter": has_any_adapter or has_own_encoder or name not in _WITH_ADAPTER,
    }


def migrate_recipe(recipe: dict[str, Any], parts: dict[str, bytes]) -> None:
    """Drop the retired keys, and put the verifier in the place of a calibration of scores."""
    recipe.pop("version", None)
    recipe["prepare"].pop("spelling", None)
    del recipe["scorer"]["calibrate"]
    for retriever in recipe["retrievers"].values():
        retriever.pop("same_claim", None)
    if recipe["prepare"]["style"] == "default" and not any(recipe.get("bounds", {}).values()):
        recipe.pop("bounds", None)
    if recipe.get("verifier"):
        _migrate_verifier(recipe["verifier"], parts)
    elif _is_to_give_a_status(recipe, parts):
        recipe["verifier"] = {}


def _is_to_give_a_status(recipe: dict[str, Any], parts: dict[str, bytes]) -> bool:
    """As the built-in system that it came from, whose description it has inherited."""
    for name, (description, _) in _RELEASED.items():
        if recipe["description"].startswith(description):
            return name in _WITH_VERIFIER
    return "calibration" in json.loads(parts.get(recipe["scorer"]["fitted"], b"{}"))


def _migrate_verifier(verifier: dict[str, Any], parts: dict[str, bytes]) -> None:
    """The released networks give way to the installed ones, as does what was fitted to them.

    Those belong to the installed models, so only a local copy of such a model is kept.
    """
    verifier["skip_below"] = verifier.pop("promise")
    kept = {key for key, value in _RELEASED_SETTINGS.items() if verifier[key] != value}
    for key in {"layers", "slope", "shift", *_RELEASED_SETTINGS} - kept:
        del verifier[key]
    del parts[verifier.pop("fitted")]
    for key, adapter in (("model", "deberta"), ("encoder", "granite")):
        if Path(verifier[key]["model"]).is_absolute():
            verifier[key]["adapter"] = f"built-in:{adapter}.safetensors"
        else:
            del verifier[key]
