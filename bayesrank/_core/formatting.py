"""Numbers as text. Tables, figures, reprs and prose all round here, so that they agree.

A frame says what its columns hold through `mark`, and `format_frame` prints them accordingly.
"""

import math
import re
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

MISSING = "–"
_MARKS = "bayesrank.columns"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# Commas that part nothing: within brackets or quotation marks, and between thousands.
_HARMLESS_COMMAS = re.compile(r"\([^()]*\)|\[[^][]*]|“.*”|^'.*'$|(?<=\d),(?=\d{3}\b)")
_FEWEST_DECIMALS, _USUAL_DECIMALS, _MOST_DECIMALS = 2, 3, 4


def decimals_for(mcse: float | None) -> int:
    """The decimals that a Monte Carlo error supports: it is at most about 3 in the last place.

    >>> decimals_for(0.008), decimals_for(0.002), decimals_for(None)
    (2, 3, 3)
    """
    if mcse is None or not 0 < mcse < math.inf:
        return _USUAL_DECIMALS
    return min(max(round(-math.log10(mcse)), 0), _MOST_DECIMALS)


def format_estimate(value: float, mcse: float | None = None) -> str:
    """A sampled quantity, to the digits that its Monte Carlo error supports.

    >>> format_estimate(2.71828, 0.01)
    '2.72'
    """
    return format_fixed(value, decimals_for(mcse))


def format_probability(value: float, mcse: float | None = None) -> str:
    """A sampled probability. Draws cannot show that it is exactly 0 or 1, so it never prints so.

    >>> format_probability(0.36812, 0.001), format_probability(1.0), format_probability(0, 0.008)
    ('0.368', '>0.999', '<0.01')
    """
    decimals = max(decimals_for(mcse), _FEWEST_DECIMALS)
    text, step = format_fixed(value, decimals), 10.0**-decimals
    if text == format_fixed(0, decimals):
        return f"<{step:.{decimals}f}"
    if text == format_fixed(1, decimals):
        return f">{1 - step:.{decimals}f}"
    return text


def format_share(value: float) -> str:
    """An observed share, which prints as 0 or 1 only when it is.

    >>> format_share(0), format_share(0.0002), format_share(59 / 300)
    ('0.000', '<0.001', '0.197')
    """
    exact = math.isclose(value, 1, rel_tol=1e-12) or value == 0
    return format_fixed(value, _USUAL_DECIMALS) if exact else format_probability(value)


def format_percent(value: float) -> str:
    """A level or an observed share in per cent, which prints as 0% or 100% only when it is.

    >>> format_percent(0.95), format_percent(59 / 300), format_percent(0.99999)
    ('95%', '19.7%', '>99.9%')
    """
    if not math.isfinite(value):
        return format_fixed(value, 0)
    share = format_share(value)
    bound = share[0] if share[0] in "<>" else ""
    return f"{bound}{100 * float(share.removeprefix(bound)):.1f}".removesuffix(".0") + "%"


def format_pvalue(value: float) -> str:
    """A p-value, with enough digits to keep it on its side of the usual significance levels.

    >>> [format_pvalue(p) for p in (0.677246, 0.003346, 0.05004, 4.512e-8, 0.0)]
    ['0.677', '0.0033', '0.05004', '4.5e-08', '<1e-300']
    """
    if math.isnan(value):
        return MISSING
    if value < 1e-300:
        return "<1e-300"
    if value < 1e-4:
        return f"{value:.1e}"
    decimals = max(_USUAL_DECIMALS, 1 - math.floor(math.log10(value)))
    while round(value, decimals) in {0.001, 0.005, 0.01, 0.05, 0.1} - {round(value, 12)}:
        decimals += 1
    return format_fixed(value, decimals)


def format_count(value: float) -> str:
    """A count, which weighted runs can make fractional.

    >>> format_count(12000), format_count(47.5)
    ('12,000', '47.5')
    """
    return format_fixed(value, 2, ",").rstrip("0").removesuffix(".")


