"""dejacheck and its peers side by side: `python -m benchmarks.speed [PART...]`.

Nothing else may run meanwhile. `--peer-python` names an environment that has
sentence-transformers[onnx] and fastembed.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import archives, chart, datasets, inside, peer, synthetic
from benchmarks.archives import markdown
from benchmarks.processes import dejacheck, processor, timed, write_lines
from dejacheck import Archive, read_fact_checks

TEXTS, SIZE, POSTS, ALONE = 4_000, 272_447, 4_000, 300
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
    texts = {name: inside.encoder_texts(records, name) for name in ("english", "multilingual")}

    def peer_seconds(name, retriever):
        (scratch / "texts.json").write_text(json.dumps(texts[retriever]))
        python = sys.executable if name == BASELINE else peer_python
        command = [
            python,
            peer.__file__,
            name,
            inside.model_folder(retriever),
            scratch / "texts.json",
        ]
        return float(subprocess.check_output(command).split()[-1])

    seconds = {name: peer_seconds(name, "english") for name in peer.PEERS}
    baseline = {
        "english": seconds[BASELINE],
        "multilingual": peer_seconds(BASELINE, "multilingual"),
    }
    for system in ("english", "fast"):
        Archive.create(scratch / f"warm-{system}", system=system)
        seconds[system] = dejacheck("add", scratch / system, source, "--system", system).seconds
    unembedded = Archive.create(scratch / "later", system="english")
    unembedded.add(records, embed=False)
    own_model = baseline["multilingual"]
    rows = [
        *([name, seconds[name], seconds[BASELINE]] for name in peer.PEERS),
        ["`Archive.embed`, `english`", timed(unembedded.embed), seconds[BASELINE]],
        ["`add`, `english`, whole process", seconds["english"], seconds[BASELINE]],
        [f"{BASELINE}, `fast`'s model", own_model, own_model],
        ["`add`, `fast`, whole process", seconds["fast"], own_model],
    ]
    shown = ([label, f"{TEXTS / own:.0f}", f"{theirs / own:.1f}x"] for label, own, theirs in rows)
    print(markdown([f"{TEXTS:,} fact-checks", "A second", f"Against {BASELINE}"], shown))

    shares, operations = inside.encoder_profile(
        inside.token_counts(texts["english"][:200], "english")
    )
    total, products = sum(shares.values()), shares["DynamicQuantizeMatMul"]
    print(", ".join(f"{name} {part / total:.0%}" for name, part in shares.items()))
    print(f"One core: {operations / products / 1e9:.0f} G int8 operations a second in the")
    print(f"products, and {operations / total / 1e9:.0f} over the whole network\n")

    added = dejacheck("add", scratch / "articles", datasets.source_of("tweets"), "--no-embed")
    answered = dejacheck("search", scratch / "articles", real_posts()[0])
    print(f"First answer from the articles, before they are embedded: {added}; {answered}")


def latencies(search, posts: list[str]) -> np.ndarray:
    """The median and 99th percentile in ms, after other posts have warmed the caches."""
    seconds = [timed(lambda post=post: search(post)) for post in posts[: 100 + ALONE]]
    return 1000 * np.percentile(seconds[100:], [50, 99])


def at_size(scratch: Path, system: str, size: int, posts: list[str], batch: int) -> float:
    folder = scratch / "large"
    added = dejacheck("add", folder, synthetic.source(size), "--no-embed", "--system", system)
    synthetic.fill_vectors(archive := Archive(folder))
    median, slow = latencies(archive.search, posts)
    file = write_lines(scratch / "posts.jsonl", ({"text": text} for text in posts[:batch]))
    matched = dejacheck("match", folder, file, "--out", scratch / "found.run")
    start = np.array([time.process_time(), time.thread_time()])
    list(archive.match(posts[-256:]))
    everything, own = ([time.process_time(), time.thread_time()] - start) * 1000 / 256
    searches = sorted((dejacheck("search", folder, p) for p in posts[:5]), key=lambda m: m.seconds)
    new = [{"claim": f"The zebra number {n} of Quillon zoo can count."} for n in range(10)]
    more = dejacheck("add", folder, write_lines(scratch / "ten.jsonl", new))
    found = dejacheck("search", folder, new[7]["claim"], "-k", 1)
    assert new[7]["claim"] in found.output
    figures = {
        "`add --no-embed`": added,
        "One post, warm: median, p99": f"{median:.0f} ms, {slow:.0f} ms",
        "`match`, whole process": f"{batch / matched.seconds:.1f}/s, {matched.megabytes:,.0f} MB",
        "CPU a post: encoders and scan, the rest": f"{everything - own:.0f} ms, {own:.0f} ms",
        "`search`, whole process": searches[2],
        "`add` 10, then `search`": f"{more.seconds:.2f} s + {found.seconds:.2f} s",
        "Recall@10 of the int8 scan": inside.dense_recall(archive, posts[:100]),
        "On disk": f"{archive.info().size_bytes / 1e9:.1f} GB",
    }
    shutil.rmtree(folder)
    print(markdown([f"`{system}`", f"{size:,} records"], figures.items()), flush=True)
    return median


def searching(scratch: Path, _: str) -> None:
    from benchmarks.stack import Stack

    posts = real_posts()
    medians = {
        f"dejacheck {system}": at_size(scratch, system, SIZE, posts, POSTS)
        for system in ("english", "fast")
    }
    texts = [f"{r.claim} {r.title} {r.summary}" for r in read_fact_checks(synthetic.source(SIZE))]
    stack = Stack(texts, np.random.default_rng(0).standard_normal((SIZE, 384), np.float32))
    rows = []
    for name, way in stack.ways.items():
        medians[name], slow = latencies(lambda post, way=way: way([post]), posts)
        rows.append([name, f"{medians[name]:.0f} ms, {slow:.0f} ms"])
    rows.append(
        [f"The same, {POSTS:,} posts", f"{POSTS / timed(lambda: stack.fused(posts)):.1f}/s"]
    )
    print(markdown(["Peers, warm", "One post: median, p99"], rows))
    print(f"Recall@10 on 2A's vectors: {inside.dense_recall(archives.whole('2a'), posts[:200])}")
    chart.draw(medians)


def tenfold(scratch: Path, _: str) -> None:
    at_size(scratch, "english", 10 * SIZE, real_posts(), POSTS // 10)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (embedding, searching, tenfold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--peer-python", default=sys.executable)
    arguments = parser.parse_args()
    print(processor(), end="\n\n")
    for name in arguments.parts:
        with tempfile.TemporaryDirectory(dir=datasets.work_folder()) as folder:
            parts[name](Path(folder), arguments.peer_python)
        sys.stdout.flush()
