"""Routes that take a file, as the request's body, and work on it in the background."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from dejacheck.archive.store.merging import Rules
from dejacheck.desk import cluster, results_sheet, scan
from dejacheck.desk.batch import each_once
from dejacheck.desk.inbox.reading import preview_tips
from dejacheck.desk.privacy import Privacy
from dejacheck.desk.replies import Replies
from dejacheck.desk.scan_report import scan_report
from dejacheck.errors import InputError
from dejacheck.formats.fact_checks import read_with_mapping
from dejacheck.formats.files import ReadOptions
from dejacheck.formats.post_rows import Sheet
from dejacheck.formats.posts import posts_of, read_sheets
from dejacheck.formats.transcripts import read_sentences
from dejacheck.ingest.preview import Preview, preview_fact_checks, preview_posts
from dejacheck.records import Post, Problem, Result
from dejacheck.server import schemas
from dejacheck.server.job_store import write_list
from dejacheck.server.jobs import Job, Work
from dejacheck.server.remedies import with_own_remedies
from dejacheck.server.service import WRITES, Served, Service
from dejacheck.server.settings import JOB_POST_LIMIT
from dejacheck.server.uploads import HAS_BODY, TAKES_FILE, received
from dejacheck.text.masking import masked
from dejacheck.text.variants import variant_key

router = APIRouter(tags=["Files"])
_GROUPS_IN_SUMMARY = 50
_PREVIEWED_PROBLEMS = 5
_POSTS_PER_STEP = 8  # Between two steps, a job reports progress and can be cancelled.
_LISTS_OF_GROUPS = {"match": "checked", "no_text": "no_claim"}
JobQuery = Annotated[schemas.JobQuery, Query()]


def _source(work: Work) -> str:
    return f"upload {work.job.filename}"


def _sheets(work: Work, options: ReadOptions) -> tuple[list[Sheet], list[Post]]:
    sheets = read_sheets(work.upload, options, work.report, has_images=False, keeps_looks=True)
    if len(posts := posts_of(sheets)) > JOB_POST_LIMIT:
        raise InputError(f"the limit is {JOB_POST_LIMIT:,} posts in a file")
    return sheets, posts


@router.post("/previews", response_model=schemas.Preview, openapi_extra=HAS_BODY)
async def preview(
    service: Served, request: Request, query: Annotated[schemas.PreviewQuery, Query()]
) -> Any:
    """Show how a file of posts or fact-checks would be read. Nothing is stored."""
    options = query.options()
    work = await received(request, "preview", query.filename, has_posts=query.of != "fact-checks")

    def do() -> Preview:
        if query.of == "posts":
            return preview_posts(work.upload, options, work.report)
        if query.of == "tips":
            return preview_tips(work.upload, options, work.report)
        rules = Rules.chosen(query.on_conflict, replace=query.replace)
        archive, source = service.archive, _source(work)
        return preview_fact_checks(archive, source, work.upload, options, rules, work.report)

    with work.scratch:
        found = await service.compute_with_file(do)
    return asdict(found) | {
        "error": found.error and work.public(found.error),
        "problems": work.problems[:_PREVIEWED_PROBLEMS],
        "problem_count": work.job.problem_count,
    }


def _status_of(result: Result) -> str:
    return "refused" if result.error else result.status or "ranked"


def _listed_rows(
    service: Service, sheets: list[Sheet], results: dict[str, Result]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row that is not blank, masked, with the matches that its sheet gives."""
    privacy, replies = Privacy(sheets), Replies(service.archive)
    floor = service.archive.thresholds().get("possible", 0)
    rows = (row for sheet in sheets for row in sheet.rows if row.post or row.note)
    for number, row in enumerate(rows, 1):
        if row.post:
            result = privacy.result(results[row.post.id])
            shown = tuple(results_sheet.shown_matches(result, floor))
            kind, result = _status_of(result), replace(result, matches=shown)
        else:
            kind, result = "refused", Result(post=Post(""), error=masked(row.note))
        yield kind, service.result_out(result, replies) | {"number": number}


