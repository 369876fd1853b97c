"""Finding the sentences of a debate, speech or article that repeat a checked claim."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from dejacheck.archive.archive import Archive
from dejacheck.desk.privacy import masked_matches
from dejacheck.errors import PluginError, SetupError
from dejacheck.formats import files, tables, word
from dejacheck.formats.media_files import NEEDS_EXTRA, has_media_extra, is_recording
from dejacheck.formats.transcripts import Sentence, clock, read_sentences
from dejacheck.records import POST_LIMIT, Filters, Match, Post, Progress, no_progress
from dejacheck.text.lexicon import points_back
from dejacheck.text.masking import masked
from dejacheck.text.tokens import words

THRESHOLD = 0.7
"""Chosen on the train and dev sentences of CheckThat! 2B by `python -m benchmarks.scan`."""
_FEWEST_WORDS = 4  # A shorter sentence is not looked up on its own.
_SHOWN = 3  # The most matches for one sentence.
_BATCH = 32  # Sentences that are looked up at a time.


@dataclass(frozen=True)
class Finding:
    """A `sentence` and its `matches` that reach the threshold. One with any match is flagged."""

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


def lines_of(
    path: Path, encoding: str | None, on_problem: files.OnProblem, progress: Progress = no_progress
) -> list[str]:
    """The lines of a text or Word file, or a recording's speech as captions with times."""
    if path.suffix.lower() == word.SUFFIX:
        return word.read_lines(path)
    if not is_recording(path):
        return tables.split_lines(files.read_text(path, encoding, on_problem))
    if not has_media_extra():
        raise SetupError(NEEDS_EXTRA)
    from dejacheck.media.recordings import SCAN, Recording
    from dejacheck.media.speech import spoken

    recording, lines = Recording(path, SCAN), []
    for time, text in spoken(recording):
        progress("transcribing seconds", int(time), int(recording.seconds))
        lines += [f"{clock(time)}.000 -->", text, ""]
    return lines


def scan(
    archive: Archive,
    lines: Iterable[str],
    *,
    threshold: float = THRESHOLD,
    filters: Filters | None = None,
    live: bool = False,
) -> Iterator[Finding]:
    """A finding for every sentence, masked. With `live`, each comes as soon as it has ended."""
    archive.system.check_verifier("scanning")

    def flagged(texts: Iterable[str]) -> dict[str, tuple[Match, ...]]:
        wanted = [t for t in dict.fromkeys(texts) if _can_be_looked_up(t)]
        results = dict(zip(wanted, archive.match(wanted, _SHOWN, filters=filters), strict=True))
        # A sentence with no flag would pass for one that has no fact-check.
        if errors := [result.error for result in results.values() if result.error]:
            raise PluginError(errors[0])
        return {
            text: tuple(m for m in result.matches if (m.probability or 0) >= threshold)
            for text, result in results.items()
        }

    sentences, last = read_sentences(lines), Finding(Sentence("", "", ""), ())
    while batch := list(islice(sentences, 1 if live else _BATCH)):
        alone = flagged(sentence.text for sentence in batch)
        found = [Finding(sentence, alone.get(sentence.text, ())) for sentence in batch]
        joined = [_with_previous(*both) for both in pairwise([last, *found])]
        together = flagged(joined)
        for finding, text in zip(found, joined, strict=True):
            known = {match.fact_check.id for match in last.matches}
            more = tuple(m for m in together.get(text, ()) if m.fact_check.id not in known)
            last = replace(finding, matches=finding.matches or more)
            yield _masked(last, text or finding.sentence.text)


def _masked(finding: Finding, looked_up: str) -> Finding:
    sentence = finding.sentence
    sentence = replace(sentence, text=masked(sentence.text), speaker=masked(sentence.speaker))
    return Finding(sentence, masked_matches(finding.matches, [Post(looked_up)]))


def _can_be_looked_up(text: str) -> bool:
    return len(text) < POST_LIMIT and len(words(text)) >= _FEWEST_WORDS


def _with_previous(previous: Finding, finding: Finding) -> str:
    """Both sentences, if the second has no match and depends on the first: "He cut them"."""
    first, second = previous.sentence, finding.sentence
    if finding.matches or not first.text or first.speaker != second.speaker:
        return ""
    is_fragment = len(words(second.text)) < _FEWEST_WORDS or second.text[:1].islower()
    return f"{first.text} {second.text}" if is_fragment or points_back(second.text) else ""
