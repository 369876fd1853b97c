"""A report as a spreadsheet, or as one self-contained page with charts."""

from html import escape
from pathlib import Path

from dejacheck.desk.report import tables
from dejacheck.desk.report.figures import Report
from dejacheck.formats import files, output
from dejacheck.formats.files import OnProblem
from dejacheck.formats.sheets import Page, write_workbook

KINDS = (".html", ".xlsx")
_WIDTH, _HEIGHT = 720, 160  # Of a chart's bars, in its own units.
_STYLE = """
body{font:16px/1.5 system-ui,sans-serif;color:#1b1d22;
  max-width:48rem;margin:2rem auto;padding:0 1rem}
h1,h2,dd{font-family:Georgia,serif} h2{margin:2rem 0 .5rem;font-size:1.3rem}
dl{display:grid;grid-template-columns:repeat(auto-fit,minmax(13rem,1fr));gap:1rem}
dt,small,figcaption{color:#555b66} dd{margin:0;font-size:1.6rem}
figure{margin:0} svg{width:100%} figure svg{height:10rem}
.ends{display:flex;justify-content:space-between} th~td{border:0}
.first{fill:#173f8a;color:#173f8a} .second{fill:#d08a1d;color:#8a5600}
table{border-collapse:collapse;width:100%} th,td{padding:.3rem .8rem .3rem 0;text-align:start}
td{border-top:1px solid #ddd9cf;overflow-wrap:anywhere} td.bar{width:40%}
td.bar svg{height:.8rem} section{break-inside:avoid}
"""
_METHOD = (
    "A tip counts on the day, in UTC, on which it was sent. Greetings and other messages that make "
    "no claim are not tips: there were {:,}. A returning sender had written before the period, or "
    "in the chart before that {}. The time to an answer is over the tips that a bot answered."
)


def write(report: Report, path: Path, on_problem: OnProblem) -> None:
    """The file extension decides the format."""
    if output.check_name(path, KINDS) == ".html":
        with files.whole_text_file(path) as stream:
            stream.write(_page(report))
        return
    sheets = (tables.summary, tables.steps, tables.languages, tables.channels, tables.stories)
    write_workbook(path, [sheet(report) for sheet in sheets], on_problem)


def _page(report: Report) -> str:
    title = f"Tip line report, {report.since} to {report.until}"
    figures = "".join(f"<div><dt>{k}</dt><dd>{v}</dd></div>" for k, v in tables.headline(report))
    answers = [(step.answered, step.tips - step.answered) for step in report.steps]
    senders = [(step.returning_senders, step.new_senders) for step in report.steps]
    parts = [
        _chart(report, f"Tips by {report.step}", ("answered", "not answered"), answers),
        _chart(report, f"Senders by {report.step}", ("returning", "new"), senders),
        *(
            _table(table(report))
            for table in (tables.answers, tables.languages, tables.channels, tables.stories)
        ),
    ]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<title>{title}</title><style>{_STYLE}</style><main><h1>{title}</h1><dl>{figures}</dl>\n"
        + "\n".join(f"<section>{part}</section>" for part in parts)
        + f"\n<p><small>{_METHOD.format(report.messages_with_no_claim, report.step)}</small></p>"
        "</main></html>\n"
    )


def _chart(report: Report, title: str, names: tuple[str, str], bars: list[tuple[int, int]]) -> str:
    """Stacked bars, one for each step."""
    highest, width = max(1, *map(sum, bars)), _WIDTH / len(bars)
    shapes = []
    for place, (step, values) in enumerate(zip(report.steps, bars, strict=True)):
        top = float(_HEIGHT)
        for kind, name, value in zip(("first", "second"), names, values, strict=True):
            top -= (height := _HEIGHT * value / highest)
            shapes.append(
                f'<rect class="{kind}" x="{(place + 0.1) * width:.1f}" y="{top:.1f}" '
                f'width="{0.8 * width:.1f}" height="{height:.1f}">'
                f"<title>{step.first_day}: {value:,} {name}</title></rect>"
            )
    return (
        f"<h2>{title}</h2><figure><figcaption>The highest bar is {highest:,}. "
        f'<span class="first">■ {names[0]}</span> <span class="second">■ {names[1]}</span>'
        f'</figcaption><svg viewBox="0 0 {_WIDTH} {_HEIGHT}" preserveAspectRatio="none" role="img" '
        f'aria-label="{title}">{"".join(shapes)}</svg>'
        f'<small class="ends"><span>{report.since}</span><span>{report.until}</span></small>'
        "</figure>"
    )


def _table(page: Page) -> str:
    """With a bar for its second column."""
    rows = list(page.rows)
    highest = max([1, *(row[1] for row in rows)])
    head = "".join(f"<th>{escape(name)}</th>" for name in page.header)
    body = (
        "<tr>"
        + "".join(
            f'<td dir="auto">{f"{cell:,}" if isinstance(cell, int) else escape(cell)}</td>'
            for cell in row
        )
        + f'<td class="bar"><svg aria-hidden="true"><rect class="first" height="100%" '
        f'width="{100 * row[1] / highest:.1f}%"/></svg></td></tr>'
        for row in rows
    )
    return f"<h2>{page.name}</h2><table><tr>{head}<td></td></tr>{''.join(body)}</table>"
