"""Spreading tasks over processes, each of which sets itself up once."""

import os
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import Any, TypeVar

from guards.core.errors import GuardsError

Task = TypeVar("Task")
Result = TypeVar("Result")

_BATCHES_A_WORKER_NEEDS = 3
_work: Callable[[Any], Any]


def in_batches(tasks: Sequence[Task], size: int) -> list[Sequence[Task]]:
    """Neighbours go to one worker, which then judges the blobs that they share once."""
    return [tasks[start : start + size] for start in range(0, len(tasks), size)]


def processes_for(batches: Sized) -> int:
    """Starting a process pays only if it has several batches to do."""
    return min(usable_cores(), len(batches) // _BATCHES_A_WORKER_NEEDS)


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
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(worker, setup))
    try:
        yield from pool.map(_run, tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(worker: Callable[..., Callable[[Any], Any]], setup: tuple[object, ...]) -> None:
    import signal
    import threading

    global _work
    # Ctrl-C reaches every process. A worker just ends, without a traceback of its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _work = worker(*setup)


def _end_with_parent() -> None:
    """The pool's own workers would wait for ever on a parent that was killed."""
    import multiprocessing

    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def _run(task: object) -> Any:
    try:
        return _work(task)
    except GuardsError as error:
        # A subclass would word its message afresh on arrival.
        raise GuardsError(str(error)) from None
