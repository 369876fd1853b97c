"""What a search reads from the archive's files, within one read transaction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dejacheck.archive.store import fact_checks, feedback
from dejacheck.archive.store.sqlite import Connection
from dejacheck.archive.store.vectors import VectorStore
from dejacheck.records import FactCheck


@dataclass(frozen=True)
class Snapshot:
    """The archive's side of `search.scope.Stored`, which says what each method gives."""

    connection: Connection
    vector_store: VectorStore

    def records(self, rows: Sequence[int]) -> dict[int, FactCheck]:
        return fact_checks.by_row(self.connection, rows)

    def row_of(self, id: str) -> int | None:
        return fact_checks.row_of(self.connection, id)

    def feedback_on(self, post: str) -> dict[int, bool]:
        return feedback.verdicts(self.connection, post)

    def vectors(self, fingerprint: str, keys: Sequence[int]) -> dict[int, NDArray[np.float16]]:
        return self.vector_store.get(fingerprint, keys)

    def column_names(self) -> list[str]:
        return fact_checks.own_column_names(self.connection)

    def column(self, name: str) -> Iterable[tuple[int, Any]]:
        return fact_checks.own_column(self.connection, name)
