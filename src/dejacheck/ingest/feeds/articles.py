"""Whether a page with no ClaimReview is an article of its own.

Whatever is stored can be sent to the public, with its link.
"""

import re
import warnings
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from rapidfuzz import fuzz
from selectolax.lexbor import LexborHTMLParser

from dejacheck.text.tokens import fold

A_COMMENT = "it is a reader's comment, and not an article"
NO_ARTICLE = "it is a list or a part of the site, and not an article"
A_WALL = "another page stands in its place, such as a consent, sign-in or error page"
A_NOTICE = "It looks like a notice of the site's own."
UNMARKED = "The page does not say that it is an article, or when it was published."
SAME_TITLE = "Other pages have the same title."

_COMMENT = re.compile(
    r"#(?:comment|disqus|c\d+$)|/comments/?$|[?&](?:replytocom|showComment)=", re.IGNORECASE
)
# An article's own name may follow such a word too, but that has more words than a tag's.
_LIST_LINK = re.compile(
    r"/(?:tags?|categor(?:y|ies|ia|ie)|authors?|autor|auteur|etiqueta|topics?|label)"
    r"(?:/(?!\d+\b)[^/?-]{1,30}(?:-[^/?-]+){0,2})?/?(?:\?|$)"
    r"|/page/\d+/?(?:\?|$)|^/\d{4}(?:/\d\d){0,2}/?$"
    r"|[?&](?:rest_route|cat|tag|author|s|feed|paged|attachment_id)="
    r"|/wp-(?:json|content|admin|login)\b|/(?:feed|search|login)/?(?:\?|$)",
    re.IGNORECASE,
)
_LIST_CLASSES = {"archive", "tag", "category", "author", "search", "error404", "home", "attachment"}
_TYPES = re.compile(r'"@type"\s*:\s*(\[[^\]]*\]|"[^"]*")')
_LIST_TYPE = re.compile("CollectionPage|ProfilePage|SearchResultsPage")
_ARTICLE_TYPE = re.compile("Article|Posting")
_PUBLISHED = 'meta[property="article:published_time"]'
_MARKS_OF_AN_ARTICLE = (
    f'{_PUBLISHED}, [itemprop="datePublished"], article time[datetime], body.single-post'
)
# These two are matched against folded text, which has no capitals or accents.
_WALL = re.compile(
    r"before you continue|just a moment|attention required|access denied|are you a robot"
    r"|verify (?:that )?you are (?:a )?human|enable javascript"
    r"|(?:sign|log) ?in to (?:continue|read)"
    r"|subscribe to (?:continue|read)|antes de continuar|avant de continuer|bevor sie fortfahren"
    r"|page not found|(?:accept|acepta|aceit|accett|akzeptier|zustimm|consent|partner|partenaire"
    r"|socios|parceiros).{0,200}cookie"
    r"|cookie.{0,200}(?:accept|acepta|aceit|accett|akzeptier|terima)",
    re.DOTALL,
)
_NOTICE = re.compile(
    r"newsletter|infolettre|lettre d.information|\bboletin\b|\bboletim\b|\bbuletin\b|nieuwsbrief"
    r"|^(?:subscribe|sign up|donate|support (?:us|our)|join (?:us|our)|suscribete|assine|apoie"
    r"|abonnez|soutenez)\b|we(?:.re| are) hiring|\bwebinar\b|privacy policy"
    r"|terms of (?:use|service)"
    r"|^(?:hello world|coming soon|sample page)\W*$|^protected: "
    r"|politica de privacidade?|^(?:about us|contact(?: us)?|quienes somos|quem somos)\b"
)
_SAME_TITLE = 60  # Out of 100. A page's title may be shorter, or have the site's name.
_LONGEST_WALL = 1_500  # Characters. A longer text may be an article about cookies.


@dataclass(frozen=True)
class Page:
    """`is_marked` says that its markup calls it an article, or gives its day of publication."""

    title: str = ""
    summary: str = ""
    body: str = ""
    date: str = ""
    is_marked: bool = False
    is_list: bool = False

    @property
    def is_wall(self) -> bool:
        """An article may have a banner about cookies too, but it is marked as an article."""
        text = f"{self.title} {self.body}" if len(self.body) < _LONGEST_WALL else self.title
        return not self.is_marked and bool(_WALL.search(fold(text)))

    def may_be(self, title: str) -> bool:
        """Whether it can be the article that a feed gives this title."""
        return self.is_marked or fuzz.token_set_ratio(fold(title), fold(self.title)) >= _SAME_TITLE


def fault_of_link(url: str) -> str:
    """Why there is no need to fetch it. Empty if it may be an article."""
    if _COMMENT.search(url):
        return A_COMMENT
    parts = urlsplit(url)
    place = unquote(parts.path + (f"?{parts.query}" if parts.query else ""))
    return NO_ARTICLE if _LIST_LINK.search(place) else ""


def is_notice(title: str) -> bool:
    return bool(_NOTICE.search(fold(title)))


def page_of(data: bytes, url: str) -> Page:
    # Its import warns that its own downloader, which is not used, lacks a library for proxies.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    if not data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return Page(is_list=True)
    tree = LexborHTMLParser(data, encoding=True)
    blocks = (node.text() for node in tree.css('script[type*="ld+json" i]'))
    types = " ".join(_TYPES.findall(" ".join(blocks)))
    classes = set(((tree.body and tree.body.attributes.get("class")) or "").split())
    is_typed = bool(_ARTICLE_TYPE.search(types))
    looks_like_a_list = classes & _LIST_CLASSES or (_LIST_TYPE.search(types) and not is_typed)
    dated = {"extensive_search": False, "original_date": True}
    found: Any = trafilatura.bare_extraction(
        data, url=url, date_extraction_params=dated, with_metadata=True, include_comments=False
    )
    names = ("title", "description", "text", "date")
    title, summary, body, date = (getattr(found, name, None) or "" for name in names)
    return Page(
        title,
        summary,
        body,
        date,
        is_marked=is_typed or tree.css_first(_MARKS_OF_AN_ARTICLE) is not None,
        is_list=bool(looks_like_a_list) and tree.css_first(_PUBLISHED) is None,
    )
