"""Routes that read and change what the archive holds."""

from dataclasses import asdict, replace
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request

from dejacheck.errors import InputError
from dejacheck.formats.ids import stable_id
from dejacheck.formats.json_items import check_depth
from dejacheck.media.contents import all_to_keep
from dejacheck.records import FactCheck, Feedback, Media
from dejacheck.server import schemas
from dejacheck.server.errors import refusal
from dejacheck.server.service import WRITES, Served, Service, record_out
from dejacheck.text.links import host_of

router = APIRouter(tags=["Archive"])


@router.get("/archive")
def archive(service: Served, request: Request) -> dict[str, Any]:
    """The archive in figures, who this request is from, and whether they can write.

    `revision` changes whenever its fact-checks do.
    """
    revision = service.archive.changes.revision()
    return asdict(service.archive.info()) | {
        "can_write": request.state.can_write,
        "name": request.state.visitor.name,
        "role": request.state.visitor.role,
        "newsroom": service.settings.newsroom,
        "revision": revision,
    }


@router.get("/facets")
def facets(service: Served) -> dict[str, dict[str, int]]:
    """The languages, publishers and ratings that a filter can name, with their counts."""
    return service.archive.catalogue.facets()


def _stored(service: Service, id: str) -> FactCheck:
    record = service.archive.get(id)
    if record is None:
        raise refusal(404, "id", "there is no such fact-check")
    return record


def _checked(body: schemas.FactCheckChange, *, is_whole: bool) -> dict[str, Any]:
    others = {"media", "common_rating", "rating_in_words"}
    fields = body.model_dump(exclude_unset=not is_whole, exclude=others)
    if "media" in body.model_fields_set:
        fields["media"] = [
            Media(each.data, name=each.name, digest=each.digest) for each in body.media
        ]
    try:
        check_depth(fields.get("extra"))
    except ValueError as error:
        raise InputError(str(error), field="extra") from None
    return fields


@router.get("/fact-checks", response_model=schemas.FactCheckPage)
def fact_checks(service: Served, query: Annotated[schemas.ListQuery, Query()]) -> Any:
    """List fact-checks, newest first."""
    page = slice(query.offset, query.offset + query.limit)
    records, total = service.archive.catalogue.find(query.words, query.filters(), page)
    return {"total": total, "fact_checks": list(map(record_out, records))}


@router.post(
    "/fact-checks", status_code=201, response_model=schemas.FactCheckOut, dependencies=WRITES
)
def add(service: Served, body: schemas.FactCheckIn) -> Any:
    """Add a fact-check. It can be found at once. To change a stored one, use PATCH."""
    fields = _checked(body, is_whole=True)
    fields["media"] = all_to_keep(fields.get("media", ()), ())
    fields["id"] = body.id or stable_id(
        body.url, body.claim or body.title or body.summary or body.body
    )
    fields["publisher"] = body.publisher or host_of(body.url)
    record = FactCheck(**fields)
    if not body.id:
        record = replace(record, id=service.archive.id_for(record))
    if service.archive.get(record.id) not in (None, record):
        if body.id:
            raise refusal(409, "id", f"another fact-check has the id {body.id}")
        raise refusal(
            409, "claim", "the archive has this fact-check already: find it, and correct it there"
        )
    service.archive.add([record], replace=True, embed=False)
    return record_out(record)


@router.get("/fact-checks/{id:path}", response_model=schemas.FactCheckOut)
def read(service: Served, id: str) -> Any:
    """One fact-check, whole."""
    return record_out(_stored(service, id))


@router.patch("/fact-checks/{id:path}", response_model=schemas.FactCheckOut, dependencies=WRITES)
def correct(service: Served, id: str, body: schemas.FactCheckChange) -> Any:
    """Correct the given fields. Later imports leave them as they are."""
    changes = _checked(body, is_whole=False)
    return record_out(service.archive.edit(_stored(service, id).id, **changes))


@router.delete("/fact-checks/{id:path}", status_code=204, dependencies=WRITES)
def remove(service: Served, id: str) -> None:
    """Remove a fact-check. Later imports leave it out."""
    service.archive.remove(_stored(service, id).id)


@router.post("/feedback", status_code=201, dependencies=WRITES)
def give_feedback(service: Served, body: schemas.FeedbackIn) -> Feedback:
    """Say whether a post makes a fact-check's claim. It takes effect at once for that post."""
    return service.archive.give_feedback(body.post, body.fact_check_id, same=body.same)


@router.get("/feedback", response_model=list[schemas.FeedbackOut], dependencies=WRITES)
def feedback(service: Served) -> Any:
    """All feedback. It holds other people's posts, so a read-only token cannot list it."""
    return service.feedback_out(service.archive.feedback())


@router.delete("/feedback/{id}", status_code=204, dependencies=WRITES)
def undo_feedback(service: Served, id: Annotated[int, Path(ge=0, lt=2**62)]) -> None:
    """Undo one piece of feedback."""
    if not service.archive.undo_feedback(id):
        raise refusal(404, "id", "there is no such feedback")
