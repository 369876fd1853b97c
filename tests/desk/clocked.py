"""A real server whose clock a test can move, and which it can kill and start again."""

import mmap
import os
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

from tests.docs.pages import ROOT

_REAL_TIME = time.time


class Clock:
    """The real time plus an offset, which lies in a file so that other processes share it."""

    def __init__(self, path):
        self.path = Path(path)
        if not self.path.exists():
            self.path.write_bytes(bytes(8))
        with self.path.open("r+b") as stream:
            self._offset = mmap.mmap(stream.fileno(), 8)

    def __call__(self):
        return _REAL_TIME() + struct.unpack_from("d", self._offset)[0]

    def set(self, moment):
        struct.pack_into("d", self._offset, 0, moment - _REAL_TIME())


class Server:
    """`url` changes with each start. All that it logs goes to the file `log`."""

    def __init__(self, folder, environment, clock):
        self.log = clock.path.with_name("server.log")
        self._command = [sys.executable, "-m", __name__, clock.path, "serve", folder, "--port", "0"]
        self._environment = os.environ | environment | {"DEJACHECK_RATE_LIMIT": "1000000"}

    def start(self):
        with self.log.open("ab") as log:
            start = log.tell()
            self.process = subprocess.Popen(
                self._command, cwd=ROOT, env=self._environment, stderr=log
            )
        while b"\n" not in (said := self.log.read_bytes()[start:].partition(b"Serving at ")[2]):
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.05)
        self.url = said.split()[0].decode()

    def kill_when(self, is_time):
        """`is_time` is asked while the server stands still."""
        while True:
            self.process.send_signal(signal.SIGSTOP)
            os.waitpid(self.process.pid, os.WUNTRACED)
            if is_time():
                break
            self.process.send_signal(signal.SIGCONT)
            time.sleep(0.02)
        self.stop()

    def stop(self):
        self.process.kill()
        self.process.wait()


if __name__ == "__main__":
    time.time = Clock(sys.argv.pop(1))
    from dejacheck.cli.app import main

    main()
