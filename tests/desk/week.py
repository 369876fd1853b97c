"""A week at a tip line: its public, the two services and two editors, around a real server.

The script keeps its own books, from what it sent and from what the services were given.
"""

import datetime as dt
import random
import shutil
import sqlite3
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from queue import Empty, SimpleQueue

import httpx

from dejacheck import FactCheck
from dejacheck.desk.inbox.changes import is_behind
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.team import users
from tests.desk.clocked import Clock, Server
from tests.desk.services import DAY, Services, deliver, status_of
from tests.invented import CLAIMS

CHECKED = {id: CLAIMS[id] for id in ("garlic", "wolves", "pencil", "moon", "vacina", "laptop")}
LATE = {
    "ferry": "The Kelby ferry company will stop all night crossings.",
    "owls": "The owls over Brindle are drones that spy on the farmers.",
    "rice": "The rice that is sold in Holt is made of plastic.",
}
NEVER = {
    "zebras": "Three zebras have escaped from the zoo at Tarn.",
    "scam": "Your parcel is held by customs until you pay the release fee.",
}
RUMOURS = CHECKED | LATE | NEVER
LANGUAGES = {"vacina": "pt", "laptop": "hi"}
VARIANTS = ("{}", "Forwarded: {}", "{} 😱", "*{}*")
EDITORS, PASSWORD = ("Ana", "Bo"), "a long password"
ANSWERS = {"answer", "picked"}
CORRECTION_DAY, KILL_DAYS = 4, (1, 5)
_LONGEST_WAIT = 600


@dataclass
class Person:
    """`to` is their address as the service sees it. A `silent` one ignores the template."""

    to: int | str
    is_silent: bool
    has_left: bool = False
    rumours: set = field(default_factory=set)


@dataclass(frozen=True)
class Written:
    """A message from the public. Only a tip has a `rumour`."""

    id: int | str
    person: Person
    time: int
    day: int
    rumour: str = ""


