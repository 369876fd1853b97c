"""Running a system on SemEval-2025 Task 7: Success@10 and the submission files."""

from pathlib import Path
from statistics import fmean

from dejacheck.archive.archive import Archive
from dejacheck.formats import submission
from dejacheck.formats.fact_checks import read_fact_checks
from dejacheck.formats.files import OnProblem
from dejacheck.formats.trec import Run
from dejacheck.records import Progress
from dejacheck.research.evaluation.metrics import means
from dejacheck.research.evaluation.runs import run_of, set_archive
from dejacheck.research.papers.ptex.task import CROSS, Task
from dejacheck.research.papers.tables import Table, models_of, write_record
from dejacheck.search.recipes.system import System


def task_archive(task: Task, folder: Path, on_problem: OnProblem, progress: Progress) -> Archive:
    return set_archive(folder, read_fact_checks(task.fact_checks, on_problem=on_problem), progress)


def run_tracks(
    archive: Archive, task: Task, system: System, device: str, progress: Progress
) -> dict[str, Run]:
    archive.use_system(system, device=device, progress=progress)
    runs = {}
    for name, track in task.tracks.items():
        posts = [task.posts[id] for id in task.asked(name) if id in task.posts]
        run = run_of(archive, posts, progress, track["fact_checks"])
        pool = track["fact_checks"]
        runs[name] = {id: submission.filled(run.get(id, []), pool) for id in task.asked(name)}
    return runs


def successes(task: Task, runs: dict[str, Run]) -> dict[str, float | None]:
    """Success@10 of each track with judged posts, and `monolingual`: the languages' mean."""
    found: dict[str, float | None] = {}
    for name, run in runs.items():
        judged = {post: task.qrels[post] for post in run if task.qrels.get(post)}
        found[name] = means(run, judged, ["success@10"])["success@10"] if judged else None
    cross = found.pop(CROSS)
    languages = [value for value in found.values() if value is not None]
    return found | {"monolingual": fmean(languages) if languages else None, CROSS: cross}


def shared_task(
    task: Task, system: System, out: Path, device: str, on_problem: OnProblem, progress: Progress
) -> Table:
    """Run a system on every track. Writes the submission files and the scores to `out`."""
    system = system.pinned()
    archive = task_archive(task, out / "archive", on_problem, progress)
    runs = run_tracks(archive, task, system, device, progress)
    mono = {post: ids for name, run in runs.items() if name != CROSS for post, ids in run.items()}
    for name, run in (("monolingual", mono), (CROSS, runs[CROSS])):
        submission.write_submission(out / f"{name}_predictions.json", run)
    labels = {"monolingual": "monolingual mean"}
    counts = {
        name: sum(bool(task.qrels.get(post)) for post in run)
        for name, run in (runs | {"monolingual": mono}).items()
    }
    scores = [
        [labels.get(name, name), counts[name], value]
        for name, value in successes(task, runs).items()
    ]
    title = f"{system.recipe.name} with {models_of(system)}, on {task.description}"
    table = Table("results", title, ["Track", "Judged posts", "Success@10"], scores, task.note)
    table.write(out)
    write_record(out, system=system.recipe.to_dict(), data=task.facts)
    return table
