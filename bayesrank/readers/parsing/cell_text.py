"""What the text of one cell says: a number, a failure, or that nothing was run."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Kind = Literal["number", "blank", "failed", "text"]

_NOT_RUN = re.compile(
    r"-*|\.+|\?|/|x|×|n[./]? ?[ad]\.?|-?nan|null|none|nil|missing|<na>|#n/a|\\n|"
    r"not[ _]?(run|available|applicable|reported)|skipped"
)
_FAILED = re.compile(
    r"timed?[ _-]?out|t[./]?o\.?|m[./]?o\.?|tle?|mle|oo[mt]|dnf|dnc|dsq|crash(ed)?|fail(ed|ure)?|"
    r"err(or)?|mem[ _-]?out|out[ _-]of[ _-](memory|time)|(time|memory)[ _-]?limit|killed|"
    r"abort(ed)?|diverged|infeasible|unsolved|segfault|exception|did not finish|"
    r"> ?\d[\d.,]* ?[smh]?"
)
_LOOKALIKES = str.maketrans(
    dict.fromkeys("−–—‐‑‒", "-") | dict.fromkeys("\u200b\u200e\u200f\u2060") | {"’": "'"}
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_STYLE = re.compile(
    r"\\(?:text(?:bf|it|rm|tt|sc|sf)?|math(?:bf|it|rm)|emph|underline|uline|bm|boldsymbol|num|mbox|"
    r"bf(?:series)?|it|em|small|tiny|scriptsize|footnotesize|boldmath)(?![a-zA-Z])|"
    r"\\(?:cell|row|text)?color(?:\[\w+\])?\{[^{}]*\}|"
    r"</?(?:b|i|u|em|strong|ins|sub|small|mark|span|font)(?: [^<>]*)?>"
)
_FOOTNOTE = re.compile(
    r"\^\{?(?:(?:\\[a-z]+ ?)+|[a-z]+(?:, ?[a-z])*|[*†‡+=-]+(?!\d))\}?|<sup>[^<]*</sup>|"
    r"\\(?:text)?d?dag(?:ger)?(?:dbl)?|\\(?:textsuperscript|tnote)\{[^{}]*\}"
)
# The outcome of a test, as LaTeX writes it.
_TEST_MARK = re.compile(
    r"\\(?:(?:text)?(?:bullet|openbullet|uparrow|downarrow)|circ|approx|sim(?:eq)?|equiv|ast|star|"
    r"(?:black|big|var)?triangle(?:up|down)?|leftrightarrow|[on]?(?:plus|minus)|diamond|checkmark)"
    r"(?![a-z])"
)
# A number in braces straight after another, as in 93.1\std{2}, is its spread.
_BRACED_SPREAD = re.compile(r"(?<=\d)[}$ ]*(?:\\(?!times|cdot)[a-z]+[$ ]*)?\{[{$ ]*(?=\.?\d)")
_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)"
_ASIDE = r"[-+]?[.,]?\d[\d.,]*(?:e[-+]?\d+)? ?%?"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?[€£]? ?(?P<digits>{_DIGITS})(?:[ed](?P<exponent>[-+]?\d{{1,4}}))?"
    r" ?(?P<unit>%|€|£|ms|s|sec|min|h|[kmg]b)?"
    rf"(?P<spread> ?_?± ?{_ASIDE}| ?[(\[] ?±? ?{_ASIDE}(?:[,;] {_ASIDE})? ?[)\]]|_{_ASIDE}|"
    r"\+\d+[.,]\d+(?:e[-+]?\d+)?){0,3}"
    r"(?P<mark> ?[†‡§•◦∘●○↑↓↔▲▼△▽★⋆∗✓🥇🥈🥉≈∼=+~-]+| ?\([-+=≈∼~•↑↓]\))?"
)
_GROUPED = {
    ".": re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?"),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?"),
}
_UNMARKED = re.compile(r"[A-Za-z0-9.,%-]*")
# Three places after a point may be thousands.
_UNAMBIGUOUS = re.compile(r"-?[0-9]+(\.([0-9]{1,2}|[0-9]{4,}))?")
_LONGEST = 400


@dataclass(frozen=True, slots=True)
class Cell:
    """A number has a value for each decimal mark under which its text is well formed."""

    kind: Kind
    with_point: float | None = None
    with_comma: float | None = None
    unit: str = ""
    has_spread: bool = False
    mark: str = ""


@lru_cache(maxsize=4096)
def parse_cell(text: str) -> Cell:
    r"""Read a cell as people type and typeset it.

    >>> parse_cell(r"\textbf{−0.93} $\pm$ 0.01").with_point
    -0.93
    >>> parse_cell("1,234").with_point, parse_cell("1,234").with_comma
    (1234.0, 1.234)
    >>> parse_cell("DNF").kind, parse_cell("n/a").kind
    ('failed', 'blank')
    """
    if len(text) > _LONGEST:
        return Cell("text")
    if _UNAMBIGUOUS.fullmatch(text):
        return Cell("number", float(text), None if "." in text else float(text))
    plain = text.lower() if _UNMARKED.fullmatch(text) else _plain(text)
    if number := _NUMBER.fullmatch(plain):
        point, comma = (_value(number, mark) for mark in ".,")
        if point is None and comma is None:
            return Cell("text")
        unit, mark = number["unit"] or "", (number["mark"] or "").strip()
        return Cell("number", point, comma, unit, bool(number["spread"]), mark)
    if infinite := re.fullmatch(r"([-+]?)(?:inf|infinity|∞|\\infty)", plain):
        return Cell("number", float(f"{infinite[1]}inf"), float(f"{infinite[1]}inf"))
    if _NOT_RUN.fullmatch(plain) or re.fullmatch(r"(nan|-+) ?([±+] ?(nan|-+)|\((nan|-+)\))", plain):
        return Cell("blank")
    return Cell("failed" if _FAILED.fullmatch(plain) else "text")


def _plain(text: str) -> str:
    text = re.sub("(?<=10)[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda m: "^" + m[0].translate(_SUPERSCRIPTS), text)
    # Any other superscript is a footnote, and normalising would make it a digit of the number.
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈ]", "", text)
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).lower()
    text = _FOOTNOTE.sub("", _STYLE.sub("", re.sub(r"<sub>(?=[\d.])", "±", text)))
    text = _BRACED_SPREAD.sub("±", _TEST_MARK.sub("•", text))
    text = re.sub(r"\\(?:text)?pm|\+/-|\+-|&plusmn;", "±", text.replace("\\%", "%"))
    text = re.sub(r"\\[,;:! ]|~(?=.)", " ", re.sub(r"[{}$*`]|\\[()]", "", text))
    text = re.sub(r"(?<=\d) ?(?:\\times|\\cdot|[×x·]) ?10\^", "e", " ".join(text.split()))
    return text.strip("_'\" ")


def _value(number: re.Match[str], mark: str) -> float | None:
    digits = number["digits"].replace(" ", "").replace("'", "")
    other = "," if mark == "." else "."
    # Nobody groups the digits before an exponent, or groups them in two ways.
    ungrouped = number["exponent"] or digits != number["digits"]
    if not _GROUPED[mark].fullmatch(digits) or (ungrouped and other in digits):
        return None
    digits = digits.replace(other, "").replace(mark, ".")
    return float(f"{number['sign']}{digits}e{number['exponent'] or 0}")
