"""Working through the queue of arrivals."""

import time
from collections.abc import Callable, Mapping

from dejacheck.archive.store.personal.keys import Keys
from dejacheck.archive.store.personal.queries import column, setting
from dejacheck.desk.bots import delivery
from dejacheck.desk.bots.arrivals import Arrival, Arrivals
from dejacheck.desk.bots.conversation import hear
from dejacheck.desk.bots.events import App, Message, Moved
from dejacheck.desk.bots.voice import Voice
from dejacheck.desk.inbox import chats
from dejacheck.desk.inbox.database import Inbox
from dejacheck.errors import ArchiveError
from dejacheck.workers import urgently

_RETRY_SECONDS = 5
_GIVE_UP_SECONDS = 3600
OnFailure = Callable[[str, BaseException], None]


def listen(inbox: Inbox, apps: Mapping[str, App], on_failure: OnFailure) -> bool:
    """Deal with a few arrivals, and return whether there were any.

    One that fails is reported and tried again for an hour, and does not hold up the rest. If the
    inbox cannot be written to, `ArchiveError` is raised, and all of them stay.
    """
    arrivals = Arrivals(inbox)
    if not (due := arrivals.due()):
        return False
    voice, done, later = Voice(inbox), list[int](), list[int]()
    repeats = _heard_before(inbox, due)
    for arrival in due:
        try:
            with urgently():
                is_done = arrival.id in repeats or _deal_with(inbox, voice, apps, arrival)
        except ArchiveError:
            raise
        except Exception as error:
            is_done = time.time() - arrival.time > _GIVE_UP_SECONDS
            fate = "dropped" if is_done else "to be tried again"
            on_failure(f"a message on {arrival.channel}, which is {fate},", error)
        (done if is_done else later).append(arrival.id)
    arrivals.settle(done, later, _RETRY_SECONDS)
    return True


def _heard_before(inbox: Inbox, arrivals: list[Arrival]) -> set[int]:
    """After an outage, redeliveries come by the hundred, and new messages wait behind them."""
    with inbox.read() as connection:
        if not setting(connection, "secret"):
            return set()
        keys, select = Keys(connection), "SELECT 1 FROM heard WHERE key = ?"
        return {
            id
            for id, _, channel, event in arrivals
            if isinstance(event, Message)
            and column(connection, select, keys.message(channel, event.address, event.id))
        }


def _deal_with(inbox: Inbox, voice: Voice, apps: Mapping[str, App], arrival: Arrival) -> bool:
    _, _, channel, event = arrival
    if isinstance(event, Message):
        hear(inbox, voice, channel, event)
    elif isinstance(event, Moved):
        with inbox.write() as connection:
            chats.move(connection, channel, event.old, event.new)
    else:
        can_nudge = channel in apps and apps[channel].can_nudge
        return delivery.follow(inbox, channel, event, can_nudge=can_nudge)
    return True
