"""Bytes as people really save them, turned into text; and text made safe to print."""

import codecs

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(data: bytes) -> str:
    """The codec that `data` announces or betrays, else UTF-8. Never depends on the locale."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Unmarked UTF-16 of mostly ASCII text has a NUL in every other byte.
    even, odd = data[0:64:2], data[1:64:2]
    if odd.count(0) > len(odd) * 0.6 and 0 not in even:
        return "utf-16-le"
    if even.count(0) > len(even) * 0.6 and 0 not in odd:
        return "utf-16-be"
    return "utf-8"


def decode(data: bytes) -> str:
    """Text with LF line ends and no byte order mark. Line numbers are those of the file."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if encoding.startswith("utf-8"):
            text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
        else:
            text = data.decode(encoding, "replace")
    # Shells drop NUL bytes, so one in the middle of a command must not disguise it.
    text = text.replace("\0", "").replace("\r\n", "\n")
    return text if "\n" in text else text.replace("\r", "\n")


def printable(text: str) -> str:
    """One line with control characters spelled out, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
