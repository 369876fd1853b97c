"""The page's files, and what a browser may load for it."""

import base64
import hashlib
import re
from pathlib import Path

STATIC = Path(__file__).parent / "static"


def _import_map_hash() -> str:
    """An import map must be inline, so the policy allows that one script by its hash."""
    page = (STATIC / "index.html").read_text(encoding="utf-8")
    (script,) = re.findall(r'<script type="importmap">(.*?)</script>', page, re.DOTALL)
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


CONTENT_POLICY = (
    f"default-src 'self'; script-src 'self' 'sha256-{_import_map_hash()}'; "
    "img-src 'self' blob: data:; media-src blob:; base-uri 'none'; frame-ancestors 'none'; "
    "form-action 'self'"
)
