"""Whether an incoming record is a stored fact-check again, or another claim."""

import json
import re
from collections.abc import Callable

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from dejacheck.formats.ids import id_at
from dejacheck.records import FactCheck
from dejacheck.store.fact_checks import Stored, load
from dejacheck.store.history import latest_of_each_claim
from dejacheck.store.sqlite import Connection
from dejacheck.text.tokens import fold, words

_TEXTS = ("claim", "title", "summary", "body")
_COMPARED, _REWORDED = 2000, 70


def _wordings(first: FactCheck, second: FactCheck) -> list[list[str]]:
    """The words of the first field that both have."""
    for name in _TEXTS:
        if all(texts := [getattr(record, name)[:_COMPARED] for record in (first, second)]):
            return [list(map(fold, words(text))) or [text] for text in texts]
    return []


def _is_respelled(ours: list[str], theirs: list[str]) -> bool:
    """Equal but for spacing, and for a slip in at most two words of some length."""
    if len(ours) != len(theirs):
        return "".join(ours) == "".join(theirs)
    slips = [(one, other) for one, other in zip(ours, theirs, strict=True) if one != other]
    return len(slips) <= min(2, len(ours) // 3) and all(
        len(one + other) >= 9 and OSA.distance(one, other) == 1 for one, other in slips
    )


def is_same_fact_check(stored: FactCheck, incoming: FactCheck, same_source: bool) -> bool:
    """For two records with one id. The more else they share, the more their words may differ."""
    same_link = bool(stored.url) and stored.url == incoming.url
    wordings = _wordings(stored, incoming)
    if (same_source and same_link) or not wordings:
        return same_link or (same_source and not (stored.url and incoming.url))
    ours, theirs = map(" ".join, wordings)
    if re.findall(r"\d+", ours) != re.findall(r"\d+", theirs):
        return False
    is_reworded = (same_source or same_link) and fuzz.token_sort_ratio(ours, theirs) >= _REWORDED
    return is_reworded or _is_respelled(*wordings)


def continues(stored: Stored, incoming: FactCheck, same_source: bool) -> bool:
    """An incoming record may have the user's edits, or lack them."""
    forms = [load(data) for data in (stored.data, stored.imported) if data]
    if stored.edits and not stored.imported and same_source:  # Format 1 kept no unedited form.
        incoming = FactCheck.from_dict(incoming.to_dict() | json.loads(stored.edits))
    return any(is_same_fact_check(form, incoming, same_source) for form in forms)


def _publishers(stored: Stored) -> set[str]:
    if stored.edits and not stored.imported and "publisher" in json.loads(stored.edits):
        return {""}
    return {publisher_of(load(data)) for data in (stored.data, stored.imported) if data}


def publisher_of(record: FactCheck) -> str:
    """Only where there is no link, which would tell two fact-checks of a claim apart itself."""
    return "" if record.url else " ".join(record.publisher.casefold().split())


def place_of(
    connection: Connection,
    record: FactCheck,
    taken_by: Callable[[str], str | None] = lambda id: None,
) -> str:
    """The id under which to store a record whose own id was made from its link and claim.

    That is another one if a stored record was edited into this one, or if another publisher has
    the same claim. `taken_by` gives the publisher for an id that this import has already used.
    """
    publisher = publisher_of(record)
    own = (publisher and id_at(publisher, record)) or record.id
    aliases = connection.execute("SELECT id FROM aliases WHERE alias = ?", (record.id,))
    ids = dict.fromkeys([own, record.id, *(id for (id,) in aliases)])
    stored = {id: found[0] for id in ids if (found := latest_of_each_claim(connection, id))}
    for id in sorted(ids, key=lambda id: id not in stored or bool(stored[id].reason)):
        taken = taken_by(id)
        known = {taken} if taken else _publishers(stored[id]) if id in stored else set()
        if known and (not publisher or known & {publisher, ""}):
            return id
    return own if record.id in stored or taken_by(record.id) else record.id
