"""Assigning, tagging and finding stories, their history, and what decisions teach the system."""

import random

import pytest

from dejacheck import ConflictError, FactCheck, InputError
from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk.inbox import (
    editing,
    erasing,
    history,
    lessons,
    merging,
    messaging,
    stories,
    tips,
)
from dejacheck.desk.inbox.answering import answer
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.matching import catch_up
from dejacheck.desk.inbox.undoing import undo
from dejacheck.desk.team import users
from tests.desk.desk import GARLIC, WOLVES, all_bytes, client_of, page, story_of, work

BRIDGE = "The new bridge in Port Avalon cost taxpayers 700 million dollars"
ZEBRAS = "Zèbres échappés du zoo de Tarn"


def stored(inbox, *texts):
    tips.store(inbox, [tips.Tip(text=text, mark=str(random.random())) for text in texts])
    catch_up(inbox)
    return [story_of(inbox, text)["id"] for text in texts]


def found(inbox, **view):
    return [story["text"] for story in page(inbox, **view)["stories"]]


def state(inbox):
    catch_up(inbox)
    return page(inbox)["stories"], [
        (f.post, f.fact_check_id, f.same) for f in inbox.archive.feedback()
    ]


def test_stories_are_found_by_their_words_tags_and_editor(inbox, cli):
    thai = "ดื่มน้ำมะพร้าวทุกวันช่วยรักษาโรคมะเร็งได้"
    garlic, zebras, _ = stored(inbox, GARLIC, ZEBRAS, thai)
    cli("inbox", "edit", inbox.archive.path, garlic, "--tag", "#Health", "--assign", "Ana")
    editing.edit(inbox, zebras, name="Stripes", note="Rang the keeper", add_tags=["animals"])
    searches = {
        "ZEBRES zoo": [ZEBRAS], "keeper stripes": [ZEBRAS], "มะพร้าว": [thai], "health": [GARLIC],
        '"malaria"': [GARLIC], "garlic zoo": [], "%": [], "' OR 1 --": [],
    }  # fmt: skip
    assert {words: found(inbox, words=words) for words in searches} == searches
    assert found(inbox, tag="HEALTH") == found(inbox, assignee="ana", words="raw") == [GARLIC]
    assert page(inbox, tag="animals")["totals"]["all"] == 1
    assert (page(inbox)["tags"], page(inbox)["assignees"]) == (["animals", "health"], ["Ana"])


def test_with_accounts_a_story_goes_only_to_an_editor(inbox):
    (id,) = stored(inbox, GARLIC)
    for name, role in (("Ana", "admin"), ("Bo", "editor"), ("Cy", "reader")):
        users.add(inbox.file, name, "correct horse", role)
    with pytest.raises(InputError, match="choose from Ana, Bo"):
        editing.edit(inbox, id, assignee="Cy")
    editing.edit(inbox, id, assignee="bo", previous={"assignee": ""})
    with pytest.raises(ConflictError, match="to: Bo"):
        editing.edit(inbox, id, assignee="Ana", previous={"assignee": ""})
    users.remove(inbox.file, "Bo")
    assert story_of(inbox, GARLIC)["assignee"] == ""


ACTIONS = {
    "edit": lambda inbox, id, other: editing.edit(
        inbox, id, name="B", mark="dismissed", add_tags=["a"], assignee="Bo"
    ),
    "confirm": lambda inbox, id, other: answer(inbox, id, "bridge"),
    "confirm another": lambda inbox, id, other: answer(inbox, id, "garlic"),
    "reject": lambda inbox, id, other: editing.reject(inbox, id, "bridge"),
    "merge": lambda inbox, id, other: merging.merge(inbox, [id, other], ""),
    "split": lambda inbox, id, other: editing.split(inbox, id, ["b"]),
}


@pytest.mark.parametrize("first", [None, "confirm", "reject"])
@pytest.mark.parametrize("action", ACTIONS)
def test_undo_brings_back_the_stories_and_the_feedback(inbox, first, action):
    tips.store(inbox, [tips.Tip(text=BRIDGE, name="b", mark="b")])
    id, other = stored(inbox, BRIDGE, ZEBRAS)
    if first:
        ACTIONS[first](inbox, id, other)
    before = state(inbox)
    ACTIONS[action](inbox, id, other)
    if (first, action) == ("reject", "reject"):
        assert len(history.entries(inbox, id)) == 1
        return
    undo(inbox, id)
    after = state(inbox)
    for story in (*before[0], *after[0]):
        del story["last_change"]
        del story["approved_reply"]  # It is sent again only once an editor has confirmed it again.
    assert after == before


