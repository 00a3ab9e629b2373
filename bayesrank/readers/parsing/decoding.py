"""Bytes to text, whichever program saved them."""

import codecs
import re

from bayesrank._core.errors import InputError

# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def decode(data: bytes, name: str) -> str:
    r"""Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with every line ending in "\n".

    >>> decode(b"caf\xe9\r\n", "menu.csv")
    'café\n'
    """
    text = _decode(data, name).replace("\ufeff", "").rstrip("\x00\x1a")
    if "\x00" in text:
        raise InputError(
            f"'{name}' is not text, nor a format that bayesrank reads. Save it as CSV."
        )
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if "\r" in text:
        # Python's csv module doubles the carriage return on Windows.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def _decode(data: bytes, name: str) -> str:
    wide = next((codec for mark, codec in _MARKS if data.startswith(mark)), _unmarked_utf16(data))
    try:
        return data.decode(wide or "utf-8")
    except UnicodeDecodeError as error:
        if wide:
            raise InputError(
                f"'{name}' is damaged at byte {error.start:,}. Save it again, as UTF-8."
            ) from None
    # Line by line, because files that were joined by hand mix the two encodings.
    return "".join(_utf8_or_windows(line) for line in data.splitlines(keepends=True))


def _utf8_or_windows(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        pass
    try:
        return line.decode("cp1252")
    except UnicodeDecodeError:
        return line.decode("latin-1")


def _unmarked_utf16(data: bytes) -> str | None:
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) <= len(head) / 4 or min(even, odd) > len(head) / 16:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
