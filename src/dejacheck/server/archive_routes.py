"""Routes that read and change what the archive holds."""

import json
from dataclasses import asdict, replace
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Request

from dejacheck.archive import store_of
from dejacheck.errors import InputError
from dejacheck.formats.ids import stable_id
from dejacheck.formats.json_items import check_depth
from dejacheck.records import FactCheck, Feedback
from dejacheck.server import schemas
from dejacheck.server.service import WRITES, Served, Service
from dejacheck.store.database import get_setting, set_setting
from dejacheck.store.identity import place_of
from dejacheck.text.language import language_code
from dejacheck.text.links import host_of
from dejacheck.workflows.listing import list_fact_checks

router = APIRouter(tags=["Archive"])
_TEMPLATES = {
    "en": '{publisher} checked this claim: "{claim}" Their verdict: {rating}. Read more: {url}',
    "es": "{publisher} verificó esta afirmación: «{claim}» Su veredicto: {rating}. Más en: {url}",
    "pt": '{publisher} verificou esta alegação: "{claim}" O veredito: {rating}. Leia mais: {url}',
    "fr": "{publisher} a vérifié cette affirmation : « {claim} » "
    "Son verdict : {rating}. À lire : {url}",
    "hi": '{publisher} ने इस दावे की जाँच की है: "{claim}" नतीजा: {rating}। पूरा पढ़ें: {url}',
    "ar": "تحقق {publisher} من هذا الادعاء: «{claim}» النتيجة: {rating}. اقرأ المزيد: {url}",
}


@router.get("/archive")
def archive(service: Served, request: Request) -> dict[str, Any]:
    """The archive in figures, and whether this request's token can write."""
    return asdict(service.archive.info()) | {
        "can_write": request.state.can_write,
        "newsroom": service.settings.newsroom,
    }


def _stored(service: Service, id: str) -> FactCheck:
    record = service.archive.get(id)
    if record is None:
        raise HTTPException(404, "id: there is no such fact-check")
    return record


def _checked(fields: dict[str, Any]) -> dict[str, Any]:
    try:
        check_depth(fields.get("extra"))
    except ValueError as error:
        raise InputError(f"extra: {error}") from None
    return fields


@router.get("/fact-checks", response_model=schemas.FactCheckPage)
def fact_checks(service: Served, query: Annotated[schemas.ListQuery, Query()]) -> Any:
    """List fact-checks, newest first."""
    page = slice(query.offset, query.offset + query.limit)
    records, total = list_fact_checks(service.archive, query.words, query.filters(), page)
    return {"total": total, "fact_checks": [record.to_dict() for record in records]}


@router.post(
    "/fact-checks", status_code=201, response_model=schemas.FactCheckOut, dependencies=WRITES
)
def add(service: Served, body: schemas.FactCheckIn) -> Any:
    """Add a fact-check. It can be found at once. To change a stored one, use PATCH."""
    fields = _checked(body.model_dump())
    fields["id"] = body.id or stable_id(
        body.url, body.claim or body.title or body.summary or body.body
    )
    fields["publisher"] = body.publisher or host_of(body.url)
    record = FactCheck(**fields)
    if not body.id:
        with store_of(service.archive).database.read() as connection:
            record = replace(record, id=place_of(connection, record))
    if service.archive.get(record.id) not in (None, record):
        raise HTTPException(
            409,
            f"id: another fact-check has the id {body.id}"
            if body.id
            else "claim: the archive has this fact-check already: find it, and correct it there",
        )
    service.archive.add([record], replace=True, embed=False)
    return record.to_dict()


@router.get("/fact-checks/{id:path}", response_model=schemas.FactCheckOut)
def read(service: Served, id: str) -> Any:
    """One fact-check, whole."""
    return _stored(service, id).to_dict()


@router.patch("/fact-checks/{id:path}", response_model=schemas.FactCheckOut, dependencies=WRITES)
def correct(service: Served, id: str, body: schemas.FactCheckFields) -> Any:
    """Correct the given fields. Later imports leave them as they are."""
    changes = _checked(body.model_dump(exclude_unset=True))
    return service.archive.edit(_stored(service, id).id, **changes).to_dict()


@router.delete("/fact-checks/{id:path}", status_code=204, dependencies=WRITES)
def remove(service: Served, id: str) -> None:
    """Remove a fact-check. Later imports leave it out."""
    service.archive.remove(_stored(service, id).id)


@router.post("/feedback", status_code=201, dependencies=WRITES)
def give_feedback(service: Served, body: schemas.FeedbackIn) -> Feedback:
    """Say whether a post makes a fact-check's claim. It takes effect at once for that post."""
    return service.archive.give_feedback(body.post, body.fact_check_id, same=body.same)


@router.get("/feedback", dependencies=WRITES)
def feedback(service: Served) -> list[Feedback]:
    """All feedback. It holds other people's posts, so a read-only token cannot list it."""
    return service.archive.feedback()


@router.delete("/feedback/{id}", status_code=204, dependencies=WRITES)
def undo_feedback(service: Served, id: Annotated[int, Path(ge=0, lt=2**62)]) -> None:
    """Undo one piece of feedback."""
    if not service.archive.undo_feedback(id):
        raise HTTPException(404, "id: there is no such feedback")


@router.get("/templates")
def templates(service: Served) -> dict[str, str]:
    """Each language's reply template, with {claim}, {rating}, {publisher}, {date} and {url}."""
    with store_of(service.archive).database.read() as connection:
        return _TEMPLATES | dict(json.loads(get_setting(connection, "templates") or "{}"))


@router.put("/templates/{language}", status_code=204, dependencies=WRITES)
def set_template(
    service: Served, language: Annotated[str, Path(max_length=35)], body: schemas.Template
) -> None:
    """Store a language's reply template."""
    if not language_code(language):
        raise InputError("language: not a language code, such as pt")
    with store_of(service.archive).database.write() as connection:
        stored = json.loads(get_setting(connection, "templates") or "{}")
        set_setting(
            connection, "templates", json.dumps(stored | {language_code(language): body.text})
        )
