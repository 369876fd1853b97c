"""Finding cuts and stills of clips: `python -m benchmarks.same_clip`."""

import gzip
import random
import tempfile
from collections import Counter
from pathlib import Path

import av

from benchmarks import archives, debian
from dejacheck import FactCheck, Filters, Post
from dejacheck.media.pictures import scaled
from tests import drawn

CLIPS = {
    "opencv-doc": ("megamind.avi", "tree.avi", "vtest.avi", "box.mp4.gz", "cup.mp4.gz"),
    "python3-imageio": ("cockatoo.mp4",),
}
OUTCOMES = ("found", "`match`", "within 2 s")
CUTS, SECONDS, RATE = 8, 5, 12


def unpacked(path, folder):
    target = folder / path.name.removesuffix(".gz")
    target.write_bytes((gzip.open if path.suffix == ".gz" else open)(path, "rb").read())
    return target


def frames_of(path):
    """At 70% of the size, or less for a large one."""
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        share = min(0.7, 480 / stream.cctx.width)
        frames = [(frame.time, scaled(frame.to_image(), share)) for frame in file.decode(stream)]
    return [(time - frames[0][0], picture) for time, picture in frames]


def outcome(archive, post, id, start):
    """Whether it is found, whether as a `match`, and whether to within 2 s."""
    result = archive.search(post)
    shared = {m.fact_check.id: p for m in result.matches for p in m.evidence.pictures}
    if set(shared) != {id}:
        return 0, 0, 0
    return (
        1,
        result.status == "match",
        abs(shared[id].time - (shared[id].post_time or 0) - start) <= 2,
    )


def with_a_shared_stretch(archive, clips, path):
    """The statuses of 5 s of one clip, joined to the first or last 2 s of a stored one."""
    frames, statuses = {clip: frames_of(clip) for clip in clips}, Counter()
    for stored, other in zip(clips, [*clips[1:], clips[0]], strict=True):
        size, end = frames[stored][0][1].size, frames[stored][-1][0]
        own = [picture.resize(size) for picture in cut_of(frames[other], 1, SECONDS)]
        intro, card = (cut_of(frames[stored], start, 2) for start in (0, end - 2))
        for joined in (intro + own, own + card):
            post = Post(media=drawn.recording(path, joined, rate=RATE, quality=32))
            statuses[archive.search(post, filters=Filters(publisher=stored.name)).status] += 1
    return statuses


def cut_of(frames, start, seconds):
    times = (start + step / RATE for step in range(seconds * RATE))
    return [min(frames, key=lambda frame: abs(frame[0] - time))[1] for time in times]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        found = (path for name, own in CLIPS.items() for path in debian.files_in(name, *own))
        clips = [unpacked(path, Path(scratch)) for path in found]
        records = (FactCheck(id=c.name, claim=c.stem, publisher=c.name, media=[c]) for c in clips)
        archive, rows = archives.build("clips", records, "default"), []
        for clip in clips:
            frames, generator, counts = frames_of(clip), random.Random(0), []
            for start in (generator.uniform(0, frames[-1][0] - SECONDS) for _ in range(CUTS)):
                cut = cut_of(frames, start, SECONDS)
                path = drawn.recording(Path(scratch, "cut.mp4"), cut, rate=RATE, quality=32)
                still = Post(image=drawn.saved(cut[RATE], "JPEG", quality=60))
                whole = outcome(archive, Post(media=path), clip.name, start)
                counts.append([*whole, *outcome(archive, still, clip.name, start + 1)])
            rows.append([clip.name, *map(sum, zip(*counts, strict=True))])
        joined = with_a_shared_stretch(archive, clips, Path(scratch, "joined.mp4"))
    rows.append([f"All {CUTS * len(rows)}", *map(sum, list(zip(*rows, strict=True))[1:])])
    columns = [f"{kind} {what}" for kind in ("Cuts", "Stills") for what in OUTCOMES]
    print(archives.markdown(["Clip", *columns], rows))
    print("Other clips with the same intro or end:", dict(joined))


if __name__ == "__main__":
    main()
