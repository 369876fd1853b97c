"""An editor writes to a story's senders, in their own words or with a saved reply."""

from dejacheck.desk import texts
from dejacheck.desk.inbox import history, outbox
from dejacheck.desk.inbox.answering import Queued, clock_seen
from dejacheck.desk.inbox.database import Inbox, preferences
from dejacheck.desk.inbox.editing import change
from dejacheck.errors import InputError


def send(
    inbox: Inbox,
    id: int,
    *,
    text: str | None = None,
    saved: str | None = None,
    up_to: int | None = None,
) -> Queued:
    """Queue `text` as it is, or the saved reply of that name in each sender's language.

    A sender who has had these words in this story is left out, and so is a tip that joined after
    the clock `up_to`. Raises `InputError` for an unknown story or saved reply, or a bad text.
    """
    if (text is None) == (saved is None):
        raise InputError("give either your own text or the name of a saved reply")
    known = texts.all_of(inbox.archive, texts.SAVED_REPLIES)
    if saved is not None and saved not in known:
        raise InputError(f"there is no saved reply {saved}: use {', '.join(known)}", field="saved")
    by_language = known[saved] if saved else {"en": texts.checked_text(text or "")}
    desk_language = preferences(inbox)["language"]
    with inbox.write() as connection:
        change(connection, id)
        had_them = f"kind = 'words' AND replies.text IN ({', '.join('?' * len(by_language))})"
        senders = list(
            outbox.senders_of(
                connection, id, clock_seen(connection, up_to), had_them, *by_language.values()
            )
        )
        if not senders:
            return Queued.of([], [])
        shown = texts.in_language(by_language, desk_language)
        entry = history.record(
            connection, inbox.editor, id, "send", text=shown, senders=len(senders)
        )
        own = [texts.in_language(by_language, each.language, desk_language) for each in senders]
        states = [
            outbox.queue(
                *(connection, sender.chat, "words", words),
                tip=sender.tip,
                is_approved=True,
                is_bulk=True,
                entry=entry,
            )
            for sender, words in zip(senders, own, strict=True)
        ]
    return Queued.of(states, own)
