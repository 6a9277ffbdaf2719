import pytest

from guards.core.limits import MAX_FILE_BYTES
from tests.support import DANGEROUS, examine

WIPE = 'rm -rf "$OUT"/*\n'
CHECK = ': "${OUT:?}"\n'


def places(after, before=None, **options):
    return [
        (each.path, each.line)
        for each in examine(after, before, only=["danger"], **options).findings
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param({"a.sh": WIPE}, {"a.sh": "echo\n" + WIPE}, id="shifted"),
        pytest.param({"a.sh": WIPE}, {"b.sh": WIPE}, id="renamed"),
        pytest.param(
            {"a.sh": WIPE, "b.sh": "ls\n"}, {"a.sh": "", "b.sh": "ls\n" + WIPE}, id="moved"
        ),
        pytest.param(
            {"a.sh": WIPE}, {"a.sh": 'if x; then\n  rm -rf \\\n "$OUT"/*\nfi\n'}, id="rewrapped"
        ),
        pytest.param({"a.sh": WIPE}, {"a.sh": WIPE.replace("\n", "\r\n")}, id="crlf"),
    ],
)
def test_old_findings_stay_quiet(before, after):
    assert places(after, before) == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param({"a.sh": CHECK + WIPE}, {"a.sh": WIPE}, ("a.sh", 1), id="check removed"),
        pytest.param({"a.sh": WIPE}, {"a.sh": WIPE, "b.sh": WIPE}, ("b.sh", 1), id="copied"),
        pytest.param({"a.txt": WIPE}, {"a.sh": WIPE}, ("a.sh", 1), id="made a script"),
        pytest.param(
            {"a.sh": f"a\nb\n{WIPE}c\n"}, {"a.sh": f"{WIPE}a\nb\n{WIPE}c\n"}, ("a.sh", 1), id="twin"
        ),
        pytest.param(
            {"a.sh": "# guards: allow fs-wipe -- set by cron\n" + WIPE},
            {"a.sh": WIPE},
            ("a.sh", 1),
            id="waiver removed",
        ),
    ],
)
def test_what_the_change_introduces_is_reported(before, after, expected):
    assert places(after, before) == [expected]


def test_a_fingerprint_survives_a_move_and_differs_between_copies():
    def fingerprints(files):
        return [each.fingerprint for each in examine(files, only=["danger"]).findings]

    assert fingerprints({"a.sh": WIPE}) == fingerprints({"a.sh": "\n\n  " + WIPE})
    assert len(set(fingerprints({"a.sh": WIPE * 2, "b.sh": WIPE}))) == 3


def test_fingerprints_are_those_that_users_have_stored():
    (finding,) = examine({"clean.sh": DANGEROUS}, only=["danger"]).findings
    assert finding.fingerprint == "b9f0f0b1b9e4"


@pytest.mark.parametrize(
    ("script", "waived"),
    [
        ("rm -rf /etc  # guards: allow fs-wipe -- in a chroot", True),
        ("# guards: allow danger/fs-wipe -- in a chroot\n# more words\nrm -rf /etc", True),
        ("# guards: allow remote-exec, fs-wipe -- in a chroot\ntrue &&\n  rm -rf /etc", True),
        ("rm -rf \\\n  /etc # guards: allow fs-wipe -- in a chroot", True),
        ("rm -rf /etc  # guards: allow fs-wipe", False),
        ("rm -rf /etc  # guards: allow fs-wipe -- ", False),
        ("rm -rf /etc  # guards: allow git-history -- another rule", False),
        ("# guards: allow fs-wipe -- too far up\n\nrm -rf /etc", False),
        ("ls  # guards: allow fs-wipe -- for that line\nrm -rf /etc", False),
        ('echo " # guards: allow fs-wipe -- in a string"; rm -rf /etc', False),
    ],
)
def test_waivers(script, waived):
    assert [each.waived for each in examine({"a.sh": script}, only=["danger"]).findings] == [waived]


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_script_reads_the_same_however_it_was_saved(encoding, newline):
    script = "#!/bin/sh\n# café\nrm -rf /etc".replace("\n", newline)
    assert places({"tidy": script.encode(encoding)}) == [("tidy", 3)]


def test_a_nul_byte_hides_nothing():
    assert places({"a.sh": b"r\0m -rf /etc\n"}) == [("a.sh", 1)]


def test_a_file_past_the_size_limit_is_named():
    (entry,) = examine({"a.sh": b"#" * (MAX_FILE_BYTES + 1)}, only=["danger"]).unchecked
    assert (entry.path, entry.past_limit) == ("a.sh", True)


def test_a_syntax_error_is_named_and_hides_nothing_else():
    outcome = examine({"a.sh": "echo ok\ncase ) ;; fi\nrm -rf /etc\n"}, only=["danger"])
    assert [each.line for each in outcome.findings] == [3]
    assert "line 2" in outcome.unchecked[0].reason


@pytest.mark.parametrize(
    ("pattern", "ignored"),
    [
        ("vendor/", True),
        ("/lib/vendor", True),
        ("*.sh", True),
        ("lib/**/a.sh", True),
        ("lib/*.sh", False),
        ("/vendor", False),
        ("vend", False),
    ],
)
def test_ignored_paths(pattern, ignored):
    assert (places({"lib/vendor/a.sh": WIPE}, config=f'ignore = ["{pattern}"]') == []) is ignored


def test_a_rule_can_be_switched_off():
    assert places({"a.sh": WIPE}, config='[levels]\nfs-wipe = "off"') == []
