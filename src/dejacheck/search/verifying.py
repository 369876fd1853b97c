"""`verify`: the verdict on each pair that a program gives."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from dejacheck.errors import InputError, Message
from dejacheck.formats import given, pairs
from dejacheck.plugins import Plugins
from dejacheck.records import FactCheck, PairResult, Post, Problem
from dejacheck.search.pairwise import Pairwise
from dejacheck.search.recipes.choosing import load_system
from dejacheck.search.recipes.files import built_in_names
from dejacheck.search.recipes.system import System
from dejacheck.workers import MOST_THREADS, in_threads


def system_named(name: str, plugins: Plugins | None) -> System:
    """With only its verifier's models pinned, since nothing else of it runs."""
    system = _built_in(name) if name in built_in_names() else _pinned(name)
    return replace(system, plugins=plugins or {})


def _pinned(name: str) -> System:
    system = load_system(name)
    if not system.recipe.verifier:
        raise InputError(f"the system {name} has no verifier: use default")
    return system.with_pinned_verifier()


_built_in = cache(_pinned)


def of_one_post(
    system: System, thresholds: Mapping[str, float], post: Any, fact_checks: Any
) -> list[PairResult]:
    """Raises `InputError` for a post that is blank, too long or has an unreadable file."""
    judge, own = Pairwise(system, thresholds), given.post_of(post)
    judge.prepared(own)
    is_one = isinstance(fact_checks, str | FactCheck | Mapping)
    is_one = is_one and not given.is_dict_of_columns(fact_checks)
    items = [fact_checks] if is_one else given.items_of(fact_checks, "fact-checks")
    return list(_results(system, judge, ((own, item) for item in items)))


def of_pairs(system: System, thresholds: Mapping[str, float], items: Any) -> Iterator[PairResult]:
    """A result for each pair, in order. One that is refused has an `error`."""
    return _results(system, Pairwise(system, thresholds), given.items_of(items, "pairs"))


def _results(system: System, judge: Pairwise, items: Iterable[Any]) -> Iterator[PairResult]:
    def result(numbered: tuple[int, Any]) -> PairResult:
        return _result(judge, *numbered)

    if system.recipe.verifier and system.recipe.verifier.plugin:
        return map(result, enumerate(items, 1))
    return in_threads(result, enumerate(items, 1), MOST_THREADS)


def _result(judge: Pairwise, number: int, item: Any) -> PairResult:
    post, problems = Post(id=str(number)), list[Problem]()
    try:
        one, other = pairs.sides_of(item)
        post = given.post_of(one, number)
    except InputError as error:
        return PairResult(post=post, error=error.message)
    try:
        record = given.fact_check_of(other, number, problems.append)
    except InputError as error:
        return PairResult(post=post, error=error.message.prefixed("the fact-check"))
    found = judge.result(post, record)
    notes = (Message(problem.reason).prefixed("The fact-check") for problem in problems)
    return replace(found, notes=(*found.notes, *notes))
