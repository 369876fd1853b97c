import json

import numpy as np
import pytest

from dejacheck import InputError, Post
from dejacheck.media import recordings
from tests import drawn
from tests.invented import CLAIMS

RATE = 22_050


@pytest.mark.parametrize("ending", [".opus", ".m4a", ".mp3", ".wav", ".mp4", ".webm"])
def test_a_voice_note_is_looked_up_and_shown(archive, say, cli, tmp_path, ending):
    frames = drawn.panned(5, 0, 1) if ending in {".mp4", ".webm"} else ()
    path = drawn.recording(tmp_path / f"note{ending}", frames, say(CLAIMS["garlic"]))
    found = json.loads(cli("search", archive.path, "--media", path, "--json").out)
    assert found["matches"][0]["id"] == "garlic"
    assert "garlic" in found["text"].lower()


def tune():
    time = np.arange(RATE // 2) / RATE
    chords = ([220 * 2 ** ((root + n) / 12) for n in (0, 4, 7, 12)] for root in [0, 5, 7, 2] * 5)
    return np.concatenate(
        [sum(np.sin(2 * np.pi * hz * time) for hz in c) * np.exp(-3 * time) / 5 for c in chords]
    )


@pytest.mark.parametrize(
    "samples", [np.zeros(5 * RATE), tune(), np.random.default_rng(0).normal(0, 0.1, 5 * RATE)]
)
def test_silence_music_and_noise_give_no_words(archive, tmp_path, samples):
    result = archive.search(Post(media=drawn.recording(tmp_path / "a.opus", (), samples)))
    assert (result.status, result.post.text) == ("no_text", "")


def test_scan_gives_a_recordings_times(archive, say, cli, tmp_path):
    speech = np.r_[say("Good evening to you all."), np.zeros(40 * RATE), say(CLAIMS["phone"])]
    path = drawn.recording(tmp_path / "speech.m4a", (), speech)
    (flag,) = map(json.loads, cli("scan", archive.path, path, "--json").out.splitlines())
    assert flag["matches"][0]["id"] == "phone"
    assert "00:00:40" <= flag["place"] <= "00:00:43"


def test_a_long_recording_is_read_in_parts_with_nothing_lost(tmp_path):
    path = drawn.recording(tmp_path / "a.wav", (), np.tile(tune(), 5))
    sizes = list(map(len, recordings.Recording(path).sound(20)))
    assert len(sizes) > 2
    assert sum(sizes) / recordings.RATE == pytest.approx(50, abs=0.01)


def test_an_unknown_size_of_model(archive, say, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DEJACHECK_WHISPER", "base")
    path = drawn.recording(tmp_path / "a.wav", (), say("Hello there"))
    ran = cli("search", archive.path, "--media", path, "--whisper", "huge")
    assert ran.code and "huge is no size of Whisper" in ran.err


def test_refusals(bm25, tmp_path, write):
    long = drawn.recording(tmp_path / "long.mp4", [drawn.scene(1, (64, 48))] * 70, rate=0.1)
    with pytest.raises(InputError, match="limit of 10 minutes"):
        bm25.search(Post(media=long))
    with write("large.mp4", b"").open("r+b") as stream:
        stream.truncate(101 * 10**6)
    with pytest.raises(InputError, match="limit of 100 MB"):
        bm25.search(Post(media=tmp_path / "large.mp4"))
    own = drawn.recording(tmp_path / "own.wav", (), tune())
    playlist = f"ffconcat version 1.0\nfile {own.name}\n".encode()
    for data in (b"", b"no recording" * 99, playlist, long.read_bytes()[:300]):
        with pytest.raises(InputError, match="unreadable"):
            bm25.search(Post(media=write("bad.mp4", data)))
