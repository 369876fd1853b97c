"""A report as tables in plain words, which its text, its spreadsheet and its page all show."""

from dejacheck.desk.report.figures import Report
from dejacheck.formats.sheets import Page

_OUTCOMES = {
    "verdict": "with the desk's fact-check",
    "pick": "with a fact-check that the sender chose",
    "words": "with an editor's words",
    "story": "in an answered story, with no bot to reply",
}


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "none yet"
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}".replace(".0 ", " ")
    return "1 second" if round(seconds) == 1 else f"{seconds:.0f} seconds"


def headline(report: Report) -> list[tuple[str, str]]:
    """Each main figure's label and its value, as they are read."""
    share = f" ({report.answered_share:.0%})" if report.answered_share is not None else ""
    return [
        ("Tips", f"{report.tips:,}"),
        ("Answered", f"{report.answered:,}{share}"),
        ("Median time to an answer", duration(report.median_seconds)),
        ("New senders", f"{report.new_senders:,}"),
        ("Returning senders", f"{report.returning_senders:,}"),
        ("Failed replies", f"{report.failed_replies:,}"),
    ]


def language_name(code: str) -> str:
    import langcodes

    return langcodes.get(code).display_name() if langcodes.tag_is_valid(code) else "Not known"


def summary(report: Report) -> Page:
    share, median = report.answered_share, report.median_seconds
    rows = [
        ("First day", report.since),
        ("Last day", report.until),
        ("Tips", report.tips),
        ("Other messages, which made no claim", report.messages_with_no_claim),
        ("New senders", report.new_senders),
        ("Returning senders", report.returning_senders),
        ("Tips answered", report.answered),
        *((f"Answered {_OUTCOMES[key]}", count) for key, count in report.answered_by.items()),
        ("Share answered, %", share and round(100 * share, 1)),
        ("Median time to an answer, minutes", median and round(median / 60, 2)),
        ("Failed replies", report.failed_replies),
    ]
    return Page(["Figure", "Value"], rows, "Summary")


def answers(report: Report) -> Page:
    rows = [(_OUTCOMES[key].capitalize(), n) for key, n in report.answered_by.items()]
    rows.append(("Not answered", report.tips - report.answered))
    return Page(["Answer", "Tips"], rows, "Answers")


def steps(report: Report) -> Page:
    header = [report.step.capitalize(), "Tips", "Answered", "New senders", "Returning senders"]
    rows = [
        (each.first_day, each.tips, each.answered, each.new_senders, each.returning_senders)
        for each in report.steps
    ]
    return Page(header, rows, f"By {report.step}")


def languages(report: Report) -> Page:
    rows = [(language_name(code), count) for code, count in report.languages.items()]
    return Page(["Language", "Tips"], rows, "Languages")


def channels(report: Report) -> Page:
    return Page(["Channel", "Tips"], list(report.channels.items()), "Channels")


def stories(report: Report) -> Page:
    rows = [
        (
            story.name or f"Story {story.id}, which has no name",
            story.tips,
            story.answered,
            story.status,
        )
        for story in report.stories
    ]
    return Page(["Story's title", "Tips", "Answered", "Status"], rows, "Largest stories")
