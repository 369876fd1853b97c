import json
import subprocess
import sys

from dejacheck import FactCheck, Post
from dejacheck.workflows.cluster import cluster, unchecked
from tests.invented import CLAIMS

SPEECH = (
    f"HOST: Welcome to the debate tonight, everyone.\nANA LEE: Thank you. {CLAIMS['pension']}\n"
)


def test_scan_flags_the_sentence_with_its_speaker_and_line(cli, own_archive, write, tmp_path):
    own_archive.add(
        [
            FactCheck(
                id="x", claim=CLAIMS["pension"], rating="<img src=x>", url="javascript:alert(1)"
            )
        ]
    )
    path = write("speech.txt", SPEECH + "<script>alert(2)</script>")
    ran = cli("scan", own_archive.path, path, "--json", "--out", tmp_path / "report.html")
    (flag,) = map(json.loads, ran.out.splitlines())
    assert (flag["speaker"], flag["place"], flag["text"]) == (
        "ANA LEE",
        "line 2",
        CLAIMS["pension"],
    )
    report = (tmp_path / "report.html").read_text()
    assert "&lt;img src=x&gt;" in report
    assert not any(text in report for text in ("<script", "<img", "javascript:", "<link"))


def test_scan_answers_a_live_transcript_before_it_ends(archive):
    command = [sys.executable, "-m", "dejacheck", "scan", archive.path, "-"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        process.stdin.write(SPEECH)
        process.stdin.flush()
        assert "Harlow" in process.stdout.readline()
        process.communicate()


def test_cluster_lists_what_to_check_next(archive):
    rumour = "The government will close all public swimming pools next month"
    texts = [
        rumour,
        rumour,
        f"{rumour.upper()}!!! 😱",
        "El gobierno cerrará todas las piscinas públicas el próximo mes",
        CLAIMS["garlic"],
        "Raw garlic gets rid of malaria in just three days",
        "The school in Dunmore closed for 12 days after a flood",
        "The school in Dunmore closed for 45 days after a flood",
        "Good morning!",
    ]
    groups = cluster(archive, [Post(text, id=str(n)) for n, text in enumerate(texts)])
    assert [sorted(post.id for post in group.posts) for group in groups[:2]] == [
        list("0123"),
        list("45"),
    ]
    assert [len(group.posts) for group in unchecked(groups)] == [4, 1, 1]
    assert groups[1].best.fact_check.id == "garlic"
