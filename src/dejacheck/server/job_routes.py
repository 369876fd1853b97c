"""Routes that take a file, as the request's body, and work on it in the background."""

from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import FileResponse

from dejacheck.errors import InputError
from dejacheck.formats import files, json_items, output, tables
from dejacheck.formats.fact_checks import read_fact_checks
from dejacheck.formats.posts import read_posts
from dejacheck.records import Post, Problem
from dejacheck.server import schemas
from dejacheck.server.jobs import Job
from dejacheck.server.service import WRITES, Served
from dejacheck.server.settings import JOB_POST_LIMIT
from dejacheck.workflows import cluster, scan
from dejacheck.workflows.batch import match_distinct
from dejacheck.workflows.report import scan_report

router = APIRouter(tags=["Files"])
_ENDINGS = {
    ".csv",
    ".tsv",
    ".txt",
    ".srt",
    ".vtt",
    ".html",
    ".htm",
    *json_items.SUFFIXES,
    *tables.SPREADSHEETS,
}
_SHOWN = 50
_BODY = {
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
}
_TAKES_FILE: dict[str, Any] = {
    "status_code": 202,
    "response_model": schemas.JobOut,
    "openapi_extra": {"requestBody": _BODY},
}
JobQuery = Annotated[schemas.JobQuery, Query()]


async def _received(request: Request, filename: str) -> tuple[Job, Path]:
    """The name that a request gives never becomes a path: only a known ending is taken from it."""
    ending = next((end for end in _ENDINGS if filename.lower().endswith(end)), None)
    if ending is None:
        raise InputError(f"filename: it must end in one of {', '.join(sorted(_ENDINGS))}")
    job = Job()
    path = job.folder / f"upload{ending}"
    try:
        with path.open("wb") as stream:
            async for chunk in request.stream():
                stream.write(chunk)
    except BaseException:
        job.scratch.cleanup()
        raise
    return job, path


def _posts(job: Job, path: Path, query: schemas.UploadQuery) -> list[Post]:
    """An image column names files on this machine, which an upload must not get to open."""
    posts = read_posts(path, files.parse_options(query.column), on_problem=job.report)
    if len(posts) > JOB_POST_LIMIT:
        raise InputError(f"the limit is {JOB_POST_LIMIT:,} posts in a file")
    return [replace(post, image=None) for post in posts]


@router.post("/jobs/match", **_TAKES_FILE)
async def match_file(service: Served, request: Request, query: JobQuery) -> Job:
    """Look up a file of posts, with repeated forwards counted once. The result is a spreadsheet."""
    job, path = await _received(request, query.filename)

    def work() -> dict[str, Any]:
        posts = _posts(job, path, query)
        results = match_distinct(service.archive, posts, query.filters(), job.progress)
        job.file = job.folder / "results.xlsx"
        output.write_results(job.file, results, "", job.report)
        statuses = Counter("refused" if r.error else r.status or "ranked" for r in results)
        return {"posts": len(posts), "distinct": len(results), "statuses": statuses}

    service.jobs.start(job, path, work)
    return job


@router.post("/jobs/scan", **_TAKES_FILE)
async def scan_file(service: Served, request: Request, query: JobQuery) -> Job:
    """Scan a transcript. The result is an HTML report."""
    job, path = await _received(request, query.filename)

    def work() -> dict[str, Any]:
        lines, findings = tables.split_lines(files.read_text(path)), []
        for finding in scan.scan(service.archive, lines, filters=query.filters()):
            findings.append(finding)
            job.progress("scanning", len(findings), 0)
        job.file = job.folder / "report.html"
        job.file.write_text(scan_report(query.filename, findings), encoding="utf-8")
        return service.scan_out(findings)

    service.jobs.start(job, path, work)
    return job


@router.post("/jobs/cluster", **_TAKES_FILE)
async def cluster_file(service: Served, request: Request, query: JobQuery) -> Job:
    """Group a file of posts by claim. The result is a spreadsheet of all the groups."""
    job, path = await _received(request, query.filename)

    def work() -> dict[str, Any]:
        posts = _posts(job, path, query)
        found = cluster.cluster(
            service.archive,
            posts,
            filters=query.filters(),
            on_problem=job.report,
            progress=job.progress,
        )
        job.file = job.folder / "groups.xlsx"
        cluster.write_clusters(job.file, found, job.report)
        unchecked = list(map(service.cluster_out, cluster.unchecked(found)[:_SHOWN]))
        return {"posts": len(posts), "groups": len(found), "unchecked": unchecked}

    service.jobs.start(job, path, work)
    return job


@router.post("/imports", dependencies=WRITES, **_TAKES_FILE)
async def import_file(
    service: Served, request: Request, query: Annotated[schemas.ImportQuery, Query()]
) -> Job:
    """Add the fact-checks in a file."""
    options = files.parse_options(query.column, None, query.date_order, query.id_prefix)
    job, path = await _received(request, query.filename)

    def work() -> dict[str, Any]:
        problems: list[Problem] = []
        records = read_fact_checks(path, options, on_problem=problems.append)
        changes = service.archive.add(
            {f"upload {query.filename}": records},
            embed=False,
            on_problem=problems.append,
            progress=job.progress,
        )
        for problem in problems:
            job.report(problem)
        return asdict(changes) | {"skipped": sum(problem.skipped for problem in problems)}

    service.jobs.start(job, path, work)
    return job


@router.get("/jobs/{id}/status", response_model=schemas.JobOut)
async def job_status(service: Served, id: str) -> Job:
    """A job's progress, and its summary once it is done."""
    return service.jobs.get(id)


@router.get("/jobs/{id}/file", response_class=FileResponse)
async def job_file(service: Served, id: str) -> FileResponse:
    """A finished job's spreadsheet or report."""
    job = service.jobs.get(id)
    if job.state != "done" or not job.file:
        raise HTTPException(404, "id: this job has no file")
    return FileResponse(job.file, filename=job.file.name)
