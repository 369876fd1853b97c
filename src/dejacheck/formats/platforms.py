"""The JSON of Telegram's exports and of Twitter's API, and the tables of Meta's tools."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats.columns import column_key
from dejacheck.formats.messages import ChatMessage
from dejacheck.formats.times import epoch_seconds

Item = dict[str, Any]
_ATTACHED = ("imagetext", "linktext", "linkattachmentname", "linkattachmentdescription")
_BESIDE_THEM = ("title", "description")


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def objects_in(value: Any) -> list[Item]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def telegram_chats(item: Item) -> list[Item]:
    """The chats in the export of one chat or of an account. Anything else has none."""
    chats = [item, *(c for k in ("chats", "left_chats") for c in objects_in(_at(item, k, "list")))]
    return [
        chat
        for chat in chats
        if any({"type", "date", "id"} <= m.keys() for m in objects_in(chat.get("messages"))[:1])
        and "type" in chat
    ]


def telegram_messages(place: str, chats: list[Item]) -> Iterator[ChatMessage]:
    """Without service messages. In an account's export, an id starts with its chat's number."""
    for number, chat in enumerate(chats, 1):
        for message in objects_in(chat["messages"]):
            if message.get("type") != "service":
                given_id = str(message.get("id", ""))
                id = f"{number}-{given_id}" if len(chats) > 1 else given_id
                text = _telegram_text(message.get("text")) or _at(message, "poll", "question") or ""
                file = message.get("photo") or message.get("file") or ("" if text else "other")
                time = _telegram_time(message)
                senders = tuple(str(message[k]) for k in ("from", "from_id") if message.get(k))
                at = f"{place}, message {id}"
                yield ChatMessage(at, id, time, str(text), str(file), senders, given_id)


def _telegram_time(message: Item) -> str:
    """`date` is in the zone of whoever made the export, which it does not name."""
    if exact := message.get("date_unixtime"):
        with suppress(InputError):
            return dt.datetime.fromtimestamp(epoch_seconds(exact), dt.UTC).isoformat()
    return str(message.get("date", ""))


def _telegram_text(text: Any) -> str:
    """Formatted text is a list of strings and objects. A link behind words follows them."""
    if isinstance(text, dict):
        return (
            f"{text.get('text', '')} {text['href']} "
            if "href" in text
            else str(text.get("text", ""))
        )
    return "".join(map(_telegram_text, text)) if isinstance(text, list) else str(text or "")


def is_twitter_reply(item: Item) -> bool:
    return bool(objects_in(_at(item, "includes", "tweets"))) and "data" in item


def with_whole_tweets(item: Item) -> list[Item]:
    """The item, or the tweets in it. Each has its whole text, and a retweet has the original's."""
    included = {tweet.get("id"): tweet for tweet in objects_in(_at(item, "includes", "tweets"))}
    if is_twitter_reply(item):
        found = objects_in(item["data"]) or objects_in([item["data"]])
    else:
        found = objects_in([item["tweet"]]) if item.keys() == {"tweet"} else []
    return [_whole(tweet, included) for tweet in found or [item]]


def _whole(tweet: Item, included: Mapping[Any, Item]) -> Item:
    originals = objects_in([tweet.get("retweeted_status")]) + [
        included.get(each.get("id"), each)
        for each in objects_in(tweet.get("referenced_tweets"))
        if each.get("type") == "retweeted"
    ]
    paths = [("note_tweet", "text"), ("extended_tweet", "full_text"), ("full_text",), ("text",)]
    texts = (_at(each, *path) for each in (*originals, tweet) for path in paths)
    is_tweet = originals or {"id_str", "note_tweet", "extended_tweet"} & tweet.keys()
    if not is_tweet or not (text := next(filter(None, texts), None)):
        return tweet
    id = {"id": tweet["id_str"]} if "id_str" in tweet else {}
    return tweet | id | {"full_text" if "text" not in tweet else "text": text}


def attached_text_columns(names: Iterable[str]) -> list[str]:
    """CrowdTangle's and the Meta Content Library's columns for a picture's or a link's words."""
    by_key = {column_key(name[:200]): name for name in names}
    found = [by_key[key] for key in _ATTACHED if key in by_key]
    return found + [by_key[key] for key in _BESIDE_THEM if found and key in by_key]
