"""Paging through an archive."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from dejacheck.archive import Archive, store_of
from dejacheck.records import FactCheck, Filters
from dejacheck.search.browse import containing, newest_first
from dejacheck.search.filters import apply_filters

_CHUNK = 200


def list_fact_checks(
    archive: Archive,
    keywords: str,
    filters: Filters,
    page: slice,
    wanted: Callable[[FactCheck], bool] | None = None,
) -> tuple[list[FactCheck], int]:
    """A page of the records with these keywords, newest first, and their number before `wanted`."""
    with store_of(archive).reading() as (connection, index):
        allowed, _ = apply_filters(index, filters)
        positions = newest_first(
            index, allowed & containing(index, keywords) if keywords else allowed
        )
        total = len(positions)
        if wanted is None:
            positions, page = positions[page], slice(0, None)
        chunks = (positions[at : at + _CHUNK].tolist() for at in range(0, len(positions), _CHUNK))
        documents = (
            document for chunk in chunks for document in index.documents(connection, chunk)
        )
        records = (replace(d.record, language=d.own_language) for d in documents)
        return list(islice(filter(wanted, records), page.start, page.stop)), total
