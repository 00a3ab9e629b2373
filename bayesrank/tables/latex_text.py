"""Users' text in LaTeX, with no package and under any font encoding."""

import re
import unicodedata

from bayesrank._core.errors import listing, warn
from bayesrank._core.formatting import visible


def _pairs(characters: str, commands: str, template: str) -> dict[str, str]:
    return {
        character: template % command
        for character, command in zip(characters, commands.split(), strict=True)
    }


_COMMANDS = {
    **{character: f"\\{character}" for character in "_%&$#{}"},
    # After the \\ that ends a row, a bare [ or * would be read as its argument.
    **{character: f"{{{character}}}" for character in "[*"},
    '"': r"\texttt{\char34}",
    "\u00a0": "~",
    "–": "--",
    "—": "---",
    **_pairs(
        "\\^~<>|'`‘’“”…•°§¶†‡©®™£€¡¿",
        "backslash asciicircum asciitilde less greater bar quotesingle asciigrave quoteleft "
        "quoteright quotedblleft quotedblright ellipsis bullet degree section paragraph dagger "
        "daggerdbl copyright registered trademark sterling euro exclamdown questiondown",
        r"\text%s{}",
    ),
    **_pairs("ßæÆœŒøØłŁıåÅ", "ss ae AE oe OE o O l L i aa AA", r"\%s{}"),
    **_pairs(
        "ðÐþÞđĐŋŊ«»„",
        "dh DH th TH dj DJ ng NG guillemotleft guillemotright quotedblbase",
        r"{\fontencoding{T1}\selectfont\%s}",
    ),
    **_pairs(
        "αβγδεϵζηθϑικλμµνξπρσςτυφϕχψωΓΔΘΛΞΠΣΥΦΨΩ",
        "alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda mu mu "
        "nu xi pi rho sigma varsigma tau upsilon varphi phi chi psi omega Gamma Delta Theta Lambda "
        "Xi Pi Sigma Upsilon Phi Psi Omega",
        r"\ensuremath{\%s}",
    ),
    **_pairs("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "A B E Z H I K M N O P T X o", "%s"),
    **_pairs(
        "±×÷·≤≥≠≈∞→←↔↑↓∗★ℓ∑∏√∂∇∈∘⊕⊗≻≺∆",
        "pm times div cdot leq geq neq approx infty rightarrow leftarrow leftrightarrow uparrow "
        "downarrow ast star ell sum prod surd partial nabla in circ oplus otimes succ prec Delta",
        r"\ensuremath{\%s}",
    ),
    **_pairs("−′𝑎𝑣𝑤𝑧", "- ' a v w z", r"\ensuremath{%s}"),
    **_pairs("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0 1 2 3 4 5 6 7 8 9 + -- n", r"\textsuperscript{%s}"),
    **_pairs("₀₁₂₃₄₅₆₇₈₉", "0 1 2 3 4 5 6 7 8 9", r"\textsubscript{%s}"),
}
_ACCENTS = _pairs(
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
    "` ' ^ ~ = u . \" r H v d c k",
    "\\%s",
)
_LIGATURE = re.compile(r"([-,])(?=\1)")

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_POSSESSIVE = re.compile(r"(?<=[A-Za-z])'(?=s[ .,;])")
_QUOTED = re.compile(r"(?<![^\s(])'([^']+)'(?![^\s.,;:)])")
# A whole word only, so that a name such as lr=1e-3 stays as it is.
_POWER = re.compile(r"(?<![^ ])(-?\d(?:\.\d+)?)e(-?)\+?0*(\d+)(?=[.,;)]*(?: |$))")
_EXPONENT = re.compile(r"(?<=10)(?:\\textsuperscript\{[-\d]+\})+")
_LEVEL = re.compile(r"(?<= )alpha(?= = 0\.\d)")
_EQUATION = re.compile(r" ([=<]) (?=[\d(]|softmax)")


def typeset(text: str) -> str:
    r"""Sentences as a paper prints them, with its quotation marks, powers of ten and symbols.

    >>> print(typeset("Holm's test of 'lr=1e-3' gives 1e-12."))
    Holm's test of \textquoteleft{}lr=1e-3\textquoteright{} gives 10$^{-12}$.
    """
    text = _QUOTED.sub(r"‘\1’", _POSSESSIVE.sub("’", text))
    text = _EQUATION.sub("\u00a0\\1\u00a0", powers_of_ten(_LEVEL.sub("α", text)))
    return _EXPONENT.sub(_as_one_exponent, escape_latex(text)).replace(r"\textquoteright{}s", "'s")


def powers_of_ten(text: str) -> str:
    """Write out the exponents of the numbers in a sentence.

    >>> powers_of_ten("4.5e-08, or below 1e-300")
    '4.5×10⁻⁸, or below 10⁻³⁰⁰'
    """
    return _POWER.sub(_power_of_ten, text)


def _as_one_exponent(superscripts: re.Match[str]) -> str:
    return "$^{" + re.sub(r"[^-\d]|-(?=-)", "", superscripts[0]) + "}$"


def _power_of_ten(number: re.Match[str]) -> str:
    factor = "" if number[1] == "1" else f"{number[1]}×"
    return f"{factor}10{(number[2] + number[3]).translate(_RAISED)}"


def escape_latex(text: str) -> str:
    r"""Text that LaTeX prints character for character.

    A character that pdfLaTeX has no glyph for, such as a Chinese one, prints there as its code
    point, with a warning now. XeLaTeX and LuaLaTeX get the character itself.

    Parameters
    ----------
    text : str
        A name, a caption or a sentence.

    Examples
    --------
    >>> print(escape_latex("(μ+λ)_É 5%"))
    (\ensuremath{\mu}+\ensuremath{\lambda})\_\'{E} 5\%
    """
    characters = unicodedata.normalize("NFC", visible(text))
    spelt = {character: _spell(character) for character in characters}
    if unknown := [character for character, latex in spelt.items() if latex is None]:
        warn(
            f"pdfLaTeX has no glyph for {listing(unknown)} in '{text}', and will print code "
            "points. Compile with XeLaTeX or LuaLaTeX and a font that has them, or rename it."
        )
    breaks = {found.start() for found in _LIGATURE.finditer(characters)}
    return "".join(
        (spelt[character] or _by_engine(character)) + ("{}" if position in breaks else "")
        for position, character in enumerate(characters)
    )


def _spell(character: str) -> str | None:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if character.isascii():
        return character
    base, *accents = list(unicodedata.normalize("NFD", character))
    if not accents or not all(accent in _ACCENTS for accent in accents):
        return None
    latex = _spell(base)
    if latex is None:
        return None
    for accent in accents:
        latex = f"{_ACCENTS[accent]}{{{latex}}}"
    return rf"{{\fontencoding{{T1}}\selectfont{latex}}}" if r"\k{" in latex else latex


def _by_engine(character: str) -> str:
    return rf"\ifdefined\Umathchar{{{character}}}\else{{[U+{ord(character):04X}]}}\fi{{}}"
