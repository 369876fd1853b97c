"""The route that judges pairs, and reads nothing from the archive but its verifier."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, BeforeValidator, Field

from dejacheck.errors import InputError
from dejacheck.records import Evidence, Relation, Status
from dejacheck.search import verifying
from dejacheck.server import schemas
from dejacheck.server.remedies import with_own_remedies
from dejacheck.server.service import Served
from dejacheck.server.settings import BATCH_LIMIT

router = APIRouter(tags=["Look up"])


class GivenFactCheck(schemas.FactCheckFields):
    id: schemas.Label = Field("", description="By default, its place from 1.")


def _or_text(model: type[BaseModel], name: str) -> BeforeValidator:
    """A text stands for an object that has only this field."""
    return BeforeValidator(
        lambda given: {name: given} if isinstance(given, str) else given,
        json_schema_input_type=model | str,
    )


PostOrText = Annotated[schemas.PostIn, _or_text(schemas.PostIn, "text")]
FactCheckOrClaim = Annotated[GivenFactCheck, _or_text(GivenFactCheck, "claim")]


class PairIn(schemas.Request):
    post: PostOrText
    fact_check: FactCheckOrClaim


class VerifyRequest(schemas.Request):
    """Either a `post` with its `fact_checks`, or `pairs`."""

    model_config = schemas.example(
        post="El ajo cura la malaria", fact_checks=["Garlic cures malaria."]
    )

    post: PostOrText | None = None
    fact_checks: list[FactCheckOrClaim] = Field([], max_length=BATCH_LIMIT)
    pairs: list[PairIn] = Field([], max_length=BATCH_LIMIT)


class PairOut(BaseModel):
    post_id: str
    fact_check_id: str | None
    status: Status | None
    probability: float | None
    relation: Relation | None
    verified: bool
    evidence: Evidence
    unchecked: list[str]
    notes: list[str]
    error: str | None


class Verdicts(BaseModel):
    results: list[PairOut]


@router.post("/verify", response_model=Verdicts)
async def verify(service: Served, body: VerifyRequest) -> Any:
    """Judge a post against fact-checks that you send, or many pairs. The results are in order."""
    if (body.post is None) != ("pairs" in body.model_fields_set) or (
        body.pairs and body.fact_checks
    ):
        raise InputError("give either a post with its fact_checks, or pairs")
    sides = [(each.post, each.fact_check) for each in body.pairs]
    sides += [(body.post, record) for record in body.fact_checks if body.post]
    pairs = [
        (
            post.model_dump() | {"id": post.id or (number if body.pairs else 1)},
            record.model_dump(exclude_defaults=True) | {"id": record.id or number},
        )
        for number, (post, record) in enumerate(sides, 1)
    ]

    def work() -> list[dict[str, Any]]:
        archive = service.archive
        archive.system.check_verifier("verifying")
        results = verifying.of_pairs(archive.system, archive.thresholds(), pairs)
        return [with_own_remedies(result).to_dict() for result in results]

    return {"results": await service.compute(work)}