def format_number(value: float, digits: int = 4) -> str:
    """Any other number, to `digits` significant digits, with its whole part unrounded.

    >>> [format_number(x) for x in (39.91284, 7612345.6, 0.5, 1.23456e-9)]
    ['39.91', '7612346', '0.5', '1.235e-09']
    """
    if not math.isfinite(value) or 10 ** (digits - 1) <= abs(value) < 1e12:
        return format_fixed(value, 0)
    return f"{value + 0.0:.{digits}g}"


def format_numbers(values: Iterable[float], digits: int = 4) -> list[str]:
    """Numbers with the same decimals, unless that leaves one with under two significant digits.

    >>> format_numbers([2.1, 13.25]), format_numbers([2.1, 3e-9]), format_numbers([50.0, 100.0])
    (['2.10', '13.25'], ['2.1', '3e-09'], ['50', '100'])
    """
    numbers = list(values)
    sizes = [abs(value) for value in numbers if math.isfinite(value) and value != 0]
    if all(size == int(size) and size < 1e12 for size in sizes):
        return [format_fixed(value, 0) for value in numbers]
    largest, smallest = (math.floor(math.log10(size)) for size in (max(sizes), min(sizes)))
    decimals = max(digits - 1 - largest, 1 - smallest, 0)
    if decimals > digits + 2 or largest + decimals > max(digits + 3, min(largest, 11)):
        return [format_number(value, digits) for value in numbers]
    return [format_fixed(value, decimals) for value in numbers]


def visible(text: str) -> str:
    r"""Spell out control characters, which would break a row or drive the terminal.

    >>> print(visible("two\nlines"))
    two\nlines
    """
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def mark(
    frame: "pd.DataFrame",
    *,
    probabilities: Iterable[Hashable] = (),
    estimates: Iterable[Hashable] = (),
    shares: Iterable[Hashable] = (),
    pvalues: Iterable[Hashable] = (),
    counts: Iterable[Hashable] = (),
    mcse: Mapping[Any, Any] | float | None = None,
) -> "pd.DataFrame":
    """Note in `frame.attrs` what its columns hold, and return it. The numbers stay unrounded.

    `probabilities` and `estimates` are sampled, and `shares` observed. `mcse` is one Monte Carlo
    error for all, or maps a column to its errors, of which the largest sets the column's digits.
    Marks survive sorting and selecting, but not renaming. Without a mark, integers are counts,
    and a column is known by `pvalue` in its name or `prob_` at its start.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"top": [0.9991, 0.2468]})
    >>> format_frame(mark(frame, probabilities=["top"], mcse={"top": [0.001, 0.007]}))["top"].values
    array(['>0.99', '0.25'], dtype=object)
    """
    kinds = {
        "probability": probabilities,
        "estimate": estimates,
        "share": shares,
        "pvalue": pvalues,
        "count": counts,
    }
    # Plain data only: pandas compares attrs in `concat` and writes them to Parquet as JSON.
    marks = dict(frame.attrs.get(_MARKS, {}))
    for kind, columns in kinds.items():
        for column in columns:
            errors = mcse.get(column) if isinstance(mcse, Mapping) else mcse
            marks[str(column)] = [kind, _largest(errors)]
    frame.attrs[_MARKS] = marks
    return frame


def marked_like(
    frame: "pd.DataFrame", source: "pd.DataFrame", columns: Mapping[str, str]
) -> "pd.DataFrame":
    """Give each of `columns` the mark of the column of `source` that it was taken from."""
    taken = {name: source.attrs[_MARKS][origin] for name, origin in columns.items()}
    frame.attrs[_MARKS] = frame.attrs.get(_MARKS, {}) | taken
    return frame


def format_frame(frame: "pd.DataFrame") -> "pd.DataFrame":
    """The same frame with every cell as text, following its marks."""
    import pandas as pd

    marks = frame.attrs.get(_MARKS, {})
    columns = {
        position: format_column(column, *marks.get(str(name), ()))
        for position, (name, column) in enumerate(frame.items())
    }
    return pd.DataFrame(columns, index=frame.index, dtype=object).set_axis(frame.columns, axis=1)


