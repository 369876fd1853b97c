import json
import shutil
import zipfile

import pytest

from dejacheck import Archive, Post, read_fact_checks, read_posts
from dejacheck.formats import media_files
from dejacheck.media.pdq import pdq
from tests import drawn
from tests.drawn import saved, scene
from tests.invented import CLAIMS


def holders(folder, seed):
    result = Archive(folder).search(Post(image=saved(scene(seed))))
    return [match.fact_check.id for match in result.matches if match.evidence.pictures]


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_add_takes_a_media_column_and_keeps_no_original(cli, write, tmp_path):
    for seed in (1, 2):
        write(f"in/photos/{seed}.png", saved(scene(seed)))
    write("in/bad.jpg", "no picture")
    table = write(
        "in/checks.csv",
        "id,claim,media\na,One claim,photos/1.png | photos\\2.png\nb,Another,gone.jpg|bad.jpg\n"
        f"c,A third,Facebook\nd,A fourth,{pdq(scene(4))}\ne,A fifth,\n",
    )
    ran = cli("add", folder := tmp_path / "new", table, "--system", "bm25")
    assert "kept without gone.jpg" in ran.err and "kept without bad.jpg" in ran.err
    assert [holders(folder, seed) for seed in (1, 2, 3, 4)] == [["a"], ["a"], [], ["d"]]
    assert Archive(folder).get("c").extra == {"media": "Facebook"}
    assert len(json.dumps(Archive(folder).get("a").to_dict())) < len(saved(scene(1))) / 10
    assert Archive(folder).add(read_fact_checks(table)).unchanged == 5
    shutil.rmtree(tmp_path / "in/photos")
    assert Archive(folder).add(read_fact_checks(table)).unchanged == 5
    cli("add", folder, write("less.csv", "id,claim,rating\na,One claim,False\n"))
    assert holders(folder, 1) == ["a"]


@pytest.mark.parametrize("ending", [".jsonl", ".csv", ".xlsx", ".jsonld"])
def test_fingerprints_survive_export_and_add(gallery, cli, tmp_path, ending):
    cli("export", gallery.path, "--out", out := tmp_path / f"all{ending}")
    cli("add", tmp_path / "new", out, "--system", "bm25")
    assert {r.id: r.media for r in Archive(tmp_path / "new")} == {r.id: r.media for r in gallery}
    assert holders(tmp_path / "new", 1) == ["shark"]


@pytest.mark.parametrize(
    "frame", [{"pdq": "12"}, {"pdq": "0" * 64, "kind": "photo", "vector": "AAAA"}, {"x": 1}, 7]
)
def test_a_forged_fingerprint_concerns_its_row(write, frame):
    lines = [{"claim": "One", "media": [{"frames": [frame]}]}, {"claim": "Two"}]
    path, problems = write("a.jsonl", "\n".join(map(json.dumps, lines))), []
    assert [r.claim for r in read_fact_checks(path, on_problem=problems.append)] == ["Two"]
    assert "not a fingerprint" in problems[0].reason


def test_a_download_cannot_name_a_file_on_this_machine(cli, web, files, tmp_path):
    web.pages["/a.csv"] = f"id,claim,media\na,One claim,{files / 'shark.jpg'}\n"
    ran = cli("add", tmp_path / "new", f"{web.url}/a.csv", "--system", "bm25")
    assert "is not here" in ran.err and not holders(tmp_path / "new", 1)


def test_a_bad_file_in_a_batch_concerns_its_row(gallery, say, cli, write, tmp_path):
    write("a.jpg", saved(scene(1), "JPEG")), write("b.opus", "no sound")
    drawn.recording(tmp_path / "c.opus", (), say(CLAIMS["garlic"]))
    posts = write("posts.csv", "id,text,media\na,,a.jpg\nb,,b.opus\nc,,c.opus\nd,Hello you,yes\n")
    cli("match", gallery.path, posts, "--out", tmp_path / "out.jsonl")
    a, b, c, d = rows(tmp_path / "out.jsonl")
    assert [row["matches"][0]["id"] for row in (a, c)] == ["shark", "garlic"]
    assert "unreadable" in b["error"] and not d["error"]


def test_a_chats_attachments_are_its_posts(write, tmp_path):
    secret = write("secret.jpg", saved(scene(2), "JPEG"))
    names = ("IMG-1.jpg", "../secret.jpg", secret)
    chat = "".join(
        f"13/06/2024, 10:0{n} - Ann: {name} (file attached)\n" for n, name in enumerate(names)
    )
    photo = write("chat/IMG-1.jpg", saved(scene(1), "JPEG"))
    with zipfile.ZipFile(tmp_path / "chat.zip", "w") as package:
        package.writestr("chat.txt", chat), package.write(photo, photo.name)
    for path, media in ((write("chat/a.txt", chat), photo), (package.filename, photo.read_bytes())):
        assert [post.media for post in read_posts(path, on_problem=lambda _: None)] == [media]


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr(media_files, "_LIBRARIES", ("no_such_library",))
    media_files.has_media_extra.cache_clear()
    yield
    media_files.has_media_extra.cache_clear()


def test_without_the_extra(gallery, files, cli, no_extra, tmp_path):
    ran = cli("search", gallery.path, "--media", files / "wolves.mp4")
    (line,) = ran.err.splitlines()
    assert ran.code and "pip install 'dejacheck[media]'" in line
    ran = cli("search", gallery.path, "--image", files / "pencil.png")
    assert "Checked before" in ran.out and "Pictures were not compared" in ran.err
    cli("export", gallery.path, "--out", tmp_path / "all.csv")
    cli("add", tmp_path / "new", tmp_path / "all.csv", "--system", "bm25")
    assert Archive(tmp_path / "new").get("shark").media == gallery.get("shark").media
