"""Finding cuts and stills of clips: `python -m benchmarks.same_clip`."""

import gzip
import random
import tempfile
from pathlib import Path

import av

from benchmarks import archives, debian
from dejacheck import FactCheck, Post
from dejacheck.media.pictures import scaled
from tests import drawn

CLIPS = {
    "opencv-doc": ("megamind.avi", "tree.avi", "vtest.avi", "box.mp4.gz", "cup.mp4.gz"),
    "python3-imageio": ("cockatoo.mp4",),
}
CUTS, SECONDS, RATE = 8, 5, 12


def unpacked(path, folder):
    target = folder / path.name.removesuffix(".gz")
    target.write_bytes((gzip.open if path.suffix == ".gz" else open)(path, "rb").read())
    return target


def frames_of(path):
    """At 70% of the size, or less for a large one."""
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        share = min(0.7, 480 / stream.width)
        frames = [(frame.time, scaled(frame.to_image(), share)) for frame in file.decode(stream)]
    return [(time - frames[0][0], picture) for time, picture in frames]


def outcome(archive, post, id, start):
    """Whether it is found, and whether to within 2 s."""
    shared = {m.fact_check.id: p for m in archive.search(post).matches for p in m.evidence.pictures}
    if set(shared) != {id}:
        return 0, 0
    return 1, abs(shared[id].time - (shared[id].post_time or 0) - start) <= 2


def main():
    with tempfile.TemporaryDirectory() as scratch:
        found = (path for name, own in CLIPS.items() for path in debian.files_in(name, *own))
        clips = [unpacked(path, Path(scratch)) for path in found]
        records = (FactCheck(id=clip.name, claim=clip.stem, media=[clip]) for clip in clips)
        archive, rows = archives.build("clips", records, "default"), []
        for clip in clips:
            frames, generator, counts = frames_of(clip), random.Random(0), []
            for start in (generator.uniform(0, frames[-1][0] - SECONDS) for _ in range(CUTS)):
                times = (start + step / RATE for step in range(SECONDS * RATE))
                cut = [min(frames, key=lambda frame: abs(frame[0] - t))[1] for t in times]
                path = drawn.recording(Path(scratch, "cut.mp4"), cut, rate=RATE, quality=32)
                still = Post(image=drawn.saved(cut[RATE], "JPEG", quality=60))
                whole = outcome(archive, Post(media=path), clip.name, start)
                counts.append([*whole, *outcome(archive, still, clip.name, start + 1)])
            rows.append([clip.name, *map(sum, zip(*counts, strict=True))])
    rows.append([f"All {CUTS * len(rows)}", *map(sum, list(zip(*rows, strict=True))[1:])])
    print(
        archives.markdown(["Clip", "Cuts found", "Within 2 s", "Stills found", "Within 2 s"], rows)
    )


if __name__ == "__main__":
    main()
