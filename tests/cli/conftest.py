import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/slow":
                return time.sleep(1)
            tag = f'"{len(server.table)}"'
            code = (
                404
                if self.path.startswith("/gone")
                else 304
                if self.headers["If-None-Match"] == tag
                else 200
            )
            server.codes.append(code)
            server.paths.append(self.path)
            self.send_response(code)
            self.send_header("ETag", tag)
            self.send_header("Content-Type", "text/csv")
            self.end_headers()
            self.wfile.write(server.table.encode() * (code == 200))
            return None

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.table, server.codes, server.paths = "claim\nOne thing\nAnother\n", [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()
