"""Listing fact-checks by their words and fields, with no ranking."""

from functools import partial
from itertools import chain

import numpy as np

from dejacheck.archive.store import fact_checks
from dejacheck.archive.store.sqlite import Connection
from dejacheck.search.filters import of_publishers
from dejacheck.search.index.postings import Positions
from dejacheck.search.index.reader import Index, Mask
from dejacheck.search.index.terms import hashed
from dejacheck.search.recipes.recipe import LINKS
from dejacheck.search.retrievers.lexical import holders
from dejacheck.text.clean import clean
from dejacheck.text.links import canonical_link
from dejacheck.text.spelling import one_spelling
from dejacheck.text.tokens import fold, stem, words

# Further keywords are ignored.
_WORD_LIMIT = 12
_CHUNK = 2_000
# The characters of a body that are searched, in a record that has nothing else.
_BODY_READ = 2_000
_PLURALS = ("", "s", "es")


def containing(index: Index, connection: Connection, text: str, among: Mask) -> Mask:
    """The fact-checks whose claim, title or summary has every word of the text, or its plural.

    The index has only stems, and "Paris" has the stem of "parar" in Portuguese. So it only narrows
    the search, and each record that is left is read.
    """
    wanted = list(dict.fromkeys(words(clean(text))))[:_WORD_LIMIT]
    found = np.zeros(len(index.rows), bool)
    if not (wanted and index.size):
        return found
    for word in wanted:
        among = among & _may_have(index, word)
    keys, languages = [fold(one_spelling(word)) for word in wanted], index.labels("language")
    is_english = languages.where("en".__eq__)
    for part in np.array_split(np.flatnonzero(among), np.count_nonzero(among) // _CHUNK + 1):
        rows = index.rows[part].tolist()
        records = fact_checks.by_row(connection, rows)
        for position, record in zip(part.tolist(), map(records.__getitem__, rows), strict=True):
            own = f"{record.claim} {record.title} {record.summary}".strip()
            has = set(map(fold, words(one_spelling(clean(own or record.body[:_BODY_READ])))))
            found[position] = all(not has.isdisjoint(_forms(k, is_english[position])) for k in keys)
    return found


def named_by(index: Index, connection: Connection, text: str) -> Mask:
    """The fact-checks whose id, link or publisher the text is. A site counts as a publisher."""
    found = np.zeros(len(index.rows), bool)
    if not index.size:
        return found
    if link := canonical_link(text):
        found[_with_link(index, connection, link)] = True
    else:
        found |= index.live & of_publishers(index, [text])
    record = fact_checks.current(connection, text.encode(errors="replace").decode())
    if record and (position := index.position_of(record.row)) is not None:
        found[position] = True
    return found


def _with_link(index: Index, connection: Connection, link: str) -> list[int]:
    """As their own, or as an appearance. Without an index of links, those of its site are read."""
    if index.system.recipe.links:
        positions = holders(index, LINKS.index, hashed([link]))
    else:
        positions = np.flatnonzero(of_publishers(index, [link]))
    places = positions[index.live[positions]].tolist()
    documents = index.documents(places, partial(fact_checks.by_row, connection))
    return [at for at, each in zip(places, documents, strict=True) if link in each.links]


def _forms(word: str, is_english: bool) -> list[str]:
    """Only in English is a word without its final s surely the same word."""
    forms = [word + ending for ending in _PLURALS if not (ending and word[-1].isdigit())]
    if is_english and len(word) > 4 and not word.endswith(("ss", "is", "us")):
        forms += [word.removesuffix(ending) for ending in _PLURALS]
    return forms


def _may_have(index: Index, word: str) -> Mask:
    recipe = index.system.recipe
    parts = [part for part in recipe.lexical.values() if part.terms == "stems"]
    names = [part.index for part in parts if {"claim", "title", "summary"} <= set(part.fields)]
    if not names:
        return index.live
    word = one_spelling(word) if recipe.prepare.folds_spelling else word
    forms = chain(_forms(word.casefold(), is_english=True), [word])
    stems = {stem(form, language) for form in forms for language in (*index.languages, "")}
    has = np.zeros(len(index.rows), bool)
    has[holders(index, names[0], hashed(stems))] = True
    return has


def newest_first(index: Index, connection: Connection, among: Mask) -> Positions:
    """By date, and then by when each first came, so that a correction does not move it."""
    arrived = index.rows.copy()
    select = """SELECT max(row), min(row) FROM versions WHERE row <= ? AND id IN
        (SELECT id FROM ended CROSS JOIN versions USING (row)) GROUP BY id"""
    if changed := connection.execute(select, (int(arrived.max(initial=0)),)).fetchall():
        latest, first = np.array(changed).T
        places = np.asarray(np.searchsorted(index.rows, latest))
        is_here = index.rows[places] == latest
        arrived[places[is_here]] = first[is_here]
    positions = np.flatnonzero(among)
    return positions[np.lexsort((-arrived[positions], -index.column("date")[positions]))]