def test_the_history_names_each_editor_and_follows_a_merge(inbox, cli):
    garlic, zebras = stored(inbox, GARLIC, ZEBRAS)
    editing.edit(Inbox(inbox.archive, "Ana"), zebras, note="Rang them", add_tags=["zoo"])
    merging.merge(Inbox(inbox.archive, "Bo"), [garlic, zebras])
    shown = [(e["editor"], e["description"], e["can_undo"]) for e in history.entries(inbox, garlic)]
    assert shown == [
        ("Bo", f"merged story {zebras} into it", True),
        ("Ana", 'set its note to "Rang them", tagged it "zoo"', False),
    ]
    assert story_of(inbox, GARLIC)["tags"] == ["zoo"]
    assert "Undone: merged story" in cli("inbox", "undo", inbox.archive.path, garlic).out
    assert [entry["can_undo"] for entry in history.entries(inbox, zebras)] == [True]
    assert "the command line undid" in cli("inbox", "history", inbox.archive.path, garlic).out
    erasing.forget(inbox, _tips_of(inbox, zebras))
    assert b"Rang them" not in all_bytes(inbox.archive.path)


def _tips_of(inbox, story):
    with inbox.read() as connection:
        return [id for (id,) in connection.execute("SELECT id FROM tips WHERE story = ?", (story,))]


def test_an_undo_does_not_wipe_out_a_colleagues_later_change(inbox):
    (id,) = stored(inbox, GARLIC)
    editing.edit(inbox, id, name="Hers")
    answer(inbox, id, "wolves")
    editing.edit(inbox, id, name="His")
    answer(inbox, id, "garlic")
    for entry in history.entries(inbox, id)[2:]:
        with pytest.raises(ConflictError):
            undo(inbox, id, entry["id"])


def test_an_undo_stops_the_replies_that_have_not_gone_out(services, inbox):
    services.write(1, WOLVES)
    work(inbox)
    id = story_of(inbox, WOLVES)["id"]
    for act in (lambda: answer(inbox, id, "garlic"), lambda: messaging.send(inbox, id, text="No")):
        act()
        assert undo(inbox, id).cancelled == 1
    services.write(2, WOLVES)
    work(inbox)
    assert not services.sent
    messaging.send(inbox, id, text="No")
    work(inbox)
    with pytest.raises(InputError, match="have been sent"):
        undo(inbox, id)


def test_a_confirmed_story_is_a_match_in_search_and_a_rejected_one_is_not(inbox):
    (id,) = stored(inbox, BRIDGE)

    def searched():
        result = inbox.archive.search(f"Forwarded: {BRIDGE}!")
        return result.status, "bridge" in [match.fact_check.id for match in result.matches]

    assert searched() == ("possible", True)
    answer(inbox, id, "bridge")
    assert searched() == ("match", True)
    editing.reject(inbox, id, "bridge")
    assert searched() == ("none", False)


def test_a_tip_that_is_split_off_is_no_longer_taught(inbox):
    merging.merge(inbox, ids := stored(inbox, GARLIC, ZEBRAS))
    answer(inbox, ids[0], "garlic")
    editing.split(inbox, ids[0], _tips_of(inbox, ids[0])[1:])
    assert state(inbox)[1] == [(GARLIC, "garlic", True)]
    assert story_of(inbox, ZEBRAS)["status"] == "unanswered"


@pytest.mark.parametrize(
    "text",
    ["All schools in Holt are closed tomorrow", "The helpline is +44 7911 123456", "Is this true?"],
)
def test_words_that_are_not_the_whole_claim_teach_nothing(inbox, text):
    tips.store(inbox, [tips.Tip(text=text)])
    answer(inbox, page(inbox)["stories"][0]["id"], "garlic")
    assert not inbox.archive.feedback()


def test_an_undo_leaves_a_users_own_feedback(inbox):
    inbox.archive.give_feedback(BRIDGE, "bridge", same=True)
    answer(inbox, id := stored(inbox, BRIDGE)[0], "bridge")
    undo(inbox, id)
    assert len(inbox.archive.feedback()) == 1


def test_a_lesson_survives_a_kill_and_its_text_expires_with_the_tip(inbox, monkeypatch, later):
    (id,) = stored(inbox, BRIDGE)
    later(170 * DAY)
    with monkeypatch.context() as killed:
        killed.setattr(lessons, "teach", lambda inbox: None)
        answer(inbox, id, "bridge")
    assert state(inbox)[1] == [(BRIDGE, "bridge", True)]
    later(11 * DAY)
    assert state(inbox)[1] == [("", "bridge", True)]


