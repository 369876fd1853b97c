"""Routes that take a file, as the request's body, and work on it in the background."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse

from dejacheck.archive.store.merging import Rules
from dejacheck.desk import cluster, results_sheet, scan
from dejacheck.desk.batch import each_once
from dejacheck.desk.inbox.reading import preview_tips
from dejacheck.desk.privacy import Privacy
from dejacheck.desk.scan_report import scan_report
from dejacheck.errors import InputError
from dejacheck.formats import json_items, packed, tables
from dejacheck.formats.fact_checks import read_with_mapping
from dejacheck.formats.files import DOCUMENTS, ReadOptions, UnreadableDocument
from dejacheck.formats.media_files import RECORDINGS
from dejacheck.formats.post_rows import Sheet
from dejacheck.formats.posts import posts_of, read_sheets
from dejacheck.formats.transcripts import read_sentences
from dejacheck.ingest.preview import Preview, preview_fact_checks, preview_posts
from dejacheck.records import Post, Problem, Result
from dejacheck.server import schemas
from dejacheck.server.errors import refusal
from dejacheck.server.jobs import Job
from dejacheck.server.remedies import with_own_remedies
from dejacheck.server.service import WRITES, Served
from dejacheck.server.settings import JOB_POST_LIMIT
from dejacheck.text.clean import printable
from dejacheck.text.masking import masked_name
from dejacheck.text.variants import variant_key

router = APIRouter(tags=["Files"])
_TEXTS = (".csv", ".tsv", ".txt", ".srt", ".vtt", ".sbv", ".html", ".htm", *json_items.SUFFIXES)
_EXTENSIONS = {
    *(text + packing for text in _TEXTS for packing in ("", ".gz", ".xz", ".bz2")),
    *tables.SPREADSHEETS,
    *packed.ENDINGS,
    *RECORDINGS,
}
_GROUPS_IN_SUMMARY = 50
_PREVIEWED_PROBLEMS = 5
_POSTS_PER_STEP = 8  # Between two steps, a job reports progress and can be cancelled.
_BODY = {
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
}
TAKES_FILE: dict[str, Any] = {
    "status_code": 202,
    "response_model": schemas.JobOut,
    "openapi_extra": {"requestBody": _BODY},
}
JobQuery = Annotated[schemas.JobQuery, Query()]


async def received(
    request: Request, kind: str, filename: str, *, has_posts: bool = True
) -> tuple[Job, Path]:
    """Save the request's body in a new job's folder.

    The client's file name never becomes a path: only a known extension is taken from it.
    """
    extension = max(
        (end for end in _EXTENSIONS if filename.lower().endswith(end)), key=len, default=""
    )
    if filename.lower().endswith(DOCUMENTS):
        raise UnreadableDocument("this file", field="filename")
    if not extension:
        plain = ", ".join(sorted({*_TEXTS, *tables.SPREADSHEETS}))
        raise InputError(
            f"dejacheck cannot read this kind of file: "
            f"save or export it in a format that it reads ({plain})",
            field="filename",
        )
    # Without its extension, which would be taken for the end of an e-mail address.
    shown = masked_name(printable(filename[: -len(extension)])) + filename[-len(extension) :]
    with request.app.state.service.jobs.uploading(is_preview=kind == "preview"):
        job = Job(kind, shown[-200:], request.state.can_write, has_posts)
        path = job.folder / f"upload{extension}"
        try:
            with path.open("wb") as stream:
                async for chunk in request.stream():
                    stream.write(chunk)
        except BaseException:
            job.scratch.close()
            raise
    return job, path


def _source(job: Job) -> str:
    return f"upload {job.filename}"


def _sheets(job: Job, path: Path, options: ReadOptions) -> tuple[list[Sheet], list[Post]]:
    sheets = read_sheets(path, options, job.report, has_images=False)
    if len(posts := posts_of(sheets)) > JOB_POST_LIMIT:
        raise InputError(f"the limit is {JOB_POST_LIMIT:,} posts in a file")
    return sheets, posts


@router.post("/previews", response_model=schemas.Preview, openapi_extra={"requestBody": _BODY})
async def preview(
    service: Served, request: Request, query: Annotated[schemas.PreviewQuery, Query()]
) -> Any:
    """Show how a file of posts or fact-checks would be read. Nothing is stored."""
    options = query.options()
    job, path = await received(
        request, "preview", query.filename, has_posts=query.of != "fact-checks"
    )

    def work() -> Preview:
        if query.of == "posts":
            return preview_posts(path, options, job.report)
        if query.of == "tips":
            return preview_tips(path, options, job.report)
        rules = Rules.chosen(query.on_conflict, replace=query.replace)
        return preview_fact_checks(service.archive, _source(job), path, options, rules, job.report)

    with job.scratch:
        found = await service.compute_with_file(work)
    return asdict(found) | {
        "error": found.error and job.public(found.error),
        "problems": job.problems[:_PREVIEWED_PROBLEMS],
        "problem_count": job.problem_count,
    }


@router.post("/jobs/match", **TAKES_FILE)
async def match_file(service: Served, request: Request, query: JobQuery) -> Job:
    """Look up a file of posts. The result is its own sheet, with an answer in each row."""
    options, filters = query.options(), query.filters()
    job, path = await received(request, "match", query.filename)

    def looked_up(posts: list[Post]) -> Iterator[Result]:
        for start in range(0, len(posts), _POSTS_PER_STEP):
            job.progress("looking up posts", start, len(posts))
            step = posts[start : start + _POSTS_PER_STEP]
            results = service.archive.match(step, results_sheet.SHOWN, filters=filters)
            yield from map(with_own_remedies, results)

    def work() -> dict[str, Any]:
        sheets, posts = _sheets(job, path, options)
        results = {result.post.id: result for result in each_once(posts, looked_up)}
        job.file = job.folder / "results.xlsx"
        results_sheet.write_results_sheet(
            job.file, service.archive, sheets, results.values(), job.report
        )
        answers = [results[row.post.id] for sheet in sheets for row in sheet.rows if row.post]
        return {
            "posts": len(answers),
            "distinct": len({variant_key(post.text) for post in posts}),
            "statuses": Counter("refused" if r.error else r.status or "ranked" for r in answers),
            "skipped": sum(bool(row.note) for sheet in sheets for row in sheet.rows),
        }

    return service.jobs.start(job, path, work)


@router.post("/jobs/scan", **TAKES_FILE)
async def scan_file(service: Served, request: Request, query: JobQuery) -> Job:
    """Scan a transcript or a recording. The result is an HTML report."""
    filters = query.filters()
    job, path = await received(request, "scan", query.filename)

    def work() -> dict[str, Any]:
        lines = scan.lines_of(path, query.encoding or None, job.report, job.progress)
        total, findings = sum(1 for _ in read_sentences(lines)), []
        job.progress("reading sentences", 0, total)
        for finding in scan.scan(service.archive, lines, filters=filters, live=True):
            findings.append(finding)
            job.progress("reading sentences", len(findings), total)
        job.file = job.folder / "report.html"
        job.file.write_text(scan_report(job.filename, findings), encoding="utf-8")
        return service.scan_out(findings)

    return service.jobs.start(job, path, work)


@router.post("/jobs/cluster", **TAKES_FILE)
async def cluster_file(service: Served, request: Request, query: JobQuery) -> Job:
    """Group a file of posts by claim. The result is a spreadsheet of all the groups."""
    options, filters = query.options(), query.filters()
    job, path = await received(request, "cluster", query.filename)

    def work() -> dict[str, Any]:
        sheets, posts = _sheets(job, path, options)
        report = (privacy := Privacy(sheets)).reporting_to(job.report)
        groups = cluster.cluster(
            service.archive, posts, filters=filters, on_problem=report, progress=job.progress
        )
        job.groups = [privacy.cluster(group) for group in groups]
        job.file = job.folder / "groups.xlsx"
        cluster.write_clusters(job.file, job.groups, job.report)
        unchecked = _groups(job, "unchecked")
        return {
            "posts": len(posts),
            "groups": len(job.groups),
            "unchecked": list(map(service.cluster_out, unchecked[:_GROUPS_IN_SUMMARY])),
            "unchecked_groups": len(unchecked),
            "checked_groups": len(_groups(job, "checked")),
            "posts_with_no_claim": sum(len(group.posts) for group in _groups(job, "no_claim")),
        }

    return service.jobs.start(job, path, work)


@router.post("/imports", dependencies=WRITES, **TAKES_FILE)
async def import_file(
    service: Served, request: Request, query: Annotated[schemas.ImportQuery, Query()]
) -> Job:
    """Add the fact-checks in a file."""
    options = query.options()
    job, path = await received(request, "import", query.filename, has_posts=False)

    def work() -> dict[str, Any]:
        problems: list[Problem] = []
        records = read_with_mapping(path, options, problems.append, is_own=False)
        changes = service.archive.add(
            {_source(job): records},
            on_conflict=query.on_conflict,
            replace=query.replace,
            embed=False,
            on_problem=problems.append,
            progress=job.progress,
        )
        for problem in problems:
            job.report(problem)
        return asdict(changes) | {"skipped": sum(problem.skipped for problem in problems)}

    return service.jobs.start(job, path, work)


@router.get("/jobs", response_model=list[schemas.JobSummary])
async def jobs(
    service: Served, request: Request, id: Annotated[list[str] | None, Query(max_length=100)] = None
) -> list[Job]:
    """The jobs, newest first. A token that cannot write sees only those whose `id` it names."""
    everything = service.jobs.newest_first()
    if request.state.can_write:
        return everything
    return [job for job in everything if job.id in (id or ())]


@router.delete("/jobs/{id}", status_code=204)
async def cancel(service: Served, request: Request, id: str) -> None:
    """Cancel a job, or delete an ended one's result. A cancelled import stores nothing.

    A token that cannot write gets 403 for a job that a writer started.
    """
    service.jobs.cancel(id, can_write=request.state.can_write)


@router.get("/jobs/{id}/problems", response_model=schemas.Problems)
async def job_problems(
    service: Served, id: str, page: Annotated[schemas.PageQuery, Query()]
) -> Any:
    """The rows that a job skipped, or read with a warning."""
    found = service.jobs.get(id).all_problems
    return {"total": len(found), "problems": found[page.offset : page.offset + page.limit]}


def _groups(job: Job, show: str) -> list[cluster.Cluster]:
    kinds = {"match": "checked", "no_text": "no_claim"}
    return [group for group in job.groups if kinds.get(group.status or "", "unchecked") == show]


@router.get("/jobs/{id}/groups", response_model=schemas.Groups)
async def job_groups(
    service: Served, id: str, page: Annotated[schemas.GroupsQuery, Query()]
) -> Any:
    """The groups that a finished job made, largest first, with their posts."""
    found = _groups(service.jobs.get(id), page.show)
    shown = found[page.offset : page.offset + page.limit]
    return {"total": len(found), "clusters": list(map(service.cluster_out, shown))}


@router.get("/jobs/{id}/status", response_model=schemas.JobOut)
async def job_status(service: Served, id: str) -> Job:
    """A job's progress, and its summary once it is done."""
    return service.jobs.get(id)


@router.get("/jobs/{id}/file", response_class=FileResponse)
async def job_file(service: Served, id: str) -> FileResponse:
    """A finished job's spreadsheet or report."""
    job = service.jobs.get(id)
    if job.state != "done" or not job.file:
        raise refusal(404, "id", "this job has no file")
    return FileResponse(job.file, filename=job.file.name)
