"""The user's cache, for what is slow to prepare and can always be prepared again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("DEJACHECK_CACHE") or platformdirs.user_cache_dir("dejacheck"))
