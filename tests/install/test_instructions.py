import pytest

from guards.install.instructions import SECTION, with_instructions, without_instructions
from guards.install.text_file import open_text
from tests.support import examine

TEXT = "# Notes\n\nCafé first.\n"


def add(path):
    file = open_text(path)
    file.save(with_instructions(file))


def remove(path):
    file = open_text(path)
    file.save(without_instructions(file, SECTION))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT, "utf-8"),
        (TEXT.rstrip(), "utf-8"),
        (TEXT + "\n\n", "utf-8"),
        (TEXT.replace("\n", "\r\n"), "utf-8"),
        (TEXT, "utf-8-sig"),
        (TEXT, "cp1252"),
        (TEXT.replace("\n", "\r\n"), "utf-16"),
        ("\ufeff" + TEXT, "utf-16-be"),
        ("", "utf-8"),
        ("\n", "utf-8"),
    ],
)
def test_the_section_goes_in_and_out_in_the_files_own_form(tmp_path, text, encoding):
    path = tmp_path / "AGENTS.md"
    path.write_bytes(text.encode(encoding))
    add(path)
    edited = path.read_bytes().decode(encoding)
    assert edited.startswith(text)
    assert "## Closing out" in edited
    assert edited.count("\r\n") in (0, edited.count("\n"))
    remove(path)
    assert path.read_bytes() == text.encode(encoding)


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ("<!-- guards:end -->\n", "<!-- guards:end -->\n\n## Style\n", "\n## Style\n"),
        ("<!-- guards:end -->\n", "<!-- guards:end -->\n## Style\n", "\n## Style\n"),
        (
            "<!-- guards:end -->\n",
            "- Name the ticket.\n<!-- guards:end -->\n",
            "\n- Name the ticket.\n",
        ),
        ("<!-- guards:end -->\n", "\n## Style\n", "\n## Style\n"),
        ("## Closing out", "## Finishing", "\n## Finishing\n"),
    ],
)
def test_what_the_user_wrote_since_stays(tmp_path, old, new, left):
    path = tmp_path / "AGENTS.md"
    path.write_text(TEXT)
    add(path)
    path.write_text(path.read_text().replace(old, new))
    remove(path)
    assert path.read_text() == TEXT + left


def test_the_guards_have_nothing_against_their_own_section():
    assert examine({"AGENTS.md": "\n".join(SECTION)}).findings == []
