"""What a working desk adds to an archive: media, sources, tips, decisions and owed replies."""

import base64
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from dejacheck import FactCheck
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.matching import catch_up
from tests import drawn
from tests.desk.desk import receive, send
from tests.desk.services import Services
from tests.site import local_site

FERRY = "The Kelby ferry company is going to stop all night crossings"
GARLIC = "Raw garlic cures malaria in three days"
WOLVES = "Wolves were secretly released near the schools of Darrow County"
TIPS = f"""\
id,text,time,channel,phone
f1,{FERRY},2024-03-01 11:00,web,+1 202 555 0188
f2,La compañía de ferris de Kelby va a suspender todas las travesías nocturnas,2024-03-03,sms,
z1,Zebras escaped from Tarn zoo. Ring 415.555.0133,2024-03-03 12:00,web,whatsapp:+12025550177
z2,Giraffes were seen on the Tarn bypass,2024-03-03 12:30,web,b@example.org
c1,"No, one child died in the Holt flood",2024-03-04 09:00,web,
c2,No one child died in the Holt flood,2024-03-04 09:05,web,
m1,The moon will turn green on the night of the spring equinox,2024-03-04 10:00,web,
p1,Ballots marked in pencil will not be counted in Westvale,2024-03-04 11:00,web,
12025550166@c.us,Owls are drones. Call Tel2025550155,2024-03-05 08:00,+1 202 555 0166,
y1,The harbour will be drained in spring,0001-01-01T00:00:00+01:00,web,
x1,Please erase what I said about the mill,2024-03-05 09:00,web,+1 202 555 0144
"""
UNDATED = "text\nThe Holt library closes in May\nThe Garrow pool has no water\n"


def run(*arguments):
    command = [sys.executable, "-m", "dejacheck", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def story_with(inbox, words):
    with inbox.read() as connection:
        select = "SELECT story FROM tips WHERE text LIKE ? ORDER BY number"
        return connection.execute(select, (f"%{words}%",)).fetchone()[0]


def add_desk(archive, client):
    with tempfile.TemporaryDirectory() as scratch, local_site() as web:
        _add_records(archive, Path(scratch))
        _add_tips(archive, client, Path(scratch))
        services = Services(web)
        with mock.patch.dict(os.environ, services.environment):
            _add_bots_tips(Inbox(archive), services, web)


def _add_records(archive, scratch):
    drawn.scene(1).save(scratch / "dam.jpg")
    dam = FactCheck(id="dam", claim="The dam at Keld has burst.", media=[scratch / "dam.jpg"])
    ferry = FactCheck(id="ferry", claim=f"{FERRY}.", rating="False", publisher="Example Checks")
    archive.add([dam, ferry])
    run("sources", "add", archive.path, "https://example.org/feed", "--only", "/fact-check/")
    run("sources", "add", archive.path, "https://example.org/all.json", "--sync")


def _add_tips(archive, client, scratch):
    inbox, path = Inbox(archive), archive.path
    for name, text in {"tips.csv": TIPS, "undated.csv": UNDATED}.items():
        (scratch / name).write_text(text, encoding="utf-8")
        run("inbox", "add", path, scratch / name)
    photo = base64.b64encode(drawn.saved(drawn.scene(1), "JPEG")).decode()
    client.post("/api/v1/inbox/tips", json={"tips": [{"id": "photo", "media": photo}]})
    catch_up(inbox)
    zoo = story_with(inbox, "Zebras")
    run("inbox", "merge", path, zoo, story_with(inbox, "Giraffes"))
    run("inbox", "edit", path, zoo, "--name", "Zoo", "--note", "Rang them", "--mark", "checking")
    run("inbox", "edit", path, story_with(inbox, "green"), "--mark", "dismissed")
    run("inbox", "answer", path, story_with(inbox, "pencil"), "pencil", "--reject")
    run("inbox", "forget", path, "x1")
    run("inbox", "settings", path, "--keep-days", 0)
    archive.give_feedback("Ring 202-555-0133: garlic ends malaria", "garlic", same=True)
    archive.give_feedback("No, one child died in the Holt flood", "shark", same=True)


def _add_bots_tips(inbox, services, web):
    """Chat 1 has its reply, 2 is owed one, 3 has a match, and 4 and 5 sent unreadable files."""
    services.write(1, FERRY)
    receive(inbox)
    run("inbox", "answer", inbox.archive.path, story_with(inbox, "Kelby"), "ferry")
    send(inbox)
    services.write(2, FERRY)
    services.write(3, WOLVES)
    for chat in (4, 5):
        services.send_photo(web, chat, b"%PDF-1.7")
    receive(inbox)


def desk_contents(archive):
    with Inbox(archive).read() as connection:
        tips = connection.execute(
            "SELECT id, story, time, channel, address, text FROM tips ORDER BY number"
        ).fetchall()
        stories = connection.execute(
            "SELECT id, status, fact_check, name, note, confirmed FROM stories"
        ).fetchall()
        replies = connection.execute(
            "SELECT address, fact_check, state FROM replies JOIN tips ON number = tip"
        ).fetchall()
    sources = json.loads(run("sources", "list", archive.path, "--json"))
    return {"tips": tips, "stories": stories, "replies": replies, "sources": sources}
