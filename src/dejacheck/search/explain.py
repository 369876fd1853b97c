"""Saying what a post and a fact-check share."""

from dejacheck.records import Evidence
from dejacheck.search.index.documents import Document
from dejacheck.search.index.reader import Index
from dejacheck.search.prepare import Passage

_WORDS_SHOWN = 8


def evidence(
    index: Index | None, passage: Passage | None, document: Document, links: list[str]
) -> Evidence:
    """The rarest shared words come first. With no index to tell which those are, the longest do."""
    if passage is None:
        return Evidence(links=tuple(links))
    if index:
        document = index.read_in(passage.language, document)
    elif passage.language == "en":
        document = document.in_english
    post, theirs = passage.wording, document.overview
    numbers = [word for key, word in post.numbers.items() if key in theirs.numbers]
    shared = [
        key for key, word in post.content.items() if key in theirs.stem_set and word not in numbers
    ]
    named = [key for key in shared if _is_name(key, passage, document)]
    names = [post.content[key] for key in named]
    if passage.script != document.script:
        alike = [
            (word, theirs.sounds[k])
            for k, word in post.sounds.items()
            if len(k) > 2 and k in theirs.sounds
        ]
        names += [
            ours
            for ours, other in alike
            if (ours + other).lower() != ours + other and ours not in names
        ]
    others = [key for key in shared if key not in named]
    rarity = index.rarity(others) if index else {key: float(len(key)) for key in others}
    rarest = sorted(rarity, key=rarity.__getitem__, reverse=True)[:_WORDS_SHOWN]
    return Evidence(
        passage=passage.text,
        names=tuple(names),
        numbers=tuple(numbers),
        words=tuple(post.content[key] for key in rarest),
        links=tuple(links),
    )


def _is_name(key: str, passage: Passage, document: Document) -> bool:
    """Capitalised in the claim; if only as its first word, then also inside the post or summary."""
    if key not in document.claim.names:
        return False
    if document.claim.stems[0] != key:
        return True
    words = passage.wording.words
    at = passage.wording.stems.index(key)
    return words[at][0].isupper() and (
        at > 0 or document.claim.stems[1:2] in ([n] for n in document.claim.names)
    )
