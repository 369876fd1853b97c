"""The server's latency, and its health under load: `python -m benchmarks.server`."""

import re
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np

from benchmarks import archives, datasets, processes

CLIENTS, SECONDS, IMPORTED = 32, 60, 2_000


def client(url, texts, until):
    with httpx.Client(base_url=url, timeout=120) as http:
        for text in texts:
            start = time.perf_counter()
            yield (
                http.post("/api/v1/search", json={"text": text}).status_code,
                time.perf_counter() - start,
            )
            if time.monotonic() > until:
                return


def own_megabytes(pid):
    """Mapped index files are left out: the system reclaims them."""
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def main():
    texts = [post.text for post in datasets.split("2a", "train").posts]
    with tempfile.TemporaryDirectory() as scratch:
        folder = archives.whole("2a").backup(Path(scratch) / "archive").path
        rows = ({"id": r.id, "title": r.title} for r in datasets.fact_checks("tweets")[:IMPORTED])
        source = processes.write_lines(Path(scratch) / "new.jsonl", rows)
        with subprocess.Popen(
            [*processes.COMMAND, "serve", folder, "--port", "0"], stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                url = server.stderr.readline().split()[-1]
                alone = [seconds for _, seconds in client(url, texts[:500], np.inf)]
                importing = subprocess.Popen([*processes.COMMAND, "add", folder, source])
                with ThreadPoolExecutor(CLIENTS) as pool:
                    until, memory = time.monotonic() + SECONDS, []
                    loads = [
                        pool.submit(list, client(url, cycle(texts[n::CLIENTS]), until))
                        for n in range(CLIENTS)
                    ]
                    for _ in range(6):
                        time.sleep(SECONDS / 6)
                        memory.append(own_megabytes(server.pid))
                importing.wait()
            finally:
                server.terminate()
    print(processes.processor())
    print(
        "One client: median {:.0f} ms, p99 {:.0f} ms".format(*1000 * np.percentile(alone, [50, 99]))
    )
    print(
        f"{CLIENTS} clients: {dict(Counter(code for load in loads for code, _ in load.result()))}"
    )
    print(f"The server's own memory every 10 s, MB: {memory}")


if __name__ == "__main__":
    main()
