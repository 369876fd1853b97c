"""dejacheck and its peers side by side: `python -m benchmarks.speed [PART...]`.

Nothing else may run meanwhile. `--peer-python` names an environment that has
sentence-transformers[onnx] and fastembed.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import chart, datasets, inside, peer, synthetic, translations
from benchmarks.archives import markdown
from benchmarks.processes import dejacheck, processor, timed, write_lines
from benchmarks.synthetic import SIZE
from dejacheck import Archive, Filters
from dejacheck.records import POST_LIMIT

TEXTS, POSTS, PEER_POSTS, WARMING, ALONE = 4_000, 500, 50, 20, 200
BASELINE = "sentence-transformers"


def real_posts() -> list[str]:
    parts = [("2a", part) for part in ("train", "dev", "devtest")]
    splits = (datasets.split(*part) for part in [*parts, ("tweets", "train"), ("tweets", "dev")])
    texts = list(dict.fromkeys(post.text for split in splits for post in split.posts))
    return random.Random(0).sample(texts, POSTS)


def embedding(scratch: Path, peer_python: str) -> None:
    records = random.Random(0).sample(datasets.fact_checks("2a"), TEXTS)
    fields = (
        {"id": r.id, "claim": r.claim, "title": r.title, "summary": r.summary} for r in records
    )
    source = write_lines(scratch / "records.jsonl", fields)
    (file := scratch / "texts.json").write_text(json.dumps(texts := inside.encoder_texts(records)))

    def peer_seconds(name):
        python = sys.executable if name == BASELINE else peer_python
        command = [python, peer.__file__, name, inside.model_folder(), file]
        return float(subprocess.check_output(command).split()[-1])

    seconds = {name: peer_seconds(name) for name in peer.PEERS}
    unembedded = Archive.create(scratch / "later")
    unembedded.add(records, embed=False)
    seconds["`Archive.embed`"] = timed(unembedded.embed)
    seconds["`add`, whole process"] = dejacheck("add", scratch / "whole", source).seconds
    rows = ([n, f"{TEXTS / s:.0f}", f"{seconds[BASELINE] / s:.1f}x"] for n, s in seconds.items())
    print(markdown([f"{TEXTS:,} fact-checks", "A second", f"Against {BASELINE}"], rows))

    shares, operations = inside.encoder_profile(texts[:200])
    total, products = sum(shares.values()), shares["DynamicQuantizeMatMul"]
    print(", ".join(f"{name} {part / total:.0%}" for name, part in shares.items()))
    print(f"One core: {operations / products / 1e9:.0f} G int8 operations a second in the")
    print(f"products, and {operations / total / 1e9:.0f} over the whole network\n")


def latencies(search, posts: list[str]) -> np.ndarray:
    """The median and 99th percentile in ms, after other posts have warmed the caches."""
    seconds = [timed(lambda post=post: search(post)) for post in posts[: WARMING + ALONE]]
    return 1000 * np.percentile(seconds[WARMING:], [50, 99])


def _shown(milliseconds: np.ndarray) -> str:
    return ", ".join(f"{each:,.0f} ms" for each in milliseconds)


def longest_post(claim: str) -> str:
    """Prose up to the limit on a post's length, with a claim in its middle."""
    prose = " ".join(row.texts["en"] for row in translations.parallel())[: POST_LIMIT - 1_000]
    return prose[: POST_LIMIT // 2] + prose[POST_LIMIT // 2 :].replace(". ", f". {claim} ", 1)


def at_size(scratch: Path, size: int, posts: list[str], batch: int) -> dict[str, float]:
    """`fast` takes other posts, since the vectors of those that `default` saw are kept."""
    archive = synthetic.archive(size)
    times = {
        "default": latencies(archive.search, posts),
        "fast": latencies(inside.as_fast(archive).search, posts[::-1]),
    }
    file = write_lines(scratch / "posts.jsonl", ({"text": text} for text in posts[:batch]))
    matched = dejacheck("match", archive.path, file, "--out", scratch / "found.run")
    searches = [dejacheck("search", archive.path, post) for post in posts[:5]]
    new = [{"id": f"z{n}", "claim": f"The zebra Quillon can count up to {n}0."} for n in range(10)]
    more = dejacheck("add", archive.path, write_lines(scratch / "ten.jsonl", new), "--replace")
    post, start = longest_post(new[7]["claim"]), time.perf_counter()
    assert archive.search(post).matches[0].fact_check.id.startswith("z")
    longest = time.perf_counter() - start
    archive.remove(*(record["id"] for record in new))
    figures = {
        **{f"One post with `{name}`: median, p99": _shown(own) for name, own in times.items()},
        "`match`, whole process": f"{batch / matched.seconds:.1f}/s, {matched.megabytes:,.0f} MB",
        "`search`, whole process": sorted(searches, key=lambda each: each.seconds)[2],
        "A post at the length limit": f"{longest:.1f} s",
        "`add` of 10 more": f"{more.seconds:.1f} s",
    }
    print(markdown(["dejacheck", f"{size:,} records"], figures.items()), flush=True)
    return {f"dejacheck {name}": own[0] for name, own in times.items()}


def searching(scratch: Path, _: str) -> None:
    from benchmarks.stack import Stack

    posts, archive, rows = real_posts(), synthetic.archive(SIZE), []
    medians = at_size(scratch, SIZE, posts, POSTS)
    ids, vectors = inside.vectors(archive)
    records = {record.id: record for record in archive}
    stack = Stack([records[id] for id in ids], vectors)
    for name, way in stack.ways.items():
        times = latencies(lambda post, way=way: way([post]), posts)
        rate = PEER_POSTS / timed(lambda way=way: way(posts[:PEER_POSTS]))
        medians[name] = times[0]
        rows.append([name, _shown(times), f"{rate:.1f}"])
    print(markdown(["Peers, warm", "One post: median, p99", "Posts a second"], rows), flush=True)
    chart.draw(medians)


def recall(scratch: Path, _: str) -> None:
    """With real vectors, in an archive that is small enough for a search to scan it whole."""
    archive, tweets = synthetic.archive(SIZE), real_posts()[:ALONE]
    hindi = [post.text for post in datasets.split("crosslingual", "dev").posts[:ALONE]]
    cases = {
        "Tweets": (tweets, Filters(), 0),
        "Tweets, with a fifth of the records masked, as when deleted": (tweets, Filters(), 0.2),
        "Tweets, with `--language hi`": (tweets, Filters(language="hi"), 0),
        "Hindi passages, with `--language en`": (hindi, Filters(language="en"), 0),
    }
    rows = ([name, *inside.dense_recall(archive, *case)] for name, case in cases.items())
    print(markdown(["Recall@10", "int8 scan", "Shortlist"], rows))


def tenfold(scratch: Path, _: str) -> None:
    at_size(scratch, 10 * SIZE, real_posts(), POSTS // 5)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (embedding, searching, recall, tenfold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--peer-python", default=sys.executable)
    arguments = parser.parse_args()
    print(processor(), end="\n\n")
    for name in arguments.parts:
        with tempfile.TemporaryDirectory(dir=datasets.work_folder()) as folder:
            parts[name](Path(folder), arguments.peer_python)
        sys.stdout.flush()