def format_column(
    column: "pd.Series", kind: str | None = None, mcse: float | None = None
) -> list[str]:
    """A column's cells as text."""
    if column.dtype.kind not in "iuf":
        gaps = column.isna().tolist()
        cells = zip(column.tolist(), gaps, strict=True)
        return [MISSING if gap else _format_cell(cell) for cell, gap in cells]
    values = column.to_numpy(dtype=float, na_value=math.nan).tolist()
    match kind or _kind_by_name(column):
        case "probability":
            return [format_probability(value, mcse) for value in values]
        case "estimate":
            return [format_estimate(value, mcse) for value in values]
        case "share":
            return [format_share(value) for value in values]
        case "pvalue":
            return [format_pvalue(value) for value in values]
        case "count":
            decimals = max((len(format_count(x).partition(".")[2]) for x in values), default=0)
            return [format_fixed(value, decimals, ",") for value in values]
    return format_numbers(values)


def _kind_by_name(column: "pd.Series") -> str | None:
    if column.dtype.kind != "f":
        return "count"
    if not column.dropna().between(0, 1 + 1e-9).all():
        return None
    if "pvalue" in str(column.name).split("_"):
        return "pvalue"
    return "probability" if str(column.name).startswith("prob_") else None


def _format_cell(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, tuple | list):
        return ", ".join(map(set_apart, cell))
    return format_number(cell) if isinstance(cell, float) else str(cell)


def _largest(errors: Any) -> float | None:
    if errors is None:
        return None
    each = [errors] if isinstance(errors, Real) else getattr(errors, "flat", errors)
    return max((float(error) for error in each if math.isfinite(error)), default=None)


def format_fixed(value: float, decimals: int, grouping: str = "") -> str:
    """A number with so many decimals, and never a negative zero."""
    return MISSING if math.isnan(value) else f"{value:z{grouping}.{decimals}f}"


def for_the_scores(direction: str) -> str:
    """The direction beside probabilities, where a bare "lower is better" would seem theirs."""
    return f"For the scores, {direction}."


def capitalised(words: str) -> str:
    """Words that open a label. Only a plain lower-case word changes: "pH" and "f1" are names."""
    first = words.split(" ")[0]
    return words[:1].upper() + words[1:] if first.isalpha() and first.islower() else words


def within_sentence(sentence: str) -> str:
    """A sentence that opens with a common word, as the end of another."""
    return sentence[:1].lower() + sentence[1:]


def counted(count: float, noun: str) -> str:
    """A number with its noun, such as "1 instance" or "1,200 runs"."""
    return f"{format_count(count)} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    """The plural of a regular noun.

    >>> plural("run"), plural("family"), plural("day")
    ('runs', 'families', 'days')
    """
    return re.sub("(?<=[^aeiou])y$", "ie", noun) + "s"


def set_apart(name: object) -> str:
    """A name for a list: in quotation marks, if its commas would pass for those of the list.

    >>> set_apart("F=0.5, CR=0.9"), set_apart("DE (0.5, 0.9)")
    ('“F=0.5, CR=0.9”', 'DE (0.5, 0.9)')
    """
    return f"“{name}”" if "," in _HARMLESS_COMMAS.sub("", str(name)) else str(name)


def value_text(value: object) -> str:
    """A descriptor's value as people write it: 5000, not 5000.0."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def joined(names: Iterable[str], limit: int = 6) -> str:
    """A list within a sentence.

    >>> joined(["GA"]), joined(["GA", "SA", "RS"]), joined("abcde", 2)
    ('GA', 'GA, SA and RS', 'a, b and 3 others')
    """
    words = list(map(set_apart, names))
    if len(words) > limit + 1:
        words = [*words[:limit], f"{len(words) - limit:,} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
