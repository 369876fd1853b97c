"""Finding the sentences of a debate, speech or article that repeat a checked claim."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from dejacheck.archive import Archive
from dejacheck.errors import InputError
from dejacheck.formats.transcripts import Sentence, read_sentences
from dejacheck.records import POST_LIMIT, Filters, Match
from dejacheck.text.tokens import words

THRESHOLD = 0.5
"""Chosen on the train and dev sentences of CheckThat! 2B by `python -m benchmarks.scan`."""
_FEWEST_WORDS, _SHOWN, _BATCH = 4, 3, 32


@dataclass(frozen=True)
class Finding:
    """A sentence, with the fact-checks that reach the threshold. With any, it is flagged."""

    sentence: Sentence
    matches: tuple[Match, ...]

    def to_dict(self) -> dict[str, Any]:
        sentence, matches = self.sentence, [match.to_dict() for match in self.matches]
        return {
            "text": sentence.text,
            "speaker": sentence.speaker,
            "place": sentence.place,
            "matches": matches,
        }


def scan(
    archive: Archive,
    lines: Iterable[str],
    *,
    threshold: float = THRESHOLD,
    filters: Filters | None = None,
    live: bool = False,
) -> Iterator[Finding]:
    """A finding for every sentence. With `live`, each comes as soon as its sentence has ended."""
    if not archive.info().calibrated:
        raise InputError("scanning needs probabilities: use a calibrated system, such as default")
    sentences = read_sentences(lines)
    while batch := list(islice(sentences, 1 if live else _BATCH)):
        texts = list(
            {
                s.text: 0
                for s in batch
                if len(s.text) < POST_LIMIT and len(words(s.text)) >= _FEWEST_WORDS
            }
        )
        results = dict(zip(texts, archive.match(texts, _SHOWN, filters=filters), strict=True))
        for sentence in batch:
            matches = results[sentence.text].matches if sentence.text in results else ()
            yield Finding(sentence, tuple(m for m in matches if (m.probability or 0) >= threshold))
