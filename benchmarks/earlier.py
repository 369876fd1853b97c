"""Today's speed against that of an earlier commit: `python -m benchmarks.earlier COMMIT`.

Each version builds its own archive of 2A's fact-checks. Nothing else may run meanwhile.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import datasets
from benchmarks.archives import markdown
from benchmarks.processes import COMMAND, processor, timed, write_lines
from benchmarks.speed import real_posts

ROOT = Path(__file__).parents[1]
POSTS = 220
_ONE_AT_A_TIME = """import json, sys, time, numpy, dejacheck
archive, seconds = dejacheck.Archive(sys.argv[1]), []
for line in open(sys.argv[2]):
    start = time.perf_counter()
    archive.search(json.loads(line)["text"])
    seconds.append(time.perf_counter() - start)
print((1000 * numpy.percentile(seconds[20:], [50, 99])).tolist())"""


def measure(source, folder, records, posts):
    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(source)}
        return subprocess.check_output(command, env=environment, stderr=subprocess.DEVNULL)

    run(*COMMAND, "add", folder, records)
    median, p99 = json.loads(run(sys.executable, "-c", _ONE_AT_A_TIME, folder, posts))
    whole = timed(lambda: run(*COMMAND, "match", folder, posts, "--out", f"{folder}.run"))
    return [f"{median:.0f} ms", f"{p99:.0f} ms", f"{whole:.1f} s"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    commit = parser.parse_args().commit
    with tempfile.TemporaryDirectory(dir=datasets.work_folder()) as name:
        scratch = Path(name)
        packed = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=packed, cwd=scratch, check=True)
        records = write_lines(
            scratch / "a.jsonl", (r.to_dict() for r in datasets.fact_checks("2a"))
        )
        posts = write_lines(scratch / "b.jsonl", ({"text": text} for text in real_posts()[:POSTS]))
        sources = {commit: scratch / "src", "Today": ROOT / "src"}
        rows = [[n, *measure(source, scratch / n, records, posts)] for n, source in sources.items()]
    print(markdown([processor(), "One post: median", "p99", f"`match` of {POSTS}"], rows))


if __name__ == "__main__":
    main()
