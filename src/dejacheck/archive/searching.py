"""Looking posts up in an archive: reading their files, and spreading them over the cores."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from dejacheck.archive.indexing.indexed_store import IndexedStore
from dejacheck.errors import InputError, Message, Remedy
from dejacheck.formats.media_files import NEEDS_EXTRA, has_media_extra
from dejacheck.records import Filters, Post, Result
from dejacheck.search import pipeline
from dejacheck.search.filters import apply_filters
from dejacheck.search.post_text import notes_on_unread, with_all_text
from dejacheck.workers import MOST_THREADS, in_threads

BATCH = 128
_POSTS_A_TASK = 4


def match(
    store: IndexedStore,
    posts: Iterable[Post | Result],
    k: int,
    filters: Filters,
    translator: str | None,
    batch: int,
) -> Iterator[Result]:
    """A result for each post, in order. A post that is refused gets one with an `error`.

    A result among the `posts` is of one that was refused already.
    """
    waiting = iter(posts)
    while some := list(islice(waiting, batch)):
        yield from _match_batch(store, some, k, filters, translator)


def _match_batch(
    store: IndexedStore,
    items: list[Post | Result],
    k: int,
    filters: Filters,
    translator: str | None,
) -> list[Result]:
    results = {number: item for number, item in enumerate(items) if isinstance(item, Result)}
    posts = {number: item for number, item in enumerate(items) if isinstance(item, Post)}
    whole: dict[int, Post] = {}
    compares_pictures = any(p.image or p.media for p in posts.values()) and _has_pictures(store)
    for number, post in posts.items():
        try:
            whole[number] = with_all_text(post, translator, with_frames=compares_pictures)
        except InputError as error:
            results[number] = Result(post=post, error=error.message)
    notes = []
    if compares_pictures and not has_media_extra():
        notes.append(Message(NEEDS_EXTRA.prefixed("Pictures were not compared"), field="media"))
    found = _side_by_side(store, list(whole.values()), k, filters)
    for number, result in zip(whole, found, strict=True):
        all_notes = (*result.notes, *notes_on_unread(result.post), *notes)
        results[number] = replace(result, notes=all_notes)
    return [results[number] for number in range(len(items))]


def _has_pictures(store: IndexedStore) -> bool:
    with store.reading() as (_, index):
        return bool(index.frames)


def _side_by_side(store: IndexedStore, posts: list[Post], k: int, filters: Filters) -> list[Result]:
    """Most of a verifier's time is spent outside Python, so threads fill the cores."""
    search = partial(_search, store, k, filters)
    if len(posts) <= _POSTS_A_TASK:
        return search(posts)
    recipe = store.current_system().recipe
    if not recipe.verifier or recipe.has_large_tools:
        return search(posts)
    tasks = (posts[start : start + _POSTS_A_TASK] for start in range(0, len(posts), _POSTS_A_TASK))
    return [result for results in in_threads(search, tasks, MOST_THREADS) for result in results]


def _search(store: IndexedStore, k: int, filters: Filters, posts: list[Post]) -> list[Result]:
    with store.scope() as scope:
        index = scope.index
        allowed, notes = apply_filters(index, filters, scope.stored)
        if index.embedded < 1:
            notes.append(
                Message(
                    f"Only {int(100 * index.embedded)}% of the archive is embedded, so matches "
                    "across languages may be missing",
                    Remedy.EMBED,
                )
            )
        notes += index.system.notes
        found = list(pipeline.search(replace(scope, allowed=allowed), posts, k))
    return [replace(result, notes=(*result.notes, *notes)) for result in found]
