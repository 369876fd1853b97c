"""Keeping the stories up to date with new tips, and with added, changed or withdrawn fact-checks.

Each step is stored as it is done, and the inbox's record of the archive's state (`Marks`) moves
last. So a run that was killed is resumed by the next, which at worst looks a few tips up again.
Between any two steps, the tips whose senders are waiting for a bot go first.
"""

import datetime as dt
import logging
import time
from collections.abc import Callable, Sequence

from dejacheck.archive.changes import Marks
from dejacheck.archive.store.personal import seal
from dejacheck.archive.store.personal.queries import IN_LIST, column, remember, setting
from dejacheck.archive.store.personal.schema import AGAIN, DONE, NEW, ONCE_EMBEDDED
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import changes, erasing, lessons, lookups, stories
from dejacheck.desk.inbox.changes import is_behind, look_again
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.downloads import HAS_ITS_FILES
from dejacheck.desk.inbox.nearness import VectorIndex, embed_as_int8, vectors_of
from dejacheck.desk.inbox.pictures import Gallery, media_of
from dejacheck.desk.inbox.placing import NewWording, Placer, text_of
from dejacheck.drafts import lock_if_free
from dejacheck.errors import is_from_plugin
from dejacheck.records import Media, Post, Progress, Result, no_progress
from dejacheck.search.grouping import POST_COSINE, compared_text, makes_no_claim
from dejacheck.search.verifier.embedder import document_of
from dejacheck.search.verifier.verdicts import verifier_of
from dejacheck.text.links import find_links
from dejacheck.workers import urgently

PATIENCE = 4
"""For a new fact-check, tips are looked up nearest first until this many stories in a row miss."""
COSINE_MARGIN = 0.2
"""That search also stops at this much below the cosine at which two tips may join."""
_BATCH = 8  # Wordings that are looked up at a time. A bot's tip may wait for as long as that takes.
_RETRY_SECONDS = 300  # Until a tip on which a plugin failed is looked up again.
_MATCHES_KEPT = 3  # For each wording.
_DUE = "SELECT number FROM wordings WHERE due AND due = ? ORDER BY number LIMIT ?"
_AWAITED = f"""SELECT DISTINCT wording, due FROM tips INDEXED BY tips_that_wait
    CROSS JOIN wordings ON wordings.number = wording
    WHERE waits AND due IN ({NEW}, {AGAIN}) AND {HAS_ITS_FILES} LIMIT 1"""


def catch_up(inbox: Inbox, progress: Progress = no_progress, *, wait: bool = True) -> None:
    """Look up new tips, and apply the archive's changes to the stories.

    Only one process does this at a time. Without `wait`, it returns at once if another is busy.
    """
    if not inbox.file.is_writable:
        return
    with lock_if_free(inbox.path.with_name(".inbox.lock"), wait=wait) as is_ours:
        if not is_ours:
            return
        erasing.expire(inbox)
        with inbox.read() as connection:
            has_lessons = lessons.are_due(connection)
            is_due = column(connection, "SELECT 1 FROM wordings WHERE due LIMIT 1")
            # An inbox may hold only accounts, or the posts of feedback.
            has_tips = column(connection, "SELECT 1 FROM tips LIMIT 1")
            is_a_copy = not seal.is_whole(connection, inbox.path.parent)
        if has_lessons:
            lessons.teach(inbox)
        if has_tips and (is_due or is_a_copy or is_behind(inbox)):
            while not _Run(inbox, progress).run():
                pass


def is_awaited(inbox: Inbox) -> bool:
    """Whether a sender is waiting for a tip to be looked up."""
    with inbox.read() as connection:
        return bool(column(connection, _AWAITED))


