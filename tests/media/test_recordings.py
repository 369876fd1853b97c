"""Clips that share only a part, and recordings as apps and editors leave them."""

import json

import av
import numpy as np
import pytest
from PIL import ImageOps

from dejacheck import FactCheck, Post, read_posts
from dejacheck.desk.inbox import listing
from dejacheck.desk.inbox.database import Inbox
from dejacheck.media.recordings import RATE, Recording
from tests import drawn
from tests.invented import CLAIMS

TONE = 0.3 * np.sin(0.1 * np.arange(44_100))


def film(path, *stretches):
    """Each stretch is a scene's seed, a start and a length."""
    frames = [frame for stretch in stretches for frame in drawn.panned(*stretch, rate=2)]
    return drawn.recording(path, frames, rate=2)


INTRO, STORY, CARD = (20, 0, 2), (21, 0, 8), (22, 0, 2)


@pytest.fixture(scope="module")
def channel(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("channel")
    made, clip = archive.backup(folder / "archive"), film(folder / "a.mp4", INTRO, STORY, CARD)
    made.add([FactCheck(id="dam", claim="A dam burst.", rating="False", media=[clip])])
    return made


@pytest.mark.parametrize(
    ("stretches", "status"),
    [
        ([INTRO, (30, 0, 6)], "no_text"),
        ([(30, 0, 6), CARD], "no_text"),
        ([INTRO, (30, 0, 2)], "no_text"),
        ([INTRO, (30, 0, 1.5), CARD], "no_text"),
        ([(30, 0, 4), (21, 3, 3), (31, 0, 4)], "possible"),
        ([(21, 2, 3)], "match"),
        ([(30, 0, 1), (21, 1, 6)], "match"),
        ([(30, 0, 8), INTRO, STORY, CARD], "match"),
    ],
    ids=["intro", "end", "half", "both", "a part", "a cut", "another intro", "all, among more"],
)
def test_the_share_that_agrees_decides(channel, tmp_path, stretches, status):
    assert channel.search(Post(media=film(tmp_path / "b.mp4", *stretches))).status == status


def test_tips_that_share_a_part_are_two_stories(own_archive, cli, tmp_path):
    for seed in (30, 31):
        clip = film(tmp_path / f"{seed}.mp4", (seed, 0, 3), (21, 3, 3), (seed + 2, 0, 3))
        cli("inbox", "add", own_archive.path, clip)
    assert len(list(listing.stories(Inbox(own_archive), listing.View()))) == 2


def sound(path, codec, rate, *channels, kind=None):
    layout = ("mono", "stereo")[len(channels) - 1]
    with av.open(str(path), "w", format=kind) as file:
        stream = file.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.float32(channels), "fltp", layout)
        frame.sample_rate = 22_050
        file.mux([*stream.encode(frame), *stream.encode()])
    return path


def heard(source):
    return np.concatenate(list(Recording(source).sound(300)))


@pytest.mark.parametrize("right", [1, -1, 0])
def test_stereo_is_heard_however_it_is_wired(tmp_path, right):
    path = sound(tmp_path / "a.m4a", "aac", 44_100, TONE, right * TONE)
    assert heard(path).std() > 0.45 * TONE.std()


def test_joined_mp3s_are_heard_to_their_end(tmp_path):
    first = sound(tmp_path / "a.mp3", "libmp3lame", 44_100, TONE).read_bytes()
    second = sound(tmp_path / "b.mp3", "libmp3lame", 22_050, TONE, TONE).read_bytes()
    assert len(heard(first + second)) / RATE == pytest.approx(4, abs=0.2)


def test_a_title_that_is_not_in_utf_8_does_not_stop_a_recording(tmp_path):
    with av.open(str(path := tmp_path / "a.wav"), "w") as file:
        file.metadata["title"] = "Cancion"
        stream = file.add_stream("pcm_s16le", RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.float32([TONE]), "fltp", "mono")
        frame.sample_rate = 22_050
        file.mux([*stream.encode(frame), *stream.encode()])
    before, after = path.read_bytes().split(b"Cancion")
    assert len(heard(before + "Canción".encode("cp1252") + after)) / RATE == pytest.approx(2, 0.1)


@pytest.mark.parametrize(
    ("kind", "codec"),
    [("ogg", "libopus"), ("mp3", "libmp3lame"), ("adts", "aac"), ("ipod", "aac"), ("caf", "alac")],
)
def test_a_voice_note_needs_no_extension(write, tmp_path, kind, codec):
    path = sound(tmp_path / "PTT-20261214", codec, 48_000, TONE, kind=kind)
    table = write("tips.csv", "id,text,media\na,,PTT-20261214\nb,Some words,Facebook\n")
    assert [post.media for file in (path, table) for post in read_posts(file)] == [path, path, None]
    assert len(heard(path)) / RATE == pytest.approx(2, abs=0.2)


def test_scan_takes_a_recording_with_no_extension(archive, say, cli, tmp_path):
    path = sound(tmp_path / "speech", "libopus", 48_000, say(CLAIMS["phone"]), kind="ogg")
    assert json.loads(cli("scan", archive.path, path, "--json").out)["matches"][0]["id"] == "phone"


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_clip_is_turned_and_mirrored_as_a_player_shows_it(tmp_path, turn, is_mirrored):
    stored = drawn.scene(1, (160, 120))
    with av.open(str(path := tmp_path / "a.mp4"), "w") as file:
        stream = file.add_stream("libx264", 10, width=160, height=120)
        stream.set_display_rotation(turn, hflip=is_mirrored)
        file.mux([*stream.encode(av.VideoFrame.from_image(stored)), *stream.encode()])
    shown = stored.rotate(turn, expand=True)
    shown = ImageOps.mirror(shown) if is_mirrored else shown
    ((_, found),) = Recording(path).frames(1)
    assert np.abs(np.asarray(found, float) - np.asarray(shown, float)).mean() < 12
