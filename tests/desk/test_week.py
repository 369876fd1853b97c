"""No message is unanswered, no reply is doubled, and the report equals the script's own counts."""

import datetime as dt
import statistics
from collections import Counter

import pytest

from tests.desk.week import ANSWERS, KILL_DAYS, LANGUAGES, Week
from tests.site import local_site


@pytest.fixture(
    scope="module",
    params=[(70, 20), pytest.param((2000, 500), marks=pytest.mark.slow)],
    ids=["small", "whole"],
)
def week(request, archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("week")
    with local_site() as web:
        played = Week(archive.backup(folder / "archive"), web, folder, *request.param)
        played.play()
        assert (
            len(tips_of(played)),
            len({tip.person.to for tip in tips_of(played)}),
        ) == request.param
        yield played
        played.server.stop()


def tips_of(week, first_day=0):
    return [each for each in week.written if each.rumour and each.day >= first_day]


def answers_of(week):
    """By the tip that each one quotes."""
    return {(m.to, m.quotes): m for m in week.services.messages if m.kind in ANSWERS}


def test_all_that_was_planned_has_happened(week):
    kinds = Counter(message.kind for message in week.services.messages)
    assert {"template", "picked", "correction", "stopped", "erased", "choices"} <= set(kinds)
    assert week.failed and week.retried and week.kills == len(KILL_DAYS)
    assert "Traceback" not in week.server.log.read_text() and week.archive.check() == []


def test_no_message_is_unanswered(week):
    failed = [(m.to, m.quotes) for m in week.failed]
    for each in week.written:
        later = [m for m in week.services.to(each.person.to) if m.time >= each.time]
        if each.rumour and (each.person.to, each.id) not in failed:
            assert each.id in [message.quotes for message in later], each
        else:
            assert later or each.person.to in {to for to, _ in failed}, each


def test_everyone_who_can_be_reached_gets_the_right_fact_check(week):
    answers, failed = answers_of(week), {(m.to, m.quotes) for m in week.failed}
    for tip in tips_of(week):
        key = (tip.person.to, tip.id)
        if key in answers:
            assert tip.rumour == "scam" or answers[key].text.endswith(f"/{tip.rumour}")
        else:
            assert (
                tip.rumour == "zebras"
                or tip.person.has_left
                or tip.person.is_silent
                or key in failed
            )


def test_no_reply_is_doubled(week):
    sent = Counter(
        (m.to, m.quotes, "answer" if m.kind in ANSWERS else m.kind)
        for m in week.services.messages
        if m.quotes or m.kind == "greeting"
    )
    assert [key for key, count in sent.items() if count > 1 and key[2] != "noted"] == []
    templates = Counter((m.to, m.time // 86_400) for m in week.services.messages if m.template)
    assert max(templates.values()) == 1


def test_the_correction_reaches_exactly_those_who_got_the_old_rating(week):
    corrected = {message.to for message in week.services.messages if message.kind == "correction"}
    silent = {person.to for person in week.people if person.is_silent}
    assert week.owed_a_correction - silent <= corrected <= week.owed_a_correction


def test_those_who_left_hear_nothing_more(week):
    last_words = {"STOP": "stopped", "delete my data": "erased"}
    for to, text in week.leavers.items():
        assert week.services.kinds(to)[-1] == last_words[text]


@pytest.mark.parametrize("first_day", [0, 3])
def test_the_reports_figures_equal_the_scripts_own_counts(week, first_day):
    report = week.report(since=str(week.first_day + dt.timedelta(first_day)))
    tips, answers = tips_of(week, first_day), answers_of(week)
    waits = [
        answers[key].time - tip.time for tip in tips if (key := (tip.person.to, tip.id)) in answers
    ]
    senders = {tip.person.to for tip in tips}
    earlier = {tip.person.to for tip in tips_of(week) if tip.day < first_day}
    ids = {(tip.person.to, tip.id) for tip in tips}
    counted = {
        "tips": len(tips),
        "answered": len(waits),
        "new_senders": len(senders - earlier),
        "returning_senders": len(senders & earlier),
        "failed_replies": sum((message.to, message.quotes) in ids for message in week.failed),
        "languages": Counter(LANGUAGES.get(tip.rumour, "en") for tip in tips),
        "channels": Counter(
            "telegram" if isinstance(t.person.to, int) else "whatsapp" for t in tips
        ),
    }
    assert {name: report[name] for name in counted} == counted
    assert report["median_seconds"] == pytest.approx(statistics.median(waits), abs=2)
    largest = sorted(Counter(tip.rumour for tip in tips).values(), reverse=True)[:10]
    assert [story["tips"] for story in report["stories"]] == largest
    by_day = Counter(tip.day for tip in tips)
    assert [step["tips"] for step in report["steps"]] == [
        by_day[day] for day in range(first_day, 7)
    ]
