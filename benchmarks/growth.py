"""How the cost grows with files, file size and commits."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.samples import history, script
from benchmarks.timing import Bench, Job, Row

_COMMITS = 1000


def measure(bench: Bench, clones: Iterable[Path]) -> Iterator[Row]:
    sizes = {
        "files": [{f"s{n}.sh": script(2000, n) for n in range(count)} for count in (50, 500)],
        "file size": [{"s.sh": script(size)} for size in (20_000, 200_000)],
    }
    for name, pair in sizes.items():
        folders = [bench.repository(f"{name} {n}", files) for n, files in enumerate(pair)]
        jobs = [Job([bench.guards, "check", "--all"], folder) for folder in folders]
        small, large = bench.medians(jobs, rounds=3)
        yield f"ten times the {name}", f"{large / small:.1f} times", "12"

    short, long = (_generated(bench, count) for count in (_COMMITS, 10 * _COMMITS))
    few, many = (
        bench.run(Job([bench.guards, "calibrate", "--history"], each)) for each in (short, long)
    )
    yield "ten times the commits", f"{many.seconds / few.seconds:.1f} times", "12"
    yield f"memory for {10 * _COMMITS:,} commits", f"{many.mebibytes:.0f} MiB a process", "200 MB"
    yield _against_git(bench, long, "generated", 10 * _COMMITS)
    yield from (_against_git(bench, clone, clone.resolve().name, _COMMITS) for clone in clones)


def _generated(bench: Bench, commits: int) -> Path:
    folder = bench.repository(f"history {commits}", {})
    bench.run(Job(["git", "fast-import", "--quiet"], folder, history(commits)))
    return folder


def _against_git(bench: Bench, folder: Path, name: str, commits: int) -> Row:
    log = Job(["git", "log", "-p", "-U0", "--no-merges", f"-{commits}"], folder)
    (git,) = bench.medians([log], rounds=3)
    replay = bench.run(Job([bench.guards, "calibrate", "--max-commits", str(commits)], folder))
    return (
        f"history, {name}",
        f"{replay.seconds / git:.0f} times git log ({replay.seconds:.0f} s)",
        "20",
    )
