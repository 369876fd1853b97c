"""Routes that follow jobs, and give their results."""

from collections.abc import Collection
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse

from dejacheck.server import schemas
from dejacheck.server.errors import refusal
from dejacheck.server.job_store import read_page
from dejacheck.server.jobs import Job
from dejacheck.server.service import Served, Service
from dejacheck.server.uploads import owner_of

router = APIRouter(tags=["Files"])


@router.get("/jobs", response_model=list[schemas.JobSummary])
async def jobs(
    service: Served, request: Request, id: Annotated[list[str] | None, Query(max_length=100)] = None
) -> list[Job]:
    """The jobs, newest first. One who cannot write sees their own, and those whose `id` they name.

    The read token has none of its own.
    """
    everything, owner = service.jobs.newest_first(), owner_of(request)
    if request.state.can_write:
        return everything
    return [job for job in everything if job.id in (id or ()) or (owner and job.owner == owner)]


@router.delete("/jobs/{id}", status_code=204)
def cancel(service: Served, request: Request, id: str) -> None:
    """Cancel a job, or delete an ended one's result. A cancelled import stores nothing.

    A token that cannot write gets 403 for a job that a writer started.
    """
    service.jobs.cancel(id, can_write=request.state.can_write)


def _page(
    service: Service, id: str, name: str, kinds: Collection[str], page: schemas.PageQuery
) -> tuple[int, list[Any]]:
    folder = service.jobs.store.folder(service.jobs.get(id).id)
    return read_page(folder, name, kinds, page.offset, page.limit)


@router.get("/jobs/{id}/problems", response_model=schemas.Problems)
def job_problems(service: Served, id: str, page: Annotated[schemas.PageQuery, Query()]) -> Any:
    """The rows that an ended job skipped, or read with a warning."""
    total, problems = _page(service, id, "problems", (), page)
    return {"total": total, "problems": problems}


@router.get("/jobs/{id}/rows", response_model=schemas.Rows)
def job_rows(service: Served, id: str, page: Annotated[schemas.RowsQuery, Query()]) -> Any:
    """The rows that a finished job looked up, in the order of its file, with their answers."""
    total, rows = _page(service, id, "rows", {page.show} - {"all"}, page)
    return {"total": total, "rows": rows}


@router.get("/jobs/{id}/groups", response_model=schemas.Groups)
def job_groups(service: Served, id: str, page: Annotated[schemas.GroupsQuery, Query()]) -> Any:
    """The groups that a finished job made, largest first, with their posts."""
    total, clusters = _page(service, id, "groups", {page.show}, page)
    return {"total": total, "clusters": clusters}


@router.get("/jobs/{id}/status", response_model=schemas.JobOut)
async def job_status(service: Served, id: str) -> Job:
    """A job's progress, and its summary once it is done."""
    return service.jobs.get(id)


@router.get("/jobs/{id}/file", response_class=FileResponse)
async def job_file(service: Served, id: str) -> FileResponse:
    """A finished job's spreadsheet or report."""
    job = service.jobs.get(id)
    path = service.jobs.store.folder(job.id) / job.file
    if job.state != "done" or not path.is_file():
        raise refusal(404, "id", "this job has no file")
    return FileResponse(path, filename=job.file)
