"""`dejacheck mcp`, through the protocol's own client."""

import asyncio
import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from dejacheck import Evidence, FactCheck, Match, Post, Result
from dejacheck.assistant import replies
from dejacheck.assistant.server import server_for
from dejacheck.ingest.trust import DATA_COMMONS
from tests.invented import CLAIMS

GARLIC, BRIDGE = CLAIMS["garlic"], CLAIMS["bridge"]


def talk(server, *calls):
    """The tools, and the reply to each call: its JSON, or the text of its error."""

    async def run():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, arguments) for name, arguments in calls]

    tools, results = asyncio.run(run())
    assert all(len(each.model_dump_json(by_alias=True).encode()) < 2_000 for each in results)
    texts = [(each.content[0].text, each.is_error) for each in results]
    return tools, [text if is_error else json.loads(text) for text, is_error in texts]


def test_a_session_with_the_command(own_archive):
    command = ["-m", "dejacheck", "mcp", str(own_archive.path)]
    before = (own_archive.path / "archive.sqlite").read_bytes()
    tools, (found, new, denied, variant, record, *errors) = talk(
        StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ)),
        ("look_up_post", {"post": "Comer ajo crudo cura la malaria en tres días"}),
        ("look_up_post", {"post": "Owls can see through brick walls"}),
        ("judge_pair", {"post": "Raw garlic does not cure malaria", "claim": GARLIC}),
        ("judge_pair", {"post": BRIDGE.replace("900", "400"), "fact_check_id": "bridge"}),
        ("get_fact_check", {"id": "trees"}),
        ("get_fact_check", {"id": "देखो" * 5_000}),
        ("look_up_post", {"post": " "}),
        ("look_up_post", {"post": "x" * 200_000}),
        ("judge_pair", {"post": GARLIC}),
    )
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
        ["look_up_post", "judge_pair", "get_fact_check"], True
    )
    assert (found["status"], found["fact_checks"][0]["url"]) == (
        "match",
        "https://example.org/checks/garlic",
    )
    assert (new["status"], new["fact_checks"]) == ("none", [])
    assert denied["relation"] == "denies" and "400" in variant["warnings"]
    assert (record["rating"], record["text"]) == ("True", own_archive.get("trees").body)
    for error, cause in zip(errors, ["no fact-check", "blank", "too long", "either"], strict=True):
        assert cause in error
    assert (own_archive.path / "archive.sqlite").read_bytes() == before


def test_a_long_article_is_read_whole_in_parts(bm25):
    body = 'सरकार ने कहा: "नहीं"।\n' * 150
    bm25.add([FactCheck(id="long", claim=CLAIMS["laptop"] * 40, body=body)])
    parts, offset = [], 0
    while offset is not None:
        _, (reply,) = talk(server_for(bm25), ("get_fact_check", {"id": "long", "offset": offset}))
        parts.append(reply["text"])
        offset = reply.get("next_offset")
    assert "".join(parts) == body and len(parts) > 3


def test_a_long_link_stays_whole_and_a_filter_is_named(bm25):
    url = "https://example.org/" + "%E0%A4%AB" * 70
    bm25.add([FactCheck(id="owls", claim="Owls bark", url=url, language="en")])
    _, (found, record, filtered, past) = talk(
        server_for(bm25),
        ("look_up_post", {"post": "owls"}),
        ("get_fact_check", {"id": "owls"}),
        ("look_up_post", {"post": "owls", "language": "es"}),
        ("get_fact_check", {"id": "owls", "offset": 9}),
    )
    assert found["fact_checks"][0]["url"] == record["url"] == url
    assert "without them" in filtered["filters"] and "only 0 characters" in past


def test_what_a_plugin_said_is_not_passed_on(own_archive, web, monkeypatch):
    web.pages["/v1/chat/completions"] = (500, {}, "inner trace")
    monkeypatch.setenv("DEJACHECK_LLM_URL", web.url)
    own_archive.upgrade("llm")
    _, (reply,) = talk(
        server_for(own_archive), ("look_up_post", {"post": "Got malaria? Try garlic"})
    )
    assert "llm failed" in reply["notes"] and "inner" not in str(reply)


def test_what_nobody_has_vetted_says_so(bm25):
    bm25.add({DATA_COMMONS: [FactCheck(id="spam", claim="Owls bark", url="https://example.com/o")]})
    _, (spam, own) = talk(
        server_for(bm25), *(("look_up_post", {"post": p}) for p in ("owls", GARLIC))
    )
    assert "vetted" in spam["fact_checks"][0]["caution"] and "caution" not in own["fact_checks"][0]
    assert "cannot say" in own["meaning"] and "status" not in own


TEXTS = st.builds(str.__mul__, st.sampled_from(["a", "क", "😀", '"', "\x01"]), st.integers(1, 900))


@given(TEXTS, TEXTS, TEXTS, st.sampled_from(["match", "possible", None]))
def test_no_record_makes_a_reply_too_long(key, text, other, status):
    record = FactCheck(id=key, url=key, claim=text, rating=other, publisher=other, body=text)
    match = Match(fact_check=record, score=1, probability=0.8, evidence=Evidence(warnings=(other,)))
    result = Result(post=Post(text), status=status, notes=(text,))
    for reply in (
        replies.of_lookup(result, [match] * 3, {key}),
        replies.of_record(record, 0, is_vetted=False),
    ):
        assert len(json.dumps(reply, ensure_ascii=False).encode()) <= replies.LIMIT


@pytest.mark.parametrize("name", ["lemon", "laptop", "thai"])
def test_a_usual_reply_has_its_claim_whole(archive, name):
    _, (reply,) = talk(server_for(archive), ("look_up_post", {"post": CLAIMS[name]}))
    assert reply["fact_checks"][0]["claim"] == CLAIMS[name]
