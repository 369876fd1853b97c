"""One key for a post and its trivial variants, as tips and feedback meet them."""

import regex

from dejacheck.text.clean import clean, repair
from dejacheck.text.links import canonical_link, find_links

# What WhatsApp, Telegram and mail programs put before a forward, in their widespread languages.
_FORWARDED = regex.compile(
    r"^\W*(?:(?:forwarded from [^\n]{1,60}\n|forwarded(?: many times| as received| message)?"
    r"|fwd?(?=:)|reenviado(?: muchas veces)?|encaminhad[ao](?: com frequência)?|iletildi"
    r"|transféré(?: plusieurs fois)?|(?:häufig )?weitergeleitet|diteruskan(?: berkali-kali)?"
    r"|inoltrato(?: molte volte)?|переслано|(?:कई बार )?फ़?ॉरवर्ड किया गया|已?转发|ส่งต่อ"
    r"|(?:تمت إعادة توجيهها|محولة)(?: عدة مرات)?)\b\W*)+"
)
# Money, percentages, signs and the marks inside a number are not trivial.
_TRIVIAL = regex.compile(r"(?<!\d)[.,]|[.,](?!\d)|(?<=\w)-|-(?!\d)|[^\w\p{Sc}%.,-]|_")


def variant_key(text: str) -> str:
    """Without case, spaces, emoji, punctuation and "Forwarded". A link is still part of it."""
    words = _FORWARDED.sub("", clean(text).casefold() + "\n")
    words = _TRIVIAL.sub("", regex.sub(r"(?<=\d)[\s/:–-]+(?=\d)", "\u00b5", words))
    links = sorted({canonical_link(link) or link for link in find_links(repair(text))})
    return " ".join([words, *links]).strip() or " ".join(text.split())
