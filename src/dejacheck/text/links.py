"""Links in posts and fact-checks."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

LINK = re.compile(
    r"""(?:https?://|\bwww\.|pic\.twitter\.com/|(?<![\w.@/-])(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,6}/(?=\w))"""
    r"""[^\s<>"“”]+""",
    re.IGNORECASE,
)
_TRACKING = re.compile(
    r"utm_.*|.*clid|igsh.*|mc_[ce]id|mibextid|ref|ref_src|ref_url|si|feature|amp|_ga|_gl|__.*"
    r"|share|sfnsn|rdid|_rdr|cmpid|at_.*|xtor|ocid|gad_.*|[gw]braid|mkt_tok|_hs.*"
)
# These sites put a sharing token in parameters that mean a search or a time elsewhere.
_TOKEN_HOSTS = {"twitter.com", "youtube.com", "youtu.be"}


def find_links(text: str) -> list[str]:
    return [link.rstrip(".,;:!?)]}'’…") for link in LINK.findall(text)]


def host_of(url: str) -> str:
    """The site of an absolute link, without `www`; empty for anything else."""
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def is_web_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://")) and bool(host_of(url))


def canonical_link(url: str) -> str:
    """One spelling for all links to a page. Empty for a relative link or a site's front page."""
    url = url.strip()
    if "://" not in url:
        url = "" if url.startswith("/") else f"//{url}"
    host = re.sub(r"^(?:m|mobile|amp|web)\.(?=.+\.)", "", host_of(url))
    if "." not in host:
        return ""
    host = "twitter.com" if host == "x.com" else host
    parts = urlsplit(url)
    query = sorted(
        (key, value)
        for key, value in parse_qsl(parts.query)
        if not _TRACKING.fullmatch(key.lower()) and not (host in _TOKEN_HOSTS and key in {"s", "t"})
    )
    path = unquote(parts.path).rstrip("/").removesuffix("/amp")
    if not path and not query:
        return ""
    return host + path + (f"?{urlencode(query)}" if query else "")


def slug_words(url: str) -> str:
    """The words of the part of a link that restates a title, if there is one."""
    parts = (re.findall(r"\b[a-z]{2,}\b", part) for part in url.partition("?")[0].split("/")[3:])
    longest = max(parts, key=len, default=[])
    return " ".join(longest) if len(longest) >= 4 and "%" not in url else ""
