"""A scan's report, as one self-contained HTML file."""

from collections.abc import Sequence
from html import escape

from dejacheck.desk.scan import Finding
from dejacheck.formats.result_rows import warnings_of
from dejacheck.records import Match
from dejacheck.text.links import is_web_link
from dejacheck.text.masking import masked

_STYLE = """
body{font:17px/1.55 Georgia,serif;color:#1b1d22;background:#faf8f4;
  max-width:46rem;margin:2rem auto;padding:0 1rem}
h1{font-size:1.7rem;overflow-wrap:anywhere} small,.who{font:13px system-ui,sans-serif;color:#555b66}
.who{display:block;margin-top:1rem;font-weight:600}
p{margin:.3rem 0;overflow-wrap:anywhere} mark{background:#ffe9a3}
aside{background:#fff;border-inline-start:4px solid #b3261e;padding:.6rem .9rem;margin:.5rem 0;
  font:15px/1.45 system-ui,sans-serif}
a{color:#17479e} .warning{color:#7a4b00}
"""


def _card(match: Match) -> str:
    record = match.fact_check
    label, text = ("Claim", record.claim) if record.claim else ("Title", record.title)
    details = " · ".join(map(str, filter(None, (record.rating, record.publisher, record.date))))
    link = (
        f' · <a href="{escape(record.url)}" rel="noreferrer">Read it</a>'
        if is_web_link(record.url)
        else ""
    )
    return (
        f'<aside><p dir="auto"><b>{label}:</b> {escape(text)}</p>'
        f"<small>{min(match.probability or 0, 0.99):.0%} same claim · "
        f"{escape(details)}{link}</small>"
        f'<p class="warning">{escape(warnings_of(match))}</p></aside>'
    )


def scan_report(title: str, findings: Sequence[Finding]) -> str:
    title = masked(title)
    contents, body, speaker = [], [], ""
    for number, finding in enumerate(findings):
        sentence, text = finding.sentence, escape(finding.sentence.text)
        if sentence.speaker != speaker:
            speaker = sentence.speaker
            body.append(f'<span class="who" dir="auto">{escape(speaker)}</span>')
        if not finding.matches:
            body.append(f'<p dir="auto">{text}</p>')
            continue
        where = escape(", ".join(filter(None, (sentence.speaker, sentence.place))))
        contents.append(
            f'<li dir="auto"><a href="#s{number}">{text}</a> <small>{where}</small></li>'
        )
        body.append(f'<p id="s{number}" dir="auto"><mark>{text}</mark> <small>{where}</small></p>')
        body += map(_card, finding.matches)
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<title>Scan of {escape(title)}</title><style>{_STYLE}</style>"
        f"<h1>Scan of {escape(title)}</h1>"
        f"<p>{len(contents):,} of {len(findings):,} sentences appear to repeat a checked claim. "
        "That means the claim was checked, not that the sentence is false.</p>"
        f"<ol>{''.join(contents)}</ol><h2>Transcript</h2>\n" + "\n".join(body) + "\n</html>\n"
    )
