"""A throwaway repository, built from commits that are described in memory."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from guards.git.process import GitError
from guards.git.repository import Repository

DEFAULT_AUTHOR = "Fixture <fixture@example.com>"


class Draft(NamedTuple):
    """A commit and its own parent, each with all of its files."""

    before: Mapping[str, str]
    after: Mapping[str, str]
    message: str = "Change the project"
    author: str = DEFAULT_AUTHOR


@contextmanager
def scratch_history(drafts: Sequence[Draft]) -> Iterator[tuple[Repository, list[str]]]:
    """The repository, and each draft's commit. No two drafts share any history."""
    environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    with tempfile.TemporaryDirectory(prefix="guards-") as temporary:
        folder = Path(temporary)
        with _only_in_environment(environment):
            commits = _import(drafts, folder)
        with Repository(str(folder / "history.git"), environment) as repository:
            yield repository, commits


def _import(drafts: Sequence[Draft], folder: Path) -> list[str]:
    import git

    stream, marks = folder / "stream", folder / "marks"
    with stream.open("wb") as file:
        for number, draft in enumerate(drafts, 1):
            file.write(b"reset refs/heads/draft\n")
            file.writelines(_commit("", draft.before, "Start the project", DEFAULT_AUTHOR))
            file.writelines(_commit(f"mark :{number}\n", draft.after, draft.message, draft.author))
    try:
        with (
            git.Repo.init(folder / "history.git", bare=True, expand_vars=False) as repository,
            stream.open("rb") as file,
        ):
            repository.git.fast_import("--quiet", export_marks=str(marks), istream=file)
    except git.GitCommandError as error:
        raise GitError(f"cannot build the fixture history: {error.stderr.strip()}") from None
    ids = dict(line.split() for line in marks.read_text().splitlines())
    return [ids[f":{number}"] for number in range(1, len(drafts) + 1)]


def _commit(mark: str, files: Mapping[str, str], message: str, author: str) -> Iterator[bytes]:
    yield f"commit refs/heads/draft\n{mark}committer {author} 1700000000 +0000\n".encode()
    yield _data(message)
    yield b"deleteall\n"
    for path, text in files.items():
        quoted = "".join(f"\\{byte:03o}" for byte in path.encode())
        yield f'M 100644 inline "{quoted}"\n'.encode() + _data(text)


def _data(text: str) -> bytes:
    content = text.encode()
    return b"data %d\n%s\n" % (len(content), content)


@contextmanager
def _only_in_environment(environment: Mapping[str, str]) -> Iterator[None]:
    """GitPython can add to the environment of its git, but can take nothing out of it."""
    saved = dict(os.environ)
    os.environ.clear()
    os.environ.update(environment)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)
