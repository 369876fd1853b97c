"""What the user sees. Results go to standard output, and all else to standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from dejacheck.records import FactCheck, Match, Media, Problem, Progress, Result

_LOG_SECONDS = 15
HEADLINES = {
    "match": "Checked before: the same claim has a fact-check.",
    "possible": "Possibly checked before: compare the claims.",
    "none": "Not found. The nearest fact-checks are probably about other claims.",
    "no_text": "Nothing to search by.",
}
_RELATIONS: dict[str | None, str] = {
    "denies": "the post denies it",
    "related": "another claim on its subject",
}


def _printable(text: object) -> str:
    from dejacheck.text.clean import printable

    return printable(str(text))


def note(text: object) -> None:
    print(_printable(text), file=sys.stderr)


def say(text: object = "", indent: int = 0) -> None:
    print(" " * indent + _printable(text))


def show_json(value: object) -> None:
    from dejacheck.formats.output import to_json

    print(to_json(value, indent=2))


class Problems:
    """Reports each problem as it is met, and counts the rows that were skipped."""

    def __init__(self) -> None:
        self.skipped = 0

    def __call__(self, problem: Problem) -> None:
        if problem.skipped:
            self.skipped += 1
            note(f"skipped {problem}")
        else:
            note(problem)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage in a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(stage: str, done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last >= _LOG_SECONDS:
                last = time.monotonic()
                note(f"{stage}: {done:,}" + (f" of {total:,}" if total else ""))

        yield log
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        "{task.description}",
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    display = bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    tasks: dict[str, bars.TaskID] = {}

    def draw(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            for earlier in tasks.values():
                display.update(earlier, visible=False)
            tasks[stage] = display.add_task(stage)
            display.start()
        display.update(tasks[stage], completed=done, total=total or None, visible=True)

    try:
        yield draw
    finally:
        if tasks:
            display.stop()


def heading(record: FactCheck) -> str:
    """A title often denies the claim, so it is never shown as if it were the claim."""
    if record.claim:
        return f"Claim: {record.claim}"
    if record.title:
        return f"Title: {record.title}"
    return f"Text: {(record.summary or record.body)[:200]}"


def show_result(result: Result) -> None:
    if isinstance(media := result.post.media, Media) and media.words:
        say(f"{'Heard' if media.seconds else 'Read'}: {media.words[:2000]}")
    if result.status and (result.matches or result.status != "none"):
        say(HEADLINES[result.status])
    elif not result.matches:
        say("Not found.")
    else:
        say("The nearest fact-checks. With no verifier, this system cannot say if they cover it.")
    groups: dict[int, list[Match]] = {}
    for match in result.matches:
        groups.setdefault(match.group, []).append(match)
    for number, (first, *copies) in enumerate(groups.values(), 1):
        say()
        say(f"{number}. {heading(first.fact_check)}")
        sure = probability_text(first) if result.status else f"score {first.score:.2f}"
        say(f"{details(first.fact_check)} · {sure}", 3)
        show_evidence(first, result)
        for copy in copies:
            say(f"Also: {details(copy.fact_check)}", 3)
        if first.ratings_disagree:
            say("Warning: these fact-checks disagree on the rating.", 3)
    for text in result.notes:
        note(text)


def probability_text(match: Match) -> str:
    """Only a user's feedback gives 100%, so a model's probability is shown as 99% at most."""
    if match.probability is None:
        return "not judged"
    if match.probability == 1:
        return "confirmed"
    share = min(match.probability, 0.99)
    text = f"{share:.0%} same claim" if share >= 0.01 else "under 1% same claim"
    return f"{text} ({_RELATIONS[match.relation]})" if match.relation in _RELATIONS else text


def show_match(match: Match) -> None:
    say(heading(match.fact_check), 3)
    say(f"{details(match.fact_check)} · {probability_text(match)}", 3)
    for warning in match.evidence.warnings:
        say(f"Warning: {warning}", 3)
    if match.ratings_disagree:
        say("Warning: fact-checks of this claim disagree on its rating.", 3)


def details(record: FactCheck) -> str:
    parts = (record.rating and f"Rated: {record.rating}", record.publisher, record.date, record.url)
    return " · ".join(map(str, filter(None, (*parts, f"id {record.id}"))))


def show_evidence(match: Match, result: Result) -> None:
    from dejacheck.formats.transcripts import clock

    found = match.evidence
    for picture in found.pictures:
        times = {"at": picture.time, "and in the post at": picture.post_time}
        when = "".join(f", {n} {clock(time)}" for n, time in times.items() if time is not None)
        say(f"Same picture: {picture.name}{when}", 3)
    if shared := [*found.links, *found.names, *found.numbers, *found.words]:
        say(f"Shared: {', '.join(shared)}", 3)
    if found.passage and len(result.post.text) > max(300, 2 * len(found.passage)):
        say(f"Passage: {found.passage[:300]}", 3)
    for warning in found.warnings:
        say(f"Warning: {warning}", 3)
