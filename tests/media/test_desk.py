import base64
import json
import sqlite3

import pytest

from dejacheck import FactCheck
from dejacheck.desk.inbox import listing
from dejacheck.desk.inbox.database import Inbox
from dejacheck.ingest.feeds import polite
from tests import drawn
from tests.desk.desk import receive, whatsapp
from tests.desk.services import Services
from tests.drawn import saved, scene


def stories(cli, archive):
    found = json.loads(cli("inbox", "list", archive.path, "--json").out)["stories"]
    return {"".join(sorted(story["tips"])): story["fact_check_id"] for story in found}


def test_stories_group_by_picture_and_are_answered_later(own_gallery, cli, write):
    pictures = [scene(6), drawn.EDITS["cropped"](scene(6)), scene(7), scene(1)]
    for number, picture in enumerate(pictures):
        write(f"{number}.jpg", saved(picture, "JPEG"))
    sheet = write(
        "tips.csv",
        "id,text,media\na,,0.jpg\nb,Is this true?,1.jpg\nc,,2.jpg\nd,,3.jpg\n"
        "e,The dam at Keld burst this morning,0.jpg\nf,Soldiers are burning farms in Ostia,0.jpg\n"
        "g,Is this true?,\n",
    )
    for _ in range(2):
        cli("inbox", "add", own_gallery.path, sheet)
        assert stories(cli, own_gallery) == dict.fromkeys(["abe", "c", "f", "g"]) | {"d": "shark"}
    own_gallery.add([FactCheck(id="late", claim="A comet fell.", media=[sheet.with_name("2.jpg")])])
    assert stories(cli, own_gallery)["c"] == "late"
    cli("inbox", "forget", own_gallery.path, *"abcdef")
    with sqlite3.connect(own_gallery.path / "inbox.sqlite") as connection:
        assert connection.execute("SELECT count(*) FROM media").fetchone() == (0,)


def test_the_bots_fetch_a_tips_picture(own_gallery, web, monkeypatch):
    inbox, photo, services = Inbox(own_gallery), saved(scene(1), "JPEG"), Services(web)
    for name, value in services.environment.items():
        monkeypatch.setenv(name, value)
    services.send_photo(web, 7, photo)
    receive(inbox)
    assert [s["fact_check_id"] for s in listing.stories(inbox, listing.View())] == ["shark"]
    whatsapp(inbox, services.picture_from_whatsapp("4915", photo, "Real?"))
    found = listing.stories(inbox, listing.View())
    assert [(s["fact_check_id"], s["count"]) for s in found] == [("shark", 2)]


@pytest.mark.parametrize("is_asked", [True, False])
def test_refresh_fetches_an_appearance_if_asked(bm25, cli, web, monkeypatch, is_asked):
    monkeypatch.setattr(polite, "DELAY_SECONDS", 0)
    elsewhere = web.url.replace("127.0.0.1", "localhost")
    seen = [{"@type": "ImageObject", "contentUrl": f"{web.url}/1"}, f"{elsewhere}/2.png"]
    review = {"@type": "ClaimReview", "claimReviewed": "A comet fell."}
    review["itemReviewed"] = {"appearance": seen}
    web.pages |= {"/a.json": json.dumps(review), "/1": saved(scene(1)), "/2.png": saved(scene(2))}
    cli("sources", "add", bm25.path, f"{web.url}/a.json", *["--pictures"] * is_asked)
    cli("refresh", bm25.path)
    (record,) = (each for each in bm25 if "comet" in each.claim)
    assert [media.name for media in record.media if media.frames] == [f"{web.url}/1"] * is_asked


def test_the_api_takes_and_shows_media(own_gallery, serve, files):
    photo = base64.b64encode(saved(scene(6), "JPEG")).decode()
    with serve(own_gallery.path) as client:
        record = {"id": "dam", "claim": "A dam burst.", "media": [{"name": "a.jpg", "data": photo}]}
        (held,) = client.post("/api/v1/fact-checks", json=record).json()["media"]
        client.patch("/api/v1/fact-checks/dam", json={"media": [{"name": "a.jpg"}], "rating": "No"})
        match = client.post("/api/v1/search", json={"media": photo}).json()["matches"][0]
        assert match["evidence"]["pictures"][0]["thumbnail"] == held["thumbnail"] != ""
        path = {"name": str(files / "shark.jpg")}
        assert client.patch("/api/v1/fact-checks/dam", json={"media": [path]}).is_client_error
        assert client.post("/api/v1/search", json={"media": "AAAA"}).is_client_error
        assert client.post("/api/v1/inbox/tips", json={"tips": [{"media": photo}]}).json()["added"]
