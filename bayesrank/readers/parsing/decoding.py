"""Bytes to text, whichever program saved them."""

import re
from math import inf

from charset_normalizer import from_bytes

from bayesrank._core.errors import InputError

# Of those that fit, the first is taken. The library's own ranking goes by natural language, and
# takes a short table with a "λ" in UTF-8 for Windows-1252; it only settles the unmarked byte order.
_PREFERENCE = {"utf_32": 0, "utf_16": 0, "utf_8": 1, "cp1252": 2, "latin_1": 3}
_PREFERENCE |= {"utf_16_le": 4, "utf_16_be": 4}
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def decode(data: bytes, name: str) -> str:
    r"""Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with every line ending in "\n".

    >>> decode(b"caf\xe9\r\n", "menu.csv")
    'café\n'
    """
    fits = from_bytes(data, cp_isolation=[*_PREFERENCE], threshold=inf, preemptive_behaviour=False)
    matches = sorted(fits, key=lambda fit: min(_PREFERENCE[e] for e in fit.could_be_from_charset))
    texts = (str(match).replace("\ufeff", "").rstrip("\x00\x1a") for match in matches)
    # Almost any bytes pass for UTF-16, but then their line ends vanish.
    lined = (text for text in texts if "\n" in text or "\r" in text or b"\n" not in data)
    if (text := next((text for text in lined if "\x00" not in text), None)) is None:
        raise InputError(
            f"'{name}' is not text, nor a format that bayesrank reads, or it is damaged. "
            "Save it as CSV."
        )
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if "\r" in text:
        # Python's csv module doubles the carriage return on Windows.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text