def test_a_story_that_gains_a_candidate_is_now_answerable(inbox):
    text = "The Kelby ferry company is going to raise its fares by 40 percent"
    (id,) = stored(inbox, text)
    editing.edit(inbox, id, mark="checking")
    claim = "The Kelby ferry company will raise its fares by 25 percent."
    inbox.archive.add([FactCheck(id="fares", claim=claim, rating="False")])
    catch_up(inbox)
    (story,) = page(inbox, show="answerable")["stories"]
    assert (story["status"], story["fact_check_id"]) == ("checking", "fares")
    editing.edit(inbox, id, seen=True)
    inbox.archive.edit("fares", title="Fares")
    catch_up(inbox)
    assert not found(inbox, show="answerable")


def test_a_new_candidate_is_shown_before_an_old_one_until_it_is_rejected(inbox):
    (id,) = stored(inbox, BRIDGE)
    claim = "Taxpayers paid 800 million dollars for the new bridge in Port Avalon."
    inbox.archive.add([FactCheck(id="later", claim=claim, rating="False")])
    catch_up(inbox)
    assert page(inbox, show="answerable")["stories"][0]["fact_check_id"] == "later"
    editing.reject(inbox, id, "later")
    catch_up(inbox)
    assert story_of(inbox, BRIDGE)["fact_check_id"] == "bridge"


def test_the_running_sums_equal_a_count_from_scratch(inbox):
    def sums():
        with inbox.read() as connection:
            votes = "SELECT story, fact_check, matches, round(total, 6), highest FROM votes"
            sizes = "SELECT id, tip_count, status, fact_check FROM stories"
            return [connection.execute(select).fetchall() for select in (votes, sizes)]

    rng = random.Random(0)
    texts = [GARLIC, "Garlic cures malaria within three days", BRIDGE, f"Wow. {BRIDGE}", ZEBRAS]
    for _ in range(25):
        tips.store(
            inbox, [tips.Tip(text=t, mark=str(rng.random())) for t in rng.choices(texts, k=3)]
        )
        if rng.random() < 0.5:
            catch_up(inbox)
        ids = [story["id"] for story in page(inbox)["stories"]]
        if rng.random() < 0.2 and len(ids) > 1:
            merging.merge(inbox, rng.sample(ids, 2))
        kept = sums()
        with inbox.write() as connection:
            stories.restate(connection, ids)
        assert sums() == kept


def test_a_forward_takes_as_many_steps_in_a_large_story_as_in_a_small_one(inbox):
    def steps():
        counted = []
        with inbox.write() as connection:
            connection.set_progress_handler(lambda: counted.append(1), 1)
            with tips.writing(connection) as writer:
                writer.store_from_bot(tips.Tip(text=BRIDGE, mark=str(random.random())))
        return len(counted)

    costs = []
    for size in (200, 3000):
        stored(inbox, BRIDGE)
        tips.store(inbox, [tips.Tip(text=BRIDGE, mark=f"{size} {n}") for n in range(size)])
        costs.append(steps())
    assert costs[1] <= 1.1 * costs[0]


@pytest.mark.parametrize("first", ["confirm another", "reject", "edit"])
def test_a_decision_that_a_colleague_made_meanwhile_is_not_overruled_unseen(inbox, first):
    (id,) = stored(inbox, BRIDGE)
    client, path = client_of(inbox), f"inbox/stories/{id}"
    seen = {"last_change": story_of(inbox, BRIDGE)["last_change"]}
    editing.edit(inbox, id, note="A note is in nobody's way")
    assert client.patch(path, json={"mark": "open"} | seen).status_code == 204
    ACTIONS[first](Inbox(inbox.archive, "Ana"), id, None)
    before, body = state(inbox), {"fact_check_id": "bridge"} | seen
    replies = [
        client.post(f"{path}/answer", json=body),
        client.post(f"{path}/answer", json=body | {"same": False}),
        client.patch(path, json={"mark": "checking"} | seen),
    ]
    assert all(reply.status_code == 409 and "Ana" in reply.text for reply in replies)
    assert state(inbox) == before


@pytest.mark.parametrize("action", ["reject", "confirm"])
@pytest.mark.parametrize("percent", [25, 40], ids=["possible", "match"])
def test_an_undo_puts_a_story_back_among_the_answerable(inbox, action, percent):
    (id,) = stored(inbox, "The Kelby ferry company is going to raise its fares by 40 percent")
    claim = f"The Kelby ferry company will raise its fares by {percent} percent."
    inbox.archive.add([FactCheck(id="fares", claim=claim, rating="False")])
    catch_up(inbox)
    (editing.reject if action == "reject" else answer)(inbox, id, "fares")
    assert not found(inbox, show="answerable")
    undo(inbox, id)
    catch_up(inbox)
    assert found(inbox, show="answerable")


def test_a_merged_story_says_where_it_went(inbox, cli):
    merging.merge(inbox, ids := stored(inbox, GARLIC, ZEBRAS))
    assert f"merged into story {ids[0]}" in cli("inbox", "show", inbox.archive.path, ids[1]).err
