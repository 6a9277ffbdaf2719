"""Hook runs on their way into the ledger, one file each.

Writing one takes no lock and no SQLite, so a hook loses nothing by not waiting for its turn.
"""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from guards.ledger.store import ledger_path

QUEUE_VERSION = 1

Fields = Mapping[str, object]


def enqueue(common_dir: str, run: Fields, findings: Sequence[Fields]) -> None:
    folder = _folder(common_dir)
    os.makedirs(folder, exist_ok=True)
    now = time.time_ns()
    place = os.path.join(folder, f"{now}-{os.urandom(6).hex()}")
    entry = {"version": QUEUE_VERSION, "run": {"at": now / 1e9, **run}, "findings": findings}
    # Not synced: after a power cut, a run's record is not worth a slower hook.
    try:
        with open(f"{place}.tmp", "x", encoding="ascii") as file:
            file.write(json.dumps(entry))
        os.replace(f"{place}.tmp", f"{place}.json")
    except OSError:  # on a full disk, each run would leave one more
        with suppress(OSError):
            os.unlink(f"{place}.tmp")
        raise


def queued(common_dir: str) -> list[str]:
    """The files' paths, oldest first."""
    folder = _folder(common_dir)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(".json")]


def read_queued(common_dir: str) -> Iterator[tuple[str, list[Fields]]]:
    """Each file with its run and findings: none if it is damaged. A newer file is left alone."""
    for place in queued(common_dir):
        try:
            with open(place, "rb") as file:
                entry = json.load(file)
            if entry["version"] > QUEUE_VERSION:
                continue
            run = dict(entry["run"])
            events: list[Fields] = [run, *(run | each for each in entry["findings"])]
        except FileNotFoundError:
            continue
        except (ValueError, KeyError, TypeError):
            events = []
        yield place, events


def ledger_looks_sound(common_dir: str) -> bool:
    """Whether it is there, writable and a database, as far as shows without importing SQLite."""
    with suppress(OSError), open(ledger_path(common_dir), "r+b") as file:
        return file.read(15) == b"SQLite format 3"
    return False


def _folder(common_dir: str) -> str:
    return os.path.join(common_dir, "guards", "queue")