class _Run:
    def __init__(self, inbox: Inbox, progress: Progress) -> None:
        self._inbox, self._progress = inbox, progress
        self._marks, self._info = inbox.archive.changes.marks(), inbox.archive.info()
        self._verifier = verifier_of(inbox.archive.system)
        self._gallery = Gallery(inbox)
        sure = self._marks.thresholds.get("match", 1.0)
        self._placer = Placer(inbox, self._verifier, self._gallery, sure)
        self._found: dict[int, set[str]] = {}
        self._done = self._total = 0

    def run(self) -> bool:
        """Returns False if it stopped early because the archive has changed again."""
        self._apply_changes()
        with self._inbox.read() as connection:
            select = f"SELECT count(*) FROM wordings WHERE due AND due != {ONCE_EMBEDDED}"
            (self._total,) = column(connection, select)
        while True:
            self._look_up_awaited()
            with self._inbox.read() as connection:
                again = column(connection, _DUE, AGAIN, _BATCH)
                wordings = again or column(connection, _DUE, NEW, _BATCH)
            if not wordings:
                return True
            self._report_progress()
            self._look_up(wordings, is_new=not again, between=self._look_up_awaited)
            self._done += len(wordings)
            if self._inbox.archive.changes.marks() != self._marks:
                return False

    def _report_progress(self) -> None:
        self._progress("looking up tips", self._done, max(self._done, self._total))

    def _apply_changes(self) -> None:
        inbox, marks = self._inbox, self._marks
        with inbox.read() as connection:
            seen = Marks(**setting(connection, "marks", vars(marks)))
        changes.apply_changed_fact_checks(inbox, seen.ending, marks.ending)
        if seen.row != marks.row:
            changes.apply_restored_fact_checks(inbox, marks.ending)
        changes.apply_changed_settings(inbox, seen, marks)
        if seen.row != marks.row:  # Replies need not wait for the search among earlier tips.
            with inbox.write() as connection:
                remember(connection, "marks", vars(marks) | {"row": seen.row})
            self._apply_new_fact_checks(seen.row)
        with inbox.write() as connection:
            remember(connection, "marks", vars(marks))
            if self._info.embedded == 1 and time.monotonic() >= inbox.next_retry:
                update = "UPDATE wordings SET due = ? WHERE due AND due = ?"
                connection.execute(update, (AGAIN, ONCE_EMBEDDED))

    def _look_up_awaited(self) -> None:
        while True:
            with self._inbox.read() as connection:
                if not (found := connection.execute(_AWAITED).fetchone()):
                    return
            self._report_progress()
            with urgently():
                self._look_up([found[0]], is_new=found[1] == NEW)

    def _apply_new_fact_checks(self, after: int) -> None:
        """Find the tips that new fact-checks may answer. With few tips, all are looked up again."""
        log = self._inbox.archive.changes
        if not self._verifier or after >= self._marks.row or not (count := log.count_added(after)):
            return
        with self._inbox.read() as connection:
            (size,) = column(connection, f"SELECT count(*) FROM wordings WHERE due != {NEW}")
        is_few = PATIENCE * count < size
        records = log.added(after) if is_few else []
        shown = [n for r in records for media in r.media for n in self._gallery.showing(media)]
        with self._inbox.write() as connection:
            look_again(connection, f"number {IN_LIST}", shown)
            links = [link for record in records for link in document_of(record).links]
            linking = f"number IN (SELECT wording FROM links WHERE link {IN_LIST}) OR ?"
            look_again(connection, f"({linking})", links, not is_few)
        index = VectorIndex(self._inbox)
        for done, record in enumerate(records):
            self._progress("looking for earlier tips", done, len(records))
            whole = " ".join(filter(None, (record.claim or record.title, record.claim_english)))
            text = compared_text(whole or record.summary or record.body[:2000]) or record.id
            (vector,) = embed_as_int8(self._verifier, [text])
            self._look_up_nearest(record.id, index.nearest(vector, POST_COSINE - COSINE_MARGIN))

    def _look_up_nearest(self, fact_check: str, wordings: list[int]) -> None:
        """Look up the wordings in order, until `PATIENCE` stories in a row miss the fact-check."""
        missed: set[int] = set()
        for wording in wordings:
            with self._inbox.read() as connection:
                own = set(stories.of_wordings(connection, [wording]))
            if own <= missed:
                continue
            self._look_up_awaited()
            if wording not in self._found:
                self._look_up([wording], is_new=False)
            if fact_check in self._found.get(wording, ()):
                missed.clear()
                with self._inbox.write() as connection:
                    same_story = f"number IN (SELECT wording FROM tips WHERE story {IN_LIST})"
                    look_again(
                        connection, f"{same_story} AND number NOT {IN_LIST}", [*own], [*self._found]
                    )
            elif len(missed := missed | own) >= PATIENCE:
                return

    def _look_up(
        self, wordings: Sequence[int], *, is_new: bool, between: Callable[[], None] = lambda: None
    ) -> None:
        """`between` is called before each wording is put in its story, and may look it up."""
        with self._inbox.read() as connection:
            texts = {each: text for each in wordings if (text := text_of(connection, each)).strip()}
            media = {each: found for each in wordings if (found := media_of(connection, each))}
            select = f"SELECT DISTINCT wording FROM vectors WHERE wording {IN_LIST}"
            embedded = set(column(connection, select, list(wordings)))
            dates = {each: _last_day_of(connection, each) for each in wordings}
        lacking = {wording: text for wording, text in texts.items() if wording not in embedded}
        vectors = vectors_of(self._verifier, lacking) if self._verifier else []
        posts = {
            each: Post(texts.get(each, ""), media=media.get(each), date=dates[each])
            for each in {*texts, *media}
        }
        asked = posts if self._verifier and self._info.fact_checks else {}
        results = dict(
            zip(asked, self._inbox.archive.match(asked.values(), _MATCHES_KEPT), strict=True)
        )
        for wording in wordings:
            self._found.pop(wording, None)
        for wording in wordings:
            between()
            if wording in self._found:
                continue
            own = [row for row in vectors if row[0] == wording]
            self._settle(wording, posts.get(wording, Post()), results.get(wording), own, is_new)

    def _settle(
        self,
        wording: int,
        post: Post,
        result: Result | None,
        vectors: list[tuple[int, int, bytes]],
        is_new: bool,
    ) -> None:
        """Store a wording's answers and vectors, and put its tips in their story."""
        answers = lookups.answers_of(result, self._marks.thresholds)
        self._found[wording] = {answer.fact_check for answer in answers}
        if has_failed := is_from_plugin(result.error if result else None):
            logging.getLogger("dejacheck").warning("A plugin failed. Its tip will be tried again.")
            self._inbox.next_retry = time.monotonic() + _RETRY_SECONDS
        says_more = bool(result and result.unchecked)
        found, is_small_talk = list[int](), False
        if is_new:
            new = NewWording(
                wording,
                post.text,
                vector=vectors[0][2] if vectors else b"",
                media=post.media if isinstance(post.media, Media) else None,
                match=next((answer.fact_check for answer in answers if answer.is_match), None),
                says_more=says_more,
                has_no_claim=makes_no_claim(post.text, self._verifier),
                warned_of=lookups.warned_of(result),
            )
            found = self._placer.stories_for(new)
            is_small_talk = new.has_no_claim and not (answers or find_links(post.text))
        with self._inbox.write() as connection:
            update = "UPDATE wordings SET due = ? WHERE number = ? RETURNING number"
            due = DONE if self._info.embedded == 1 and not has_failed else ONCE_EMBEDDED
            if not column(connection, update, due, wording):  # It was erased meanwhile.
                return
            connection.executemany("INSERT INTO vectors VALUES (?, ?, ?)", vectors)
            select = "SELECT fact_check FROM answers WHERE wording = ?"
            gained = self._found[wording] - set(column(connection, select, wording))
            touched = lookups.store_answers(connection, wording, answers)
            if says_more and not is_new:
                touched += lookups.take_out(connection, wording)
            for story in touched:
                stories.recount(connection, story)
            if is_new:
                touched += lookups.place(connection, wording, found, is_small_talk)
            for story in touched:
                for fact_check in () if is_new else gained:
                    stories.note_candidate(connection, story, fact_check)
                stories.decide(connection, story, is_late=not is_new)


def _last_day_of(connection: Connection, wording: int) -> dt.date | None:
    (last,) = column(connection, "SELECT max(time) FROM tips WHERE wording = ?", wording)
    return dt.datetime.fromtimestamp(last, dt.UTC).date() if last else None
