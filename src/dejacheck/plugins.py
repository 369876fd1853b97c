"""A user's own part of a system. A recipe only names one: it never brings the code."""

import os
import pkgutil
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from dejacheck.errors import PluginError, Remedy, SetupError
from dejacheck.records import FactCheck, Relation

VARIABLE = "DEJACHECK_PLUGINS"
_SHIPPED = {"llm": "dejacheck.search.verifier.chat:ChatVerifier"}
_LONGEST_DETAIL = 300  # Characters of a plugin's own error.


@runtime_checkable
class Retriever(Protocol):
    """A user's own source of candidates, which a recipe can name as a plugin."""

    def retrieve(self, post: str, k: int) -> Mapping[str, float]:
        """The ids of the `k` best fact-checks, with their scores. Higher is better."""


@runtime_checkable
class Reranker(Protocol):
    """A user's own scorer of candidates, which a recipe can name as a plugin."""

    def rerank(self, post: str, fact_checks: Sequence[FactCheck]) -> Sequence[float]:
        """A score for each fact-check. Higher is better."""


@runtime_checkable
class Encoder(Protocol):
    """A user's own source of embeddings, such as an API, which a recipe can name as a plugin."""

    def encode(self, texts: list[str], role: Literal["query", "document"]) -> Any:
        """A vector for each text, as an array or as lists. Posts are queries."""


@runtime_checkable
class Verifier(Protocol):
    """A user's own judge of the pairs that are in doubt, which a recipe can name as a plugin."""

    def verify(self, post: str, fact_check: FactCheck) -> tuple[Relation, float] | None:
        """The pair's relation and the probability of the same claim, or None for no opinion."""


Plugins = Mapping[str, Retriever | Reranker | Encoder | Verifier]
_METHODS: dict[type, str] = {
    Retriever: "retrieve(post, k)",
    Reranker: "rerank(post, fact_checks)",
    Encoder: "encode(texts, role)",
    Verifier: "verify(post, fact_check)",
}


def is_offered(name: str, given: Plugins) -> bool:
    return name in given or name in os.environ.get(VARIABLE, "").replace(",", " ").split()


def plugin(name: str, given: Plugins, kind: type) -> Any:
    """The plugin from `given`, or imported if `DEJACHECK_PLUGINS` allows it. Else `SetupError`."""
    found: object
    if name in given:
        found = given[name]
    elif name in _SHIPPED:
        found = pkgutil.resolve_name(_SHIPPED[name])()
    elif is_offered(name, given):
        found = _imported(name)
    else:
        raise SetupError(
            f"this system needs the plugin {name}. If you trust that code, give it as "
            f"Archive(path, plugins={{{name!r}: ...}}), or set {VARIABLE}={name}"
        )
    if isinstance(found, type):
        raise SetupError(f"the plugin {name} is a class: give an object, {found.__name__}()")
    if not isinstance(found, kind):
        raise SetupError(f"the plugin {name} needs a method {_METHODS[kind]}")
    return found


@cache
def _imported(name: str) -> object:
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise SetupError(
            f"cannot import the plugin {name} ({error}): name it as module:object, and put the "
            "module on PYTHONPATH"
        ) from error
    try:
        return found() if isinstance(found, type) else found
    except Exception as error:
        raise SetupError(f"cannot start the plugin {name}: {_described(error)}") from error


@contextmanager
def running(name: str) -> Iterator[None]:
    """Whatever goes wrong in the block becomes a `PluginError`, which costs only one post."""
    try:
        yield
    except Exception as error:
        raise failure(name, _described(error)) from error


def failure(name: str, detail: str) -> PluginError:
    return PluginError(f"the plugin {name} failed", Remedy.CHECK_PLUGIN, subject=detail)


def _described(error: Exception) -> str:
    """With the plugin's own line, and not that of a library which it called."""
    text = " ".join(str(error).split())[:_LONGEST_DETAIL]
    frames = traceback.extract_tb(error.__traceback__)
    ours = Path(__file__).parent
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(ours)]
    if not theirs:
        return text
    last = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
    return f"{type(error).__name__}: {text} ({Path(last.filename).name}, line {last.lineno})"
