"""How long senders and editors wait: `python -m benchmarks.tip_line`.

A real server has 2A's fact-checks, and its bots talk to the tests' stand-ins.
"""

import base64
import os
import re
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import httpx
import numpy as np

from benchmarks import archives, datasets, processes
from benchmarks.archives import markdown
from dejacheck.desk.inbox import matching, tips
from dejacheck.desk.inbox.database import Inbox
from tests import drawn
from tests.desk.services import Services, deliver
from tests.site import local_site

FILES, IMPORTED, SAMPLES = 16, 200, 20


class Line:
    def __init__(self, folder, services, url):
        self.folder, self.services, self.url = folder, services, url
        self.client = httpx.Client(base_url=f"{url}/api/v1", timeout=600)
        self.posts = iter([post.text for post in datasets.split("2a", "train").posts])
        self._senders = (f"4479{number:08}" for number in count())

    def webhook(self, *messages):
        return processes.timed(lambda: deliver(self.client, *messages, url=self.url))

    def _until_sent(self, sender, kinds, start):
        while not set(self.services.kinds(f"+{sender}")) & kinds:
            time.sleep(0.005)
        return time.perf_counter() - start

    def new_tip(self):
        """From the webhook's call to the bot's first word on the tip, which is not its greeting."""
        sender, start = next(self._senders), time.perf_counter()
        self.webhook(self.services.from_whatsapp(sender, next(self.posts)))
        return self._until_sent(sender, {"received", "choices", "ask"}, start)

    def confirmed(self):
        """From an editor's click to the reply, for a tip that came just before."""
        sender, text = next(self._senders), f"Shop {time.time_ns()} sells green cheese"
        self.webhook(self.services.from_whatsapp(sender, text))
        self._until_sent(sender, {"received", "choices"}, 0)
        (story,) = self.client.get("inbox/stories", params={"words": text}).json()["stories"]
        (record,) = self.client.get("fact-checks", params={"limit": 1}).json()["fact_checks"]
        body, start = {"fact_check_id": record["id"], "text": "False."}, time.perf_counter()
        self.client.post(f"inbox/stories/{story['id']}/answer", json=body).raise_for_status()
        return self._until_sent(sender, {"answer"}, start)

    def search(self):
        body = {"text": next(self.posts)}
        return processes.timed(lambda: self.client.post("search", json=body).raise_for_status())

    def backlog(self):
        return self.client.get("inbox/stories", params={"limit": 1}).json()["waiting"]

    def sheet(self):
        rows = ({"text": next(self.posts)} for _ in range(IMPORTED))
        return processes.write_lines(self.folder.with_name(f"{time.time_ns()}.jsonl"), rows)


def row(name, seconds):
    return [name, len(seconds), float(np.median(seconds)), max(seconds)]


def during_an_import(line, name):
    while not line.backlog():
        time.sleep(0.05)
    found = []
    while line.backlog() > 10:
        found.append((line.new_tip(), line.confirmed()))
    new, confirmed = zip(*found, strict=True)
    return [row(f"A new tip, {name}", new), row(f"A confirmed reply, {name}", confirmed)]


def voice_notes(folder):
    """Each is about half a minute of speech."""
    say, texts = drawn.voice(), [post.text for post in datasets.split("2a", "test").posts]
    for number in range(FILES):
        samples = say(" ".join(texts[2 * number : 2 * number + 2]))
        yield Path(drawn.recording(folder / f"{number}.ogg", samples=samples)).read_bytes()


def behind_files(line, notes, pool):
    messages = [
        line.services.picture_from_whatsapp(f"4478{n:08}", data) for n, data in enumerate(notes)
    ]
    rows = [
        row(
            f"The webhook, with {FILES} voice notes, and redeliveries",
            [line.webhook(*messages) for _ in range(SAMPLES)],
        )
    ]
    bodies = [{"media": base64.b64encode(data).decode()} for data in notes[:8]]
    searches = [pool.submit(line.client.post, "search", json=body) for body in bodies]
    found = []
    while not all(search.done() for search in searches):
        hook = line.webhook(line.services.from_whatsapp("447700000000", "/start"))
        found.append((hook, line.search(), line.new_tip()))
    names = ("The webhook", "A search", "A new tip")
    behind = zip(names, zip(*found, strict=True), strict=True)
    return rows + [
        row(f"{name}, behind those and 8 searches with one", times) for name, times in behind
    ]


def stopping(line, server, notes, pool):
    """With a client that has stalled in its upload, and searches with voice notes under way."""
    for data in notes[8:]:
        pool.submit(line.client.post, "search", json={"media": base64.b64encode(data).decode()})
    host = line.url.removeprefix("http://")
    with socket.create_connection(("127.0.0.1", int(host.rpartition(":")[2]))) as stalled:
        start = f"POST /api/v1/jobs/match?filename=a.csv HTTP/1.1\r\nHost: {host}\r\n"
        stalled.sendall(f"{start}Content-Length: 999\r\n\r\ntext".encode())
        time.sleep(1)
        server.terminate()
        return row("From SIGTERM to the exit", [processes.timed(server.wait)])


def forwards(archive):
    inbox, marks, rows = Inbox(archive), map(str, count()), []
    text = datasets.split("2a", "test").posts[0].text
    for size in (200, 20_000):
        tips.store(inbox, [tips.Tip(text=text, mark=next(marks)) for _ in range(size)])
        matching.catch_up(inbox)
        one = (tips.Tip(text=text, mark=mark) for mark in marks)
        times = [
            processes.timed(lambda one=one: tips.store(inbox, [next(one)])) for _ in range(100)
        ]
        rows.append(row(f"Storing a forward in a story of {size:,}", times))
    return rows


def main():
    with (
        tempfile.TemporaryDirectory() as scratch,
        local_site() as web,
        ThreadPoolExecutor(8) as pool,
    ):
        services, notes = Services(web), list(voice_notes(Path(scratch)))
        folder = archives.whole("2a").backup(Path(scratch) / "archive").path
        command = [*processes.COMMAND, "serve", folder, "--port", "0"]
        environment = os.environ | services.environment
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=environment
        ) as server:
            try:
                line = Line(folder, services, server.stderr.readline().split()[-1])
                rows = [row("A new tip", [line.new_tip() for _ in range(SAMPLES)])]
                rows.append(row("A confirmed reply", [line.confirmed() for _ in range(SAMPLES)]))
                body = line.sheet().read_bytes()
                line.client.post("jobs/tips", params={"filename": "a.jsonl"}, content=body)
                rows += during_an_import(line, f"while the server imports {IMPORTED}")
                adding = [*processes.COMMAND, "inbox", "add", folder, line.sheet()]
                while line.backlog():
                    time.sleep(0.1)
                with subprocess.Popen(adding, stdout=subprocess.DEVNULL):
                    rows += during_an_import(line, f"while `inbox add` imports {IMPORTED}")
                rows += behind_files(line, notes, pool)
                print(*re.findall(r"VmHWM.*", Path(f"/proc/{server.pid}/status").read_text()))
                rows.append(stopping(line, server, notes, pool))
            finally:
                server.kill()
        rows += forwards(archives.whole("2a").backup(Path(scratch) / "forwards"))
    print(processes.processor())
    print(markdown(["What", "Times", "Median, s", "Longest, s"], rows))


if __name__ == "__main__":
    main()
