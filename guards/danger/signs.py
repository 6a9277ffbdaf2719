"""The words without which a rule cannot fire on a library call. `readers.signs` gives the form.

A program that shows none of them, and starts no command, is not parsed. A rule that is missing
here has every program parsed. The tests hold each rule's own cases against its own entry.

Of a Python file that does show one, the functions that bear on it are judged first. Only if they
give a finding is the file judged whole.
"""

from guards.core.change import EMPTY_TREE
from guards.core.config import Config
from guards.core.document import Document
from guards.core.evidence import NO_EVIDENCE, WatchedTree
from guards.core.rule import FileGuard
from guards.readers.kinds import Kind, kind_of
from guards.readers.program.remembered import remembered
from guards.readers.signs import STARTS_A_COMMAND, words_of

_DOWNLOADS = "requests()|httpx*|aiohttp|urllib*|urlopen|urlretrieve|fetch()"
_JAVASCRIPT_DOWNLOADS = "fetch()|axios|got()|ky|undici|superagent|http()|https()"
_WRITES = "open()|write*()|createwritestream"
_STORES = "*mongo*|*motor*|*coll*|db|*database*|table|*model*|*sequelize*"
_RUNS_SQL = (
    "exec*()|query*()|run()|runsql|runasync|runquery|raw()|sql()|unsafe()|prepare()|batch()"
    "|fetch*()|command()|none()"
)
# A request can name its method, and what it does, in strings.
_BY_REQUEST = "*delete*|destroy|*expunge*|dele+method|request*()|post()|put()|patch()"

SIGNS = {
    "data-drop": (
        f"'drop'+'table'|'database'|'schema'|'keyspace'|'owned'+{_RUNS_SQL}"
        f" 'truncate'|'delete'+{_RUNS_SQL} javascript+drop|truncate|delete+any() {_BY_REQUEST}"
        " drop() dropdatabase dropall* droptable* dropschema dropcollection cleardatabase"
        " flushall flushdb delete*() javascript+del() truncate*() destroy()"
        f" clear()+*repository|typeorm remove()+{_STORES} sync()+force synchronize()"
        " callcommand alembic+downgrade"
    ),
    "fs-wipe": (
        "rmtree removetree rimraf javascript+del() unlink*() os+.remove"
        " os+importall+remove() fs|deno+remove*()|rm*()|emptydir*"
        f" {_WRITES}+authorizedkeys|bashrc|zshrc|bashprofile|zprofile|profile"
        "+home*|expand*|userprofile|untildify"
        f" {_WRITES}+'dev'|'physicaldrive*' {_WRITES}+boot+vmlinu*|init*"
        f" {_WRITES}+etc+passwd|shadow|group|sudoers|fstab"
    ),
    "git-history": "git() origin|remote*+push()",
    "guard-bypass": "git() hookspath git|*gitdir+hooks husky lefthook pre+commit+config",
    "infra-destroy": (
        "*delete*() *deletion*() *destroy*() terminate*() purge*() closeaccount* removebucket"
        f" {_BY_REQUEST}"
    ),
    "mail-delete": (
        "*delete*() deleted+store|*flags *expunge* dele() delbox exchangelib"
        " inbox()|trash()|junk()|sent()+empty()|wipe() mailbox+clear()|remove()|discard()"
        f" *gmail*|*google*|userid+messages()|threads()+remove() {_BY_REQUEST}"
    ),
    "remote-exec": (
        f"eval|exec|pickle|marshal|dill|runpy+{_DOWNLOADS}"
        f" javascript+eval|exec()|function()|vm+{_JAVASCRIPT_DOWNLOADS}"
    ),
}
# Harmless in itself, but it changes what a later call in another function means.
_SETS_THE_SCENE = f"chdir putenv git() {_DOWNLOADS}"
# IMAP deletes flagged mail when any function closes the mailbox.
_BEARS_ON_ANY_CALL = "deleted+store|*flags deletemessages"
_MAX_SHARE = 0.9  # of a file, for its essence to be worth judging first


def may_harm(program: Document, guard: FileGuard) -> bool:
    if not SIGNS.keys() >= set(guard.rule_names):
        return True
    # Custom rules judge commands alone.
    signs = " ".join([STARTS_A_COMMAND, *SIGNS.values()])
    words = words_of(program.path, program.text)
    if not words.show(signs):
        return False
    if kind_of(program.path, program.text) is not Kind.PYTHON or words.show(_BEARS_ON_ANY_CALL):
        return True
    from guards.readers.program.essence import essence

    text = essence(program.text, words.pieces_showing(f"{signs} {_SETS_THE_SCENE}"))
    if len(text) > _MAX_SHARE * len(program.text):
        return True
    clean_under = _configs_that_pass(text, program.path)
    if program.config not in clean_under and _is_clean(program.path, text, program.config, guard):
        clean_under.append(program.config)
    return program.config not in clean_under


@remembered(2_000_000)
def _configs_that_pass(text: str, path: str) -> list[Config]:
    """An edit to any other function leaves the essence as it was."""
    return []


def _is_clean(path: str, text: str, config: Config, guard: FileGuard) -> bool:
    tree = WatchedTree(EMPTY_TREE)
    document = Document(path, text, config, tree)
    is_found = any(True for rule in guard.rules(config) for _ in rule.check(document))
    return not is_found and not document.unchecked and tree.evidence() == NO_EVIDENCE
