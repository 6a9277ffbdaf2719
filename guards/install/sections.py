"""Lines of ours between two marker lines, inside a file of the user's."""

from collections.abc import Sequence

from guards.install.text_file import lines_of


def has_section(text: str, section: Sequence[str]) -> bool:
    return any(line.strip() == section[0] for line in lines_of(text))


def without_section(text: str, section: Sequence[str]) -> str:
    """Lines that the user has since written between the markers stay."""
    lines = lines_of(text)
    bare = [line.strip() for line in lines]
    if section[0] not in bare:
        return text
    start = bare.index(section[0])
    closed = section[-1] in bare[start:]
    end = bare.index(section[-1], start) + 1 if closed else len(lines)
    # Each of our lines goes once and in order, so a line that the user repeats is theirs.
    ours = [line.strip() for line in section]
    theirs = []
    for line, words in zip(lines[start:end], bare[start:end], strict=True):
        if words in (ours if words else ours[:2]):
            del ours[: ours.index(words) + 1]
        else:
            theirs.append(line)
    return "".join([*lines[:start], *theirs, *lines[end:]])
