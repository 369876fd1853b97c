"""Links in posts and fact-checks."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_START = (
    r"(?:https?://|(?<![a-z0-9])www\.|pic\.twitter\.com/"
    r"|(?<![a-z0-9à-ÿ_.@/-])(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,6}/(?=\w))"
)
_ENDS = r'\s<>"“”\u3000-\u303f\uff00-\uff65\u060c\u0964\u2600-\u27bf\U0001f000-\U0001faff'
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean text may follow a link with no space.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
LINK = re.compile(rf"{_START}[^{_ENDS}{UNSPACED}]+", re.IGNORECASE)
_WHOLE_LINK = re.compile(rf"{_START}[^{_ENDS}]+", re.IGNORECASE)
_TRACKING = re.compile(
    r"utm_.*|.*clid|igsh.*|mc_[ce]id|mibextid|ref|ref_src|ref_url|si|feature|amp|_ga|_gl|__.*"
    r"|share|sfnsn|rdid|_rdr|cmpid|at_.*|xtor|ocid|gad_.*|[gw]braid|mkt_tok|_hs.*|mtm_.*|pk_.*|itm_.*"
    r"|ito|ns_(?:campaign|mchannel|source|linkname|fee)|wt[._]mc.*|icid|ncid|smid|srsltid"
)
_HOSTS = {
    "x.com": "twitter.com", "fxtwitter.com": "twitter.com", "vxtwitter.com": "twitter.com",
    "youtube-nocookie.com": "youtube.com", "fb.com": "facebook.com", "instagr.am": "instagram.com",
    "telegram.me": "t.me",
}  # fmt: skip
# On these sites only such a link names one item. The rest are profiles, searches and the like.
_ITEMS = {
    "youtube.com": r"(?:^/(?:shorts|embed|live|v|post)/|[?&]v=)([\w-]+)",
    "twitter.com": r"/status(?:es)?/(\d+)",
    "instagram.com": r"/(?:p|reels?|tv|stories/[^/]+|share(?:/\w+)?)/([\w-]+)",
    "tiktok.com": r"(?:/(?:video|photo|v|embed(?:/v2)?)|^/t)/(\w+)",
    "facebook.com": r"(?:[?&](?:story_fbid|fbid|v)=|/(?:posts|videos|photos|notes|permalink|reel"
    r"|events|share)/(?:[^/?]+/)*)([\w-]+)",
    "t.me": r"^(?:/s)?/([^/]+/\d+(?:/\d+)?)",
}
_WRAPPED = re.compile(
    r"^(?:https?://)?(?:web\.archive\.org/web/\w+/(.+)"
    r"|(?:(?:l|lm)\.(?:facebook|instagram)\.com/|(?:www\.)?google\.com/url)[^?]*\?(?:.*&)?(?:u|q|url)=([^&]+))"
)
_NO_ITEM = re.compile(
    r"/(?:log[_-]?in|log[_-]?out|sign[_-]?(?:in|up)|servicelogin|checkpoint|consent|search)"
    r"(?:\.\w+)?(?:/|$)"
    r"|^(?:/(?:[a-z]{2}(?:[_-][a-z]{2})?|(?:home|index|default|main|news|about|contact|404|error"
    r"|register|auth|accounts?|fact-?checks?)(?:\.\w+)?))+$",
    re.IGNORECASE,
)


def find_links(text: str) -> list[str]:
    """The links in a text. One that runs into unspaced script is given with and without that."""
    found = dict.fromkeys([*LINK.findall(text), *_WHOLE_LINK.findall(text)])
    return [link.rstrip(".,;:!?)]}'’…") for link in found]


def host_of(url: str) -> str:
    """The site of an absolute link, without `www`; empty for anything else."""
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def is_web_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://")) and bool(host_of(url))


def names_item_of_platform(url: str) -> bool:
    """Whether it leads to a post on one of the large social networks."""
    return canonical_link(url).partition("/")[0] in _ITEMS


def without_tracking(url: str) -> str:
    """The link as it was written, but for the parameters that only say where a click came from."""
    whole, mark, fragment = url.partition("#")
    start, _, query = whole.partition("?")
    parts = query.split("&") if query else []
    kept = [part for part in parts if not _TRACKING.fullmatch(part.partition("=")[0].lower())]
    end = (
        ""
        if _TRACKING.fullmatch(fragment.partition("=")[0]) and "=" in fragment
        else mark + fragment
    )
    return start + ("?" + "&".join(kept) if kept else "") + end


def canonical_link(url: str) -> str:
    """The same string for all links to one item. Empty for a home, login or profile page."""
    url = url.strip()
    if inner := _WRAPPED.match(url):
        url = inner[1] or unquote(inner[2])
    if not re.match(r"[a-zA-Z]+://", url):
        url = "" if url.startswith("/") else f"//{url}"
    host = re.sub(r"^(?:m|mobile|mbasic|amp|web|music)\.(?=.+\.)", "", host_of(url))
    if "." not in host:
        return ""
    parts = urlsplit(url)
    host = re.sub(r"^[a-z]{2}-[a-z]{2}\.(?=facebook)", "", _HOSTS.get(host, host))
    path = unquote(parts.path).rstrip("/").removesuffix("/amp")
    query = urlencode(
        sorted(pair for pair in parse_qsl(parts.query) if not _TRACKING.fullmatch(pair[0].lower()))
    )
    if host == "youtu.be":
        host, path = "youtube.com", f"/v{path}"
    if host in _ITEMS:
        item = re.search(_ITEMS[host], f"{path}?{query}")
        return f"{host}/{item[1]}" if item else ""
    has_number = bool(re.search(r"(?:^|&)\w*(?:id|p)=\d", query, re.IGNORECASE))
    if not has_number and (
        _NO_ITEM.search(path) or re.fullmatch(r"((hl|lang)=[\w-]+)?", path + query)
    ):
        return ""
    return host + path + (f"?{query}" if query else "")


def slug_words(url: str) -> str:
    """The words of the part of a link that restates a title, if there is one."""
    parts = (re.findall(r"\b[a-z]{2,}\b", part) for part in url.partition("?")[0].split("/")[3:])
    longest = max(parts, key=len, default=[])
    return " ".join(longest) if len(longest) >= 4 and "%" not in url else ""