@router.post("/jobs/match", **TAKES_FILE)
async def match_file(service: Served, request: Request, query: JobQuery) -> Job:
    """Look up a file of posts. The result is its own sheet, with an answer in each row."""
    options, filters = query.options(), query.filters()
    work = await received(request, "match", query.filename)

    def looked_up(posts: list[Post]) -> Iterator[Result]:
        for start in range(0, len(posts), _POSTS_PER_STEP):
            work.progress("looking up posts", start, len(posts))
            step = posts[start : start + _POSTS_PER_STEP]
            results = service.archive.match(step, results_sheet.SHOWN, filters=filters)
            yield from map(with_own_remedies, results)

    def do() -> dict[str, Any]:
        sheets, posts = _sheets(work, options)
        results = {result.post.id: result for result in each_once(posts, looked_up)}
        results_sheet.write_results_sheet(
            work.file("results.xlsx"), service.archive, sheets, results.values(), work.report
        )
        write_list(work.results, "rows", _listed_rows(service, sheets, results))
        answers = [results[row.post.id] for sheet in sheets for row in sheet.rows if row.post]
        return {
            "posts": len(answers),
            "distinct": len({variant_key(post.text) for post in posts}),
            "statuses": dict(Counter(map(_status_of, answers))),
            "skipped": sum(bool(row.note) for sheet in sheets for row in sheet.rows),
        }

    return service.jobs.start(work, do)


@router.post("/jobs/scan", **TAKES_FILE)
async def scan_file(service: Served, request: Request, query: JobQuery) -> Job:
    """Scan a transcript or a recording. The result is an HTML report."""
    filters = query.filters()
    work = await received(request, "scan", query.filename)

    def do() -> dict[str, Any]:
        lines = scan.lines_of(work.upload, query.encoding or None, work.report, work.progress)
        total, findings = sum(1 for _ in read_sentences(lines)), []
        work.progress("reading sentences", 0, total)
        for finding in scan.scan(service.archive, lines, filters=filters, live=True):
            findings.append(finding)
            work.progress("reading sentences", len(findings), total)
        report = scan_report(work.job.filename, findings)
        work.file("report.html").write_text(report, encoding="utf-8")
        return service.scan_out(findings)

    return service.jobs.start(work, do)


@router.post("/jobs/cluster", **TAKES_FILE)
async def cluster_file(service: Served, request: Request, query: JobQuery) -> Job:
    """Group a file of posts by claim. The result is a spreadsheet of all the groups."""
    options, filters = query.options(), query.filters()
    work = await received(request, "cluster", query.filename)

    def do() -> dict[str, Any]:
        sheets, posts = _sheets(work, options)
        report = (privacy := Privacy(sheets)).reporting_to(work.report)
        groups = cluster.cluster(
            service.archive, posts, filters=filters, on_problem=report, progress=work.progress
        )
        groups = [privacy.cluster(group) for group in groups]
        own = privacy.styled_cells(sheets)
        cluster.write_clusters(work.file("groups.xlsx"), groups, work.report, own)
        listed = [
            (_LISTS_OF_GROUPS.get(group.status or "", "unchecked"), service.cluster_out(group))
            for group in groups
        ]
        write_list(work.results, "groups", listed)
        unchecked = [group for kind, group in listed if kind == "unchecked"]
        return {
            "posts": len(posts),
            "groups": len(groups),
            "unchecked": unchecked[:_GROUPS_IN_SUMMARY],
            "unchecked_groups": len(unchecked),
            "checked_groups": sum(kind == "checked" for kind, _ in listed),
            "posts_with_no_claim": sum(g["size"] for kind, g in listed if kind == "no_claim"),
        }

    return service.jobs.start(work, do)


@router.post("/imports", dependencies=WRITES, **TAKES_FILE)
async def import_file(
    service: Served, request: Request, query: Annotated[schemas.ImportQuery, Query()]
) -> Job:
    """Add the fact-checks in a file."""
    options = query.options()
    work = await received(request, "import", query.filename, has_posts=False)

    def do() -> dict[str, Any]:
        problems: list[Problem] = []
        records = read_with_mapping(work.upload, options, problems.append, is_own=False)
        changes = service.archive.add(
            {_source(work): records},
            on_conflict=query.on_conflict,
            replace=query.replace,
            embed=False,
            on_problem=problems.append,
            progress=work.progress,
        )
        for problem in problems:
            work.report(problem)
        return asdict(changes) | {"skipped": sum(problem.skipped for problem in problems)}

    return service.jobs.start(work, do)
