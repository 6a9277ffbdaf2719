"""Spreading tasks over processes, each of which sets itself up once."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # the most that Windows can wait on


def in_workers(
    worker: Callable[..., Callable[[Task], Result]],
    setup: tuple[object, ...],
    tasks: Sequence[Task],
    processes: int,
) -> Iterator[Result]:
    """`worker(*setup)(task)` for each task, in order. Fewer than two processes means this one."""
    if processes < 2:
        yield from map(worker(*setup), tasks)
        return
    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(worker, setup))
    try:
        yield from pool.map(_run, tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(worker: Callable[..., Callable[[Any], Any]], setup: tuple[object, ...]) -> None:
    global _work
    # Ctrl-C reaches every process. A worker just ends, without a traceback of its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _work = worker(*setup)


def _end_with_parent() -> None:
    """The pool's own workers would wait for ever on a parent that was killed."""
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def _run(task: object) -> Any:
    return _work(task)
