"""How long other writers wait during a large import: `python -m benchmarks.writers [RECORDS]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import processes
from dejacheck import Archive, FactCheck


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 2_000_000
    with tempfile.TemporaryDirectory() as scratch:
        folder, source = Path(scratch) / "archive", Path(scratch) / "rows.jsonl"
        rows = ({"claim": f"Item {n % 997} was seen in town {n // 997}."} for n in range(count))
        processes.write_lines(source, (row | {"language": "en"} for row in rows))
        archive, waits = Archive.create(folder, system="bm25"), []
        archive.add([FactCheck(id="own", claim="Owls carry rabies.")])
        began = time.monotonic()
        with subprocess.Popen([sys.executable, "-m", "dejacheck", "add", folder, source]) as adding:
            while adding.poll() is None:
                start = time.monotonic()
                archive.edit("own", rating=str(len(waits)))
                waits.append(time.monotonic() - start)
                time.sleep(0.5)
        print(
            f"{len(archive):,} records in {time.monotonic() - began:.0f} s. {len(waits)} edits "
            f"took a median of {median(waits):.2f} s, and at most {max(waits):.1f} s."
        )


if __name__ == "__main__":
    main()
