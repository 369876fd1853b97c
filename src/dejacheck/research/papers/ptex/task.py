"""A folder of SemEval-2025 Task 7: its posts, its pairs, and which posts each track asks about."""

from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from dejacheck.errors import InputError
from dejacheck.formats import files, json_items
from dejacheck.formats.fact_checks import read_fact_checks
from dejacheck.formats.files import OnProblem
from dejacheck.formats.posts import read_posts
from dejacheck.formats.trec import Qrels, read_qrels
from dejacheck.records import Post, Problem
from dejacheck.research.evaluation import sets
from dejacheck.research.training.labels import Labelled, hold_out
from dejacheck.text.language import language_code

CROSS = "crosslingual"
TRIAL = "semeval25-trial"
Tracks = dict[str, dict[str, list[str]]]
"""For each language, and for `crosslingual`, its lists of ids under their names in tasks.json."""
_GOLD = ("*pairs*.csv", "*mapping*.csv", "*reference*.json")
_DEV_SHARE = 0.5


@dataclass(frozen=True)
class Task:
    """`is_official` says that the tracks are from tasks.json, and were not made from the pairs."""

    fact_checks: Path
    posts: dict[str, Post]
    tracks: Tracks
    qrels: Qrels
    split: str
    is_official: bool

    def asked(self, track: str) -> list[str]:
        return self.tracks[track].get(f"posts_{self.split}", [])

    @property
    def description(self) -> str:
        count = len({post for track in self.tracks for post in self.asked(track)})
        kind = "posts" if self.split == "all" else f"{self.split} posts"
        return f"the {count:,} {kind} of {self.fact_checks.resolve().parent.name}"

    @property
    def note(self) -> str:
        if self.is_official:
            return ""
        return (
            "There is no tasks.json, so the tracks were made from the pairs, and each searches all "
            f"{len(self.tracks[CROSS]['fact_checks']):,} fact-checks."
        )

    @property
    def facts(self) -> dict[str, object]:
        return {"fact_checks": str(self.fact_checks), "posts": len(self.posts), "split": self.split}


def read_task(
    folder: Path, split: str | None, on_problem: OnProblem, *, needs_training_posts: bool = False
) -> Task:
    """Read the task's folder, or the fetched set of this name. Raises `InputError`.

    `split` defaults to test, else dev. With no tasks.json it is all the judged posts, unless some
    are needed for training.
    """
    if str(folder) == TRIAL and not folder.exists():
        folder = sets.fetched_folder(TRIAL)
    fact_checks = _one(folder, "*fact_checks.csv")
    qrels: Qrels = {}
    for path in (path for pattern in _GOLD for path in sorted(folder.glob(pattern))):
        for post, ids in read_qrels(path, on_problem=on_problem).items():
            qrels.setdefault(post, set()).update(ids)
    posts = {
        post.id: post for post in read_posts(_one(folder, "*posts.csv"), on_problem=on_problem)
    }
    if is_official := (folder / "tasks.json").exists():
        tracks = _read_tracks(folder / "tasks.json")
        _check_ids(folder, tracks, _languages(fact_checks).keys(), posts.keys(), on_problem)
        split = split or ("test" if "posts_test" in tracks[CROSS] else "dev")
    elif qrels.keys() & posts.keys():
        tracks = _tracks_from_pairs(fact_checks, posts, qrels)
        split = split or ("dev" if needs_training_posts else "all")
    else:
        raise InputError(f"{folder} has no tasks.json, and no pairs to make the tracks from")
    task = Task(fact_checks, posts, tracks, qrels, split, is_official)
    if not any(map(task.asked, tracks)):
        raise InputError(f"{folder} has no posts_{split}: choose another --split")
    return task


def _one(folder: Path, pattern: str) -> Path:
    if paths := sorted(folder.glob(pattern)):
        return paths[0]
    raise InputError(f"{folder} has no {pattern.lstrip('*')}: give the shared task's folder")


def _read_tracks(path: Path) -> Tracks:
    text = files.read_text(path)
    try:
        layout = json_items.loads(text)
        parts = {**layout["monolingual"], CROSS: layout[CROSS]}
        return {
            name: {"fact_checks": list(map(str, part["fact_checks"]))}
            | {key: list(map(str, ids)) for key, ids in part.items()}
            for name, part in parts.items()
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not laid out as docs/ptex.md shows ({cause})") from None


def _languages(fact_checks: Path) -> dict[str, str]:
    """By id. The file's bad rows are reported when it is imported."""
    records = read_fact_checks(fact_checks, on_problem=lambda problem: None)
    return {record.id: language_code(record.language) for record in records}


def _check_ids(
    folder: Path, tracks: Tracks, records: Set[str], posts: Set[str], on_problem: OnProblem
) -> None:
    """A fact-check that was not read leaves its pool. Such a post is still asked, and missed."""
    for name, track in tracks.items():
        for key, ids in track.items():
            known = records if key == "fact_checks" else posts
            if unknown := [id for id in ids if id not in known]:
                reason = f"{len(unknown):,} of its {key} have no usable row, such as {unknown[0]}"
                on_problem(Problem(f"{folder / 'tasks.json'}, {name}", reason, skipped=False))
        track["fact_checks"] = [id for id in track["fact_checks"] if id in records]


def _tracks_from_pairs(fact_checks: Path, posts: dict[str, Post], qrels: Qrels) -> Tracks:
    """A post with an answer in its own language is in that track, and any other is crosslingual."""
    languages = _languages(fact_checks)
    judged = [Labelled(posts[id], answers) for id, answers in qrels.items() if id in posts]
    dev = {item.post.id for item in hold_out(judged, _DEV_SHARE, seed=0)[1]}
    pool = list(languages)
    tracks: Tracks = {CROSS: {"fact_checks": pool}}
    for item in judged:
        id, language = item.post.id, str(item.post.extra.get("language") or "")
        is_own = language_code(language) in {languages.get(answer) for answer in item.answers}
        track = tracks.setdefault(language if language and is_own else CROSS, {"fact_checks": pool})
        for split in ("all", "dev" if id in dev else "train"):
            track.setdefault(f"posts_{split}", []).append(id)
    return dict(sorted(tracks.items()))