class Week:
    def __init__(self, archive, web, folder, tips, senders):
        self.archive, self._rng = archive, random.Random(0)
        self.clock = Clock(folder / "clock")
        self.first_day = dt.datetime.now(dt.UTC).date() - dt.timedelta(days=9)
        self.services = Services(web, self.clock)
        self.server = Server(archive.path, self.services.environment, self.clock)
        self.people = [Person(_address(n), is_silent=n % 9 == 4) for n in range(senders)]
        self._by_address = {person.to: person for person in self.people}
        self.written, self.failed, self.retried, self.leavers = [], [], [], {}
        self.owed_a_correction, self.kills, self.day = set(), 0, 0
        self._arrived = SimpleQueue()
        self.services.on_send = self._arrived.put
        self._client = httpx.Client(timeout=60)
        self._sizes = [len(range(day, tips, 7)) for day in range(7)]

    def play(self):
        self.archive.edit("garlic", rating="False")
        for name in EDITORS:
            users.add(self.archive.personal_data, name, PASSWORD)
        self._go_to(0)
        self.server.start()
        try:
            for self.day in range(7):
                self._go_to(self.day)
                self._play_a_day()
            self._edit(self._sign_in("Ana"))
            self._settle()
        except BaseException:
            self.server.stop()
            raise

    def _go_to(self, day):
        morning = dt.datetime.combine(self.first_day, dt.time(9), dt.UTC)
        self.clock.set(morning.timestamp() + day * DAY + day * 600)

    def _play_a_day(self):
        sessions = [self._sign_in(name) for name in EDITORS]
        if 2 <= self.day < 2 + len(LATE):
            id = list(LATE)[self.day - 2]
            record = FactCheck(
                id=id, claim=LATE[id], rating="False", url=f"https://example.org/{id}"
            )
            self.archive.add([record])
            self._settle()
        if self.day == CORRECTION_DAY:
            self._correct(sessions)
        if self.day == 3:
            self._leave()
        with ThreadPoolExecutor(2) as pool:
            editors = [pool.submit(self._edit, session) for session in sessions]
            for number in range(self._sizes[self.day]):
                self._send_a_tip()
                if self.day in KILL_DAYS and number == self._sizes[self.day] // 2:
                    self._kill()
            for editor in editors:
                editor.result()
        self._settle()

    # The public

    def _write(self, person, text, rumour=""):
        if isinstance(person.to, int):
            id, sent = self.services.write(person.to, text), int(self.clock())
        else:
            message = self.services.from_whatsapp(person.to.lstrip("+"), text)
            id, sent = message["id"], int(message["timestamp"])
            self._call_webhook(message)
        self.written.append(Written(id, person, sent, self.day, rumour))

    def _call_webhook(self, *messages, statuses=()):
        """Until it answers 200, as Meta does. Now and then Meta calls once more."""
        for _ in range(1 + (self._rng.random() < 0.15)):
            reply = self._patiently(
                lambda: deliver(self._client, *messages, statuses=statuses, url=self.server.url)
            )
            assert reply.status_code == 200

    def _patiently(self, request):
        end = time.monotonic() + _LONGEST_WAIT
        while time.monotonic() < end:
            with suppress(httpx.TransportError):
                return request()
            time.sleep(0.1)
        raise AssertionError("the server did not come back")

    def _send_a_tip(self):
        """Everyone writes in turn, and nobody sends a rumour twice. The first rumours are viral."""
        present = [p for p in self.people if not p.has_left and len(p.rumours) < len(RUMOURS)]
        new = [person for person in present if not person.rumours]
        to_come = sum(self._sizes) - sum(bool(each.rumour) for each in self.written)
        is_new = new and (self._rng.random() < 0.4 or len(new) >= to_come)
        person = new[0] if is_new else self._rng.choice(present)
        left = [id for id in RUMOURS if id not in person.rumours]
        (rumour,) = self._rng.choices(left, [3 if id in {"garlic", "ferry"} else 1 for id in left])
        if not person.rumours and self._rng.random() < 0.2:
            self._write(person, "Hello")
        person.rumours.add(rumour)
        self._write(person, self._rng.choice(VARIANTS).format(RUMOURS[rumour]), rumour)

    def _leave(self):
        """On each service, one person has their data deleted, and one says STOP.

        The first is not alone in any story, since a rumour whose story is erased starts a new one.
        """
        for text in ("delete my data", "STOP"):
            for kind in (int, str):
                present = [p for p in self.people if p.rumours and not p.has_left]
                senders = Counter(rumour for person in present for rumour in person.rumours)
                fitting = (
                    person
                    for person in present
                    if isinstance(person.to, kind)
                    and (text == "STOP" or all(senders[rumour] > 1 for rumour in person.rumours))
                )
                for person in islice(fitting, 1):
                    person.has_left, self.leavers[person.to] = True, text
                    self._write(person, text)
        self._settle()

    def _react(self, sent):
        """What the service and the person do with a message from the bot."""
        person, chance = self._by_address[sent.to], self._rng.random()
        if isinstance(sent.to, str):
            if sent.kind == "answer" and not (self.failed and self.retried and chance > 0.04):
                is_final = len(self.failed) < len(self.retried)
                self.services.messages.remove(sent)
                (self.failed if is_final else self.retried).append(sent)
                error = 131026 if is_final else 131016
                self._call_webhook(statuses=[status_of(sent, "failed", error)])
                return
            self._call_webhook(statuses=[status_of(sent, s) for s in ("delivered", "sent")])
        if person.has_left:
            return
        if all(message.kind != "picked" for message in self.services.messages):
            chance = 0
        if sent.kind == "template" and not person.is_silent:
            self._write(person, "Yes")
        elif sent.kind == "choices" and chance < 0.3:
            place = 0 if chance < 0.2 else len(sent.buttons) - 1
            if isinstance(sent.to, int):
                self.services.press(sent, place)
            else:
                self._call_webhook(self.services.choice_from_whatsapp(sent, place))
            self.written.append(
                Written(f"press {sent.remote}", person, int(self.clock()), self.day)
            )

    # The desk

    def request(self, session, method, path, **options):
        def once():
            link = f"{self.server.url}/api/v1/{path}"
            return self._client.request(method, link, headers=session, **options)

        reply = self._patiently(once)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def _sign_in(self, name):
        signed = self.request({}, "POST", "sessions", json={"name": name, "password": PASSWORD})
        return {"Authorization": f"Bearer {signed['token']}"}

    def report(self, **period):
        return self.request(self._sign_in("Bo"), "GET", "report", params=period)

    def _edit(self, session):
        """Both editors go through the same stories, at the same time."""
        page = self.request(session, "GET", "inbox/stories", params={"limit": 50})
        for story in page["stories"]:
            path, seen = f"inbox/stories/{story['id']}", {"up_to": page["last_tip"]}
            id = story["fact_check_id"]
            if id in RUMOURS and RUMOURS[id].rstrip(".।") in story["text"]:
                if story["awaiting"]["senders"]:
                    self.request(
                        session, "POST", f"{path}/answer", json={"fact_check_id": id} | seen
                    )
            elif "customs" in story["text"]:
                self.request(session, "POST", f"{path}/send", json={"saved": "scam"} | seen)
                self.request(session, "PATCH", path, json={"name": "Parcels", "add_tags": ["scam"]})

    def _correct(self, sessions):
        garlic = {each.id for each in self.written if each.rumour == "garlic"}
        told = [m for m in self.services.messages if m.kind in ANSWERS and m.quotes in garlic]
        self.owed_a_correction = {m.to for m in told} - set(self.leavers)
        self.request(sessions[0], "PATCH", "fact-checks/garlic", json={"rating": "Misleading"})
        while not self.request(sessions[0], "GET", "inbox/corrections")["corrections"]:
            time.sleep(0.1)
        body = {"fact_check_id": "garlic"}
        with ThreadPoolExecutor(2) as pool:
            list(
                pool.map(
                    lambda s: self.request(s, "POST", "inbox/corrections", json=body), sessions
                )
            )
        self._settle()

    # The server

    def _ask_inbox(self, select, name="inbox.sqlite"):
        with closing(sqlite3.connect(self.archive.path / name, timeout=0.5)) as connection:
            return connection.execute(select).fetchall()

    def _kill(self):
        """At any moment, but while a reply is being handed over and no status will tell its fate.

        Such a reply may or may not have arrived. test_delivery.py shows what becomes of it.
        """

        def is_time():
            """A copy shows the inbox as the next server will find it, with a commit under way."""
            with tempfile.TemporaryDirectory() as copy:
                for path in self.archive.path.glob("inbox.sqlite*"):
                    if not path.name.endswith("-shm"):
                        shutil.copy(path, copy)
                with closing(sqlite3.connect(f"{copy}/inbox.sqlite")) as connection:
                    select = "SELECT token FROM replies WHERE state = 'sending'"
                    sending = connection.execute(select).fetchall()
            return {(message.token,) for message in self.services.messages}.issuperset(sending)

        self.server.kill_when(is_time)
        self.kills += 1
        self.server.start()

    def _settle(self):
        """Until the server has nothing to do, and everyone has reacted to all that it sent."""
        work = """SELECT (SELECT count(*) FROM tips WHERE waits)
            + (SELECT count(*) FROM wordings WHERE due)
            + (SELECT count(*) FROM replies WHERE state IN ('queued', 'sending'))"""
        end, quiet = time.monotonic() + _LONGEST_WAIT, 0
        while quiet < 4:
            assert time.monotonic() < end, self.server.log.read_text()
            with suppress(Empty):
                while True:
                    self._react(self._arrived.get(timeout=0.1))
                    quiet = 0
            is_busy = True
            with suppress(sqlite3.OperationalError):
                queued = self._ask_inbox("SELECT count(*) FROM arrivals", ".inbox-arrivals.sqlite")
                is_busy = (
                    self.services.updates or queued != [(0,)] or self._ask_inbox(work) != [(0,)]
                )
            quiet = 0 if is_busy or is_behind(Inbox(self.archive)) else quiet + 1


def _address(number):
    """Half are on Telegram. A fifth of the others have a username, and no number."""
    if number % 2:
        return 1000 + number
    return f"GB.1349120865{number:06}" if number % 10 == 0 else f"+447911{number:06}"
