"""Paging through an archive, and saying what it holds."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice

from dejacheck.archive.browse import containing, named_by, newest_first
from dejacheck.archive.indexing.indexed_store import IndexedStore
from dejacheck.archive.indexing.snapshot import Snapshot
from dejacheck.archive.store import fact_checks
from dejacheck.records import FactCheck, Filters
from dejacheck.search.filters import apply_filters
from dejacheck.text.lexicon import common_rating
from dejacheck.text.publishers import is_publisher, owner_key, publisher_key, site_of

_CHUNK = 200


class Catalogue:
    """An archive's fact-checks by their words and fields, with no ranking."""

    def __init__(self, store: IndexedStore) -> None:
        self._store = store

    def find(
        self,
        keywords: str,
        filters: Filters,
        page: slice,
        wanted: Callable[[FactCheck], bool] | None = None,
        *,
        by_words_alone: bool = False,
    ) -> tuple[list[FactCheck], int]:
        """A page of those with these keywords, newest first, and their number before `wanted`.

        The keywords may also be a fact-check's id, link or publisher.
        """
        with self._store.reading() as (connection, index):
            allowed, _ = apply_filters(index, filters, Snapshot(connection, self._store.vectors))
            if keywords.strip():
                named = not by_words_alone and named_by(index, connection, keywords.strip())
                allowed = containing(index, connection, keywords, allowed) | (allowed & named)
            positions = newest_first(index, connection, allowed)
            total = len(positions)
            if wanted is None:
                positions, page = positions[page], slice(0, None)
            read = partial(fact_checks.by_row, connection)
            records = (
                replace(document.record, language=document.own_language)
                for start in range(0, len(positions), _CHUNK)
                for document in index.documents(positions[start : start + _CHUNK].tolist(), read)
            )
            return list(islice(filter(wanted, records), page.start, page.stop)), total

    def count(self, filters: Filters) -> int:
        """How many fact-checks pass the filters."""
        with self._store.reading() as (connection, index):
            return int(
                apply_filters(index, filters, Snapshot(connection, self._store.vectors))[0].sum()
            )

    def passing(self, ids: Iterable[str], filters: Filters) -> set[str]:
        """Those of the ids whose fact-checks pass the filters."""
        with self._store.reading() as (connection, index):
            allowed, _ = apply_filters(index, filters, Snapshot(connection, self._store.vectors))
            stored = filter(None, (fact_checks.current(connection, id) for id in ids))
            places = {record.id: index.position_of(record.row) for record in stored}
        return {id for id, at in places.items() if at is not None and allowed[at]}

    def facets(self) -> dict[str, dict[str, int]]:
        """The values that each filter can take, with their counts, largest first."""
        with self._store.reading() as (_, index):
            languages = index.labels("language").counts(index.live)
            publishers = index.labels("publisher").counts(index.live)
            ratings = index.labels("rating").counts(index.live)
        return {
            "languages": _summed(languages, str),
            "publishers": _summed(publishers, _publisher_labels(publishers)),
            "ratings": _summed(ratings, common_rating),
        }


def _publisher_labels(counts: dict[str, int]) -> Callable[[str], str]:
    """A name stands for its sites, its codes and its rarer spellings."""
    names: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: "_" in name):
        if not site_of(name):
            names.setdefault(publisher_key(name), name)

    def label(name: str) -> str:
        known = (names.get(key) for key in (owner_key(name), publisher_key(name)))
        return next((each for each in known if each and is_publisher(each, name)), site_of(name))

    return label


def _summed(counts: dict[str, int], label: Callable[[str], str]) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for value, count in counts.items():
        totals[label(value)] += count
    return {value: count for value, count in totals.most_common() if value}
