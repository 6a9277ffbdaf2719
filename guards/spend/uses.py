"""Which files a script may import or start, told by their names alone. It errs towards more."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from guards.spend import may_be_script

_PYTHON_IMPORT = (
    r"(?m)(?:^|[;:])[ \t]*+(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^()]*|(?:\\\n|.)*)"
)
_JAVASCRIPT_IMPORT = r"""["'`]((?:\.\.?|[@~])(?:/[^"'`\s]{0,300})?)["'`]"""
_EXTENSION = r"\.(?:py|\w{0,2}sh|[cm]?[jt]s)\b"
# A file that works out the name of another may mean any word that it holds.
_COMPUTED_NAME = r"""import_module|__import__|["']-m["']|(?:python|PYTHON)\S{0,9} -m """
_RUNS_ANYTHING = r"subprocess|child_process|os\.system|exec|spawn"


def names_for(path: str) -> set[str]:
    """What another file may call it."""
    *folders, file = path.split("/")
    stem = file.rpartition(".")[0] or file
    if stem in ("__init__", "__main__", "index"):
        return {file, folders[-1] if folders else ""}
    return {file, stem} if "." in file else {f"/{file}"}


def paths_by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for path in paths:
        # A file without an extension may have a shebang.
        if may_be_script(path) or "." not in path.rpartition("/")[2]:
            for name in _remembered_names(path):
                index[name].append(path)
    return index


_remembered_names = lru_cache(maxsize=50_000)(names_for)


@lru_cache(maxsize=1024)
def names_used(path: str, text: str) -> frozenset[str]:
    names: set[str] = set()
    is_computed = re.search(_COMPUTED_NAME, text) is not None
    for extension in re.finditer(_EXTENSION, text):
        before = text[max(extension.start() - 100, 0) : extension.start()]
        stem = re.split(r"[^\w.$-]", before[::-1], maxsplit=1)[0][::-1]
        is_computed |= "$" in stem or not stem
        names.add(stem + extension[0])
    if is_computed:
        names.update(re.findall(r"[\w-]+", text))
    if not path.endswith(".py") or re.search(_RUNS_ANYTHING, text):
        names.update(re.findall(r"/[\w-]+", text))
    if _imports(text, names):
        names.update(path.split("/")[:-1], [""])
    return frozenset(names)


def _imports(text: str, names: set[str]) -> bool:
    """Adds the names of modules. True if one of them may be a package around the file."""
    is_inward = False
    for package, members in re.findall(_PYTHON_IMPORT, text):
        if package.partition(".")[0] not in sys.stdlib_module_names:
            names.update(set(re.findall(r"\w+", f"{package} {members}")))
            is_inward |= package != "" and not package.strip(".")
    for specifier in re.findall(_JAVASCRIPT_IMPORT, text):
        name = specifier.rstrip("/").rpartition("/")[2]
        names.update((name, name.removesuffix(".js")))
        is_inward |= not name.strip(".")
    return is_inward


def looks_like_a_script(path: str, text: str) -> bool:
    """Whether it does more at its top level than define things."""
    starts_something = (
        r"(?m)^(?:(?:for|while|with|try|await|void)\b|[\w.$]+\(|\((?:async|function|\()"
        r"|if\b(?! (?:typing\.)?TYPE_CHECKING)|(?:const|let|var) [^=\n]*= await )"
    )
    return (
        path.endswith("sh")
        or text.startswith("#!")
        or any(test in text for test in ("__main__", "require.main", "import.meta.main"))
        or re.search(starts_something, text) is not None
    )


def is_test(path: str) -> bool:
    return re.search(r"(^|/)(tests?|__tests__|spec)/", path) is not None
