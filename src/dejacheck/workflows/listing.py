"""Paging through an archive."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from dejacheck.archive import Archive, state_of
from dejacheck.ranking.browse import containing, newest_first
from dejacheck.ranking.filters import apply_filters
from dejacheck.records import FactCheck, Filters

_CHUNK = 200


def list_fact_checks(
    archive: Archive,
    keywords: str,
    filters: Filters,
    page: slice,
    wanted: Callable[[FactCheck], bool] | None = None,
) -> tuple[list[FactCheck], int]:
    """A page of the records with these keywords, newest first, and their number before `wanted`."""
    with state_of(archive).reading() as (connection, index):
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
