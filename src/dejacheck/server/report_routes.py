"""Routes for the report. It holds no tip and names no sender, so readers may see it too."""

import datetime as dt
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from dejacheck.desk.report import figures, writing
from dejacheck.drafts import private_scratch
from dejacheck.formats.sheets import XLSX_TYPE
from dejacheck.server import schemas
from dejacheck.server.errors import refusal
from dejacheck.server.service import Served

_TYPES = {"xlsx": XLSX_TYPE, "html": "text/html"}


async def _must_be_of_the_desk(request: Request) -> None:
    """The read token may be in a public client's hands."""
    if request.state.visitor.role == "guest":
        raise refusal(403, "Authorization", "reports need an account, or a token that can write")


router = APIRouter(tags=["Report"], dependencies=[Depends(_must_be_of_the_desk)])


class Period(schemas.Request):
    since: dt.date | None = None
    until: dt.date | None = None


class ReportFile(Period):
    format: Literal["xlsx", "html"] = "xlsx"


@router.get("/report")
def report(service: Served, query: Annotated[Period, Query()]) -> dict[str, Any]:
    """The tip line's figures for a period of UTC days. By default, for all of its time."""
    return figures.report(service.inbox, query.since, query.until).to_dict()


@router.get(
    "/report/file",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in _TYPES.values()}}},
)
def report_file(service: Served, query: Annotated[ReportFile, Query()]) -> Response:
    """The report as a spreadsheet, or as a page with charts."""
    found = figures.report(service.inbox, query.since, query.until)
    with private_scratch() as scratch:
        path = scratch / f"report-{found.since}-to-{found.until}.{query.format}"
        writing.write(found, path, lambda problem: None)
        headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), media_type=_TYPES[query.format], headers=headers)
