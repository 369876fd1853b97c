"""The inbox: `python -m benchmarks.inbox later|merges|scale|kills`."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import combinations, product
from unittest import mock

import numpy as np
from fastapi.testclient import TestClient

from benchmarks import archives, datasets
from benchmarks.archives import markdown
from benchmarks.processes import timed
from dejacheck import Archive
from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk.inbox import likeness, listing, matching, tips
from dejacheck.desk.inbox.database import Inbox, preferences
from dejacheck.ingest.feeds import sources
from dejacheck.server.app import create_app
from dejacheck.server.settings import Settings
from tests import invented
from tests.desk.desk import work
from tests.desk.services import Services
from tests.ingest.test_refresh import review, rss
from tests.site import local_site


def _folder(name):
    shutil.rmtree(folder := datasets.work_folder() / f"inbox-{name}", ignore_errors=True)
    return folder


def _waiting_desk(name):
    """2A without the answers to its test tweets, which are in the inbox."""
    split, archive = datasets.split("2a", "test"), archives.whole("2a", "default")
    archive = archive.backup(_folder(name))
    answers = [archive.get(id) for id in sorted(set().union(*split.qrels.values()))]
    archive.remove(*(record.id for record in answers))
    tips.store(inbox := Inbox(archive), [tips.Tip(text=p.text, name=p.id) for p in split.posts])
    matching.catch_up(inbox)
    return inbox, split.qrels, answers


def later():
    """The answers come ten at a time, so that the search goes from them to the tips."""
    inbox, qrels, answers = _waiting_desk("later")
    for start in range(0, len(answers), 10):
        inbox.archive.add(answers[start : start + 10], replace=True)
        matching.catch_up(inbox)
    found = [
        (story["status"], story["fact_check_id"] in qrels[tip], story["answerable"])
        for story in listing.stories(inbox, listing.View())
        for tip in story["tips"]
    ]
    answered = [is_right for status, is_right, _ in found if status == "answered"]
    shown = [is_answerable for _, is_right, is_answerable in found if is_right]
    row = [len(found), len(shown) / len(found), np.mean(shown), len(answered), np.mean(answered)]
    header = ["Tips", "With the right fact-check", "Of those, now answerable"]
    return markdown([*header, "Answered", "Of those, right"], [row])


def merges(part="test"):
    """Two stories are of one rumour if a tip of each has the same fact-check. The archive is empty.

    `dev` also takes the train posts, and tries other settings too.
    """
    is_dev, rows = part == "dev", []
    chosen = [(likeness.MERGE_COSINE, likeness.MERGE_PROBABILITY)]
    for label, name in {"11 languages": "multilingual", "2B": "2b"}.items():
        splits = [datasets.split(name, each) for each in (["dev", "train"] if is_dev else [part])]
        qrels = {post: ids for split in splits for post, ids in split.qrels.items()}
        posts = [post for split in splits for post in split.posts]
        inbox = Inbox(Archive.create(_folder("merges")))
        tips.store(inbox, [tips.Tip(text=p.text, name=p.id, mark=p.id) for p in posts])
        matching.catch_up(inbox)
        answers = {
            story["id"]: set().union(*(qrels.get(tip, ()) for tip in story["tips"]))
            for story in listing.stories(inbox, listing.View())
            if not story["no_claim"]
        }
        true = {(a, b) for a, b in combinations(sorted(answers), 2) if answers[a] & answers[b]}
        for cosine, floor in product((0.55, 0.6, 0.65), (0, 0.05, 0.2)) if is_dev else chosen:
            with mock.patch.multiple(likeness, MERGE_COSINE=cosine, MERGE_PROBABILITY=floor):
                found = likeness.likely_merges(inbox, list(answers))
            offered = {(min(a, b), max(a, b)) for a, others in found.items() for b in others}
            right = len(offered & true)
            shares = [right / max(1, len(offered)), right / max(1, len(true))]
            rows.append(
                [label, f"{cosine}, {floor}", len(answers), len(true), len(offered), *shares]
            )
    header = ["Set", "Setting", "Stories", "Pairs of one rumour", "Offered", "Precision", "Recall"]
    return markdown(header, rows)


def _pad(inbox, size):
    """With one-tip stories of real texts. Their vectors are synthetic, and near to nothing."""
    rng, texts = np.random.default_rng(size), [r.title for r in datasets.fact_checks("tweets")]
    with inbox.write() as connection:
        (first,) = connection.execute("SELECT max(id) + 1 FROM stories").fetchone()
        (have,) = connection.execute("SELECT count(*) FROM tips").fetchone()
        now = int(time.time())
        for n in range(first, first + size - have):
            vector = rng.integers(-127, 128, 384, np.int8).tobytes()
            connection.execute("INSERT INTO wordings VALUES (?, ?, 0, '')", (n, n))
            connection.execute("INSERT INTO vectors VALUES (?, 0, ?)", (n, vector))
            connection.execute(
                "INSERT INTO stories (id, leader, tip_count) VALUES (?, ?, 1)", (n, n)
            )
            connection.execute(
                "INSERT INTO tips VALUES "
                "(NULL, ?1, ?1, ?1, ?1, ?2, ?3, 'web', 'en', '', '', 0, ?4, '', 0, NULL, '')",
                (n, now - n % (30 * DAY), now, texts[n % len(texts)]),
            )


def scale():
    inbox, _, answers = _waiting_desk("scale")
    client, rows = TestClient(create_app(inbox.archive, Settings()), "http://127.0.0.1"), []
    for turn, size in enumerate((100_000, 1_000_000)):
        _pad(inbox, size)
        inbox.archive.add(answers[10 * turn : 10 * turn + 10], replace=True)
        start = time.perf_counter()
        matching.catch_up(inbox)
        middle = time.perf_counter()
        page = client.get("/api/v1/inbox/stories", params={"show": "unanswered"}).json()
        listed = time.perf_counter()
        ids = [story["id"] for story in page["stories"]]
        client.get("/api/v1/inbox/likely-merges", params={"story": ids}).raise_for_status()
        times = [middle - start, listed - middle, time.perf_counter() - listed]
        rows.append([size, *times, page["totals"]["answerable"]])
    header = ["Tips", "10 fact-checks, s", "The page's request, s", "Its likely merges, s"]
    return markdown([*header, "Answerable"], rows)


def kills(count=200):
    """Each command is killed at a random moment of the time that it takes."""
    archive, rng = Archive.create(_folder("kills")), random.Random(0)
    archive.add(invented.fact_checks())
    preferences(Inbox(archive), approve_replies=False)
    acknowledged, killed, chats = set(), Counter(), iter(range(10**6))
    with local_site() as web:
        services = Services(web)
        sources.add(archive, f"{web.url}/feed")

        def started(kind, turn):
            arguments = {
                "refresh": ["refresh"],
                "serve": ["serve", "--port", "0", "--refresh-minutes", "0"],
            }
            ids = [f"{turn}-{n}" for n in range(20)]
            if kind == "add":
                rows = (f"{id}\tShop {id} sells cheese\n" for id in ids)
                (path := archive.path.with_name("kills.tsv")).write_text("".join(rows))
            elif kind == "refresh":
                web.pages |= {
                    "/feed": rss(f"{web.url}/{turn}"),
                    f"/{turn}": review(f"Owl {turn} is ill"),
                }
            else:
                for _ in range(40):
                    services.write(next(chats), invented.CLAIMS["garlic"])
            words = (
                [*arguments[kind], archive.path]
                if kind in arguments
                else ["inbox", "add", archive.path, path]
            )
            command, environment = (
                [sys.executable, "-m", "dejacheck", *words],
                os.environ | services.environment,
            )
            return ids, subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )

        longest = {
            kind: timed(started(kind, "first")[1].communicate) for kind in ("add", "refresh")
        }
        for turn in range(10**6):
            if killed.total() >= count:
                break
            kind, sent = ("add", "refresh", "serve")[turn % 3], len(services.messages)
            ids, process = started(kind, turn)
            while kind == "serve" and len(services.messages) == sent:
                time.sleep(0.005)
            time.sleep(rng.uniform(0.3, longest[kind]) if kind in longest else rng.uniform(0, 0.1))
            process.kill()
            if b"added" in process.communicate()[0] and kind == "add":
                acknowledged.update(ids)
            killed[kind] += process.returncode == -signal.SIGKILL
        confirmed = next(chats) - len(services.updates)
        with mock.patch.dict(os.environ, services.environment):
            work(Inbox(archive))  # What the last server left in its queue.
    with Inbox(archive).read() as connection:
        stored = {id for (id,) in connection.execute("SELECT id FROM tips")}
        senders = {
            int(a) for (a,) in connection.execute("SELECT address FROM tips WHERE address != ''")
        }
        states = dict(connection.execute("SELECT state, count(*) FROM replies GROUP BY state"))
    replies = Counter((message.to, message.kind) for message in services.messages)
    return json.dumps(
        {
            "kills": killed,
            "acknowledged tips": len(acknowledged) + confirmed,
            "lost": len(acknowledged - stored) + len(set(range(confirmed)) - senders),
            "replies that arrived": len(replies),
            "doubled": sum(times > 1 for times in replies.values()),
            "states": states,
            "faults": archive.check(),
        }
    )


if __name__ == "__main__":
    runs = {"later": later, "merges": merges, "scale": scale, "kills": kills}
    print(runs[sys.argv[1]](*sys.argv[2:]))
