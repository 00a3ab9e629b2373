"""Which lines of numbers among the scores are something else: sizes, flags, costs or bounds.

A line is a column of a wide table, or a row. Its name and its numbers each earn up to three points
against it. With three in all it is no score, and with two it is doubtful.
"""

from collections import Counter
from collections.abc import Sequence
from string import digits

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import listing
from bayesrank._core.questions import question
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import is_fraction
from bayesrank.readers.roles.assignment import ColumnRoles

_EDGE, _MOST_COMPARED = 6, 50


@np.errstate(all="ignore")  # the largest float is a common penalty
def find_strays(
    plan: ColumnRoles, names: Sequence[str], lines: Floats, kind: str, suspicion: Sequence[int]
) -> list[int]:
    """The positions of the lines that hold no scores of a `kind`, algorithm or instance."""
    plain = np.array(suspicion) <= min(max(min(suspicion), 0), 1)
    if not plain.any():
        return []
    fractional = plain & is_fraction(lines).any(axis=1)
    enough = max(1, plain.sum() / 2) if kind == "instance" else 1
    core = np.flatnonzero(fractional if fractional.sum() > enough else plain)
    core = core[:: -(-len(core) // _MOST_COMPARED)]
    numbers = {
        n: unlikeness(lines[n], lines[core[core != n]], kind)
        for n, points in enumerate(suspicion)
        if names[n] not in plan.options.keep
        and (points > 0 or (points == 0 and len(names) > 2 and min(n, len(names) - 1 - n) < _EDGE))
    }
    higher, leaders = plan.options.higher_is_better, []
    for n in (n for n in numbers if not core[0] < n < core[-1]):
        others = lines[core[core != n]]
        # An algorithm may go its own way, unless it wins by that. Ours may be perfect, though.
        leads = ((lines[n] > others) if higher else (lines[n] < others)).all(axis=0).mean() > 0.6
        if leads and higher is not None and kind == "algorithm" and (n < core[0] or lines[n].any()):
            leaders.append(n)
        suspect = suspicion[n] or n in leaders or (numbers[n] and kind == "instance")
        if suspect and numbers[n] < 2 and _out_of_step(lines[n], others, kind):
            numbers[n] = 1 if suspicion[n] else 2
    marked = [n for n in numbers if suspicion[n] + numbers[n] > 0]
    clear = [n for n in core.tolist() if n not in marked] or core.tolist()
    found: dict[str, list[int]] = {v: [] for v in ("score", "stray", "kept", "dropped", "open")}
    for n in marked:
        side, others = int(n > clear[-1]) - int(n < clear[0]), lines[[m for m in clear if m != n]]
        verdict = _verdict(names[n], suspicion[n], numbers[n], side, lines[n], others, kind)
        if verdict in {"dropped", "odd"}:
            changes = _changes_winner([*others, lines[n]], kind, higher)
            verdict = "open" if changes else verdict.replace("odd", "kept")
        if n in leaders and (verdict == "kept" or (verdict == "score" and numbers[n] > 1)):
            verdict = "open"
        if kind == "algorithm" and verdict != "score":
            steady = not suspicion[n] and _may_be_steady(names[n], lines[n], others, n in leaders)
            verdict = "kept" if steady or names[n].lower() == "oracle" else verdict
        found[verdict].append(n)
    settled = {n for verdict in ("stray", "dropped", "open") for n in found[verdict]}
    scores = [n for n in range(len(names)) if n not in settled]
    hidden = _bounds(lines[scores], higher) if kind == "algorithm" else _reversed(lines[scores])
    for n, verdict in ((scores[m], each) for m, each in hidden.items() if scores[m] in numbers):
        found[verdict] += [n] * (n not in found[verdict])
        clear = [m for m in clear if m != n]
    if unsure := [names[n] for n in found["open"]]:
        raise question(
            "keep",
            f"Cannot tell whether {listing(unsure)} in '{plan.table.name}' holds the scores of an "
            f"{kind}, like {listing([names[n] for n in clear], 3)}.",
            plan.adding("ignore", unsure, "if not"),
            plan.adding("keep", unsure, "if so"),
        )
    for verdict, fate in [("kept", f"scores of {kind}s"), ("dropped", "no scores")]:
        if found[verdict]:
            plan.table.account.guess(
                f"Took {listing(names[n] for n in found[verdict])} for {fate}, though that is not "
                "certain; `keep=` or `ignore=` settles it.",
                doubt="score",
            )
    return sorted(found["stray"] + found["dropped"])


def _verdict(
    name: str, suspicion: int, numbers: int, side: int, values: Floats, others: Floats, kind: str
) -> str:
    """`side` is -1 before the evident scores, 0 among them and 1 after them.

    A line that is "kept" or "dropped" stays doubtful, and an "open" one is asked about. An "odd"
    one is kept and a dropped one dropped only if the winner does not depend on it.
    """
    whole = not is_fraction(values).any()
    other_kind = whole and is_fraction(others).any()
    if not others.size:
        return "stray" if suspicion > 1 else "score"
    if kind == "algorithm" and vocabulary.is_bound(name):
        gaps = np.array([np.fmin.reduce(others) - values, values - np.fmax.reduce(others)])
        bounds = (gaps >= 0).mean(axis=1).max() > (0.5 if (gaps == 0).sum() > 1 else 0.9)
        return "stray" if numbers or bounds or (whole and side < 0) else "open"
    # Sizes come first, and a design repeats them.
    designed = whole or 2 * len(np.unique(values)) <= len(values) < 2 * len(np.unique(others[0]))
    sized = kind == "algorithm" and designed and vocabulary.is_count(name, letters=True)
    if kind == "algorithm" and numbers > 1 and not (side or suspicion or other_kind):
        return "kept" if whole else "score"  # amid whole scores, an algorithm may look like a flag
    if suspicion + numbers > 2 or (side < 0 < suspicion and (sized or (numbers and designed))):
        return "stray"
    own, theirs = _steps(values, others)
    follows = len(np.unique(values)) > 2 and own > 0.4
    unrelated = kind == "instance" and not follows and theirs > 0.4
    if suspicion == 2:
        if other_kind or (side and len(values) < 3):
            return "stray"
        # A mean under weights that we do not know lies among the others.
        may_be_mean = kind == "instance" or vocabulary.is_centre(name)
        alien = not _lies_among(values, others, None) or scale_range(others) > 30
        odd = unrelated or (alien and (whole or (kind == "instance" and not follows)))
        return "open" if side and (odd or (may_be_mean and _lies_among(values, others))) else "kept"
    ties_with_all = len(others) > 1 and ((others == values).all(axis=0) & (values > 1)).any()
    if suspicion + numbers < 2 or not (side or whole) or (ties_with_all and not suspicion):
        return "score"
    if not side and (kind == "algorithm" or numbers < 2):
        return "odd"
    if suspicion:
        return "dropped" if len(others) > 1 or other_kind else "odd"
    if follows and kind == "algorithm":
        return "odd" if other_kind or side < 0 else "score"
    could_count = other_kind and len(np.unique(values)) > 1 and not (values < 0).any()
    counts = could_count and (not follows or scale_range(others) < 10)
    return "dropped" if counts or unrelated else "odd"


def _may_be_steady(name: str, values: Floats, others: Floats, leads: bool) -> bool:
    """An algorithm may always time out, or always be perfect. A setting that wins is neither."""
    perfect = values[0] in {0, 1, 10, 100} and not name.lower().endswith(("min", "max"))
    return len(np.unique(values)) == 1 and (not leads or perfect or values[0] in others)


def _bounds(lines: Floats, higher_is_better: object) -> dict[int, str]:
    """The verdict on a line at an edge that is never beaten and often equalled.

    Best known values are like that, but so is an exact solver, so it stays, as a doubt.
    """
    if len(lines) < 3 or lines.shape[1] < 5 or not isinstance(higher_is_better, bool):
        return {}
    gains = lines if higher_is_better else -lines
    best = gains == (top := np.fmax.reduce(gains))
    # Where all reach the same score, or a round limit, the instance is merely easy.
    share = np.mean((best.sum(axis=0) > 1) & ~best.all(axis=0) & ~np.isin(np.abs(top), (0, 1, 100)))
    unbeaten = np.flatnonzero(best.all(axis=1)).tolist()
    if share <= 0.2 or unbeaten not in ([0], [len(lines) - 1]):
        return {}
    return {unbeaten[0]: "kept"}


def _reversed(lines: Floats) -> dict[int, str]:
    """The few lines that are on another scale and in the opposite order, as perplexities are."""
    if not 5 <= len(lines) <= _MOST_COMPARED or lines.shape[1] < 3:
        return {}
    rest = ~(against := (agreements := _agreements(lines)) < -0.8)
    if not 0 < against.sum() < len(lines) / 3 or not np.mean(agreements[rest]) > 0.6:
        return {}
    low, high = np.fmin.reduce(lines[rest]), np.fmax.reduce(lines[rest])
    apart = np.median(np.fmax(lines / high, low / lines), axis=1) > 2
    alike = scale_range(lines[rest]) < 10
    return dict.fromkeys(np.flatnonzero(against & apart & alike).tolist(), "open")


def _lies_among(values: Floats, others: Floats, axis: int | None = 0) -> bool:
    """Whether it keeps within the others, place by place or else as a whole."""
    low, high = np.fmin.reduce(others, axis), np.fmax.reduce(others, axis)
    return bool(np.mean((low <= values) & (values <= high)) > 0.7)


def suspicions(names: Sequence[str], kind: str, higher_is_better: object) -> list[int]:
    """Points against each name, and -1 for a well-known one, or one of a series."""
    words = [vocabulary.words_of(name) for name in names]
    stems, alike = set(words), vocabulary.under_one_measure(names)
    points = [vocabulary.suspicion(name, kind) for name in names]
    series = Counter(name.rstrip(digits) for name in names if name[-1:].isdigit())
    lettered = all(len(name) == 1 and name.isupper() for name in names)
    arrows = Counter(sign for name in names for sign in "↑↓" if sign in name)
    if isinstance(higher_is_better, bool):
        arrows["↓↑"[higher_is_better]] = len(names) - arrows["↑↓"[higher_is_better]]
    for n, own in enumerate(words):
        rests = own[-1:] * (own[:-1] in stems) + own[:1] * (own[1:] in stems)
        if 1 < len(own) < 5 and any(map(vocabulary.is_bare_measure, rests)):
            points[n] = 3  # 'GA time' beside 'GA'
        elif any(sign in names[n] for sign, _ in arrows.most_common()[1:]):
            points[n] = 3  # 'ECE ↓' beside 'CIFAR ↑'
        elif kind == "instance" and len(names) - n < 4 and own[1:] and vocabulary.is_centre(own[0]):
            points[n] += own[0] != "total"  # 'Mean HNS' at the end, but not 'Total Text'
        elif not points[n] and names[n][-1:].isdigit() and series[names[n].rstrip(digits)] > 2:
            points[n] = -1  # one of 'a1', 'a2', 'a3'
        elif lettered and min(points[:n], default=1) < 1:
            points[n] = -1  # 'D' after 'A', 'B' and 'C'
        elif alike:
            points[n] = 0 if names[n] in alike else max(points[n], 2)
    return points


@np.errstate(all="ignore")
def unlikeness(values: Floats, others: Floats, kind: str) -> int:
    """Points against the numbers. Algorithms meet place by place, and instances as a whole."""
    known = np.isfinite(values) & np.isfinite(others).any(axis=0)
    if not values[known].any() or known.sum() < min(len(values), 3):
        return 0
    values, others = values[known], np.where(np.isfinite(others), others, np.nan)[:, known]
    axis = 0 if kind == "algorithm" else None
    low, high = np.nanmin(np.abs(others), axis), np.nanmax(np.abs(others), axis)
    factor = np.fmax(np.abs(values) / high, low / np.abs(values))
    distinct, whole, typical = np.unique(values), not is_fraction(values).any(), np.median(factor)
    if not whole and (factor <= 1).mean() > 0.5:
        return 0
    other_kind = whole and is_fraction(others).sum() > 0.5 * np.isfinite(others).sum()
    tight = kind == "algorithm" or scale_range(others) <= 10
    if not whole and tight and others.size > 8 and not is_fraction(others).any():
        return 1 + (typical > 3)
    beyond, varied = np.mean(factor > 1) > 0.5, len(distinct) > 1
    among_shares = np.max(high) <= 1 and others.size > 3
    if among_shares and (np.mean(values > 2) > 0.25 or whole * distinct[-1] > 1):
        return 2 + (whole and varied)
    is_flag = distinct.tolist() == [0, 1] and len(np.unique(others)) > 4
    counts = distinct[0] in {0, 1} and np.ptp(distinct) + 1 == len(distinct) == len(values)
    in_order = counts and len(values) > 5 and (np.diff(values) == 1).all()
    if in_order and not (np.diff(others) == 1).all(axis=1).any():
        return 3
    if whole and len(values) > 3 and (is_flag or counts) and (other_kind or typical > 2):
        return 2 + (beyond and np.max(high) > 1)
    if kind != "algorithm" and scale_range(others) > 30:
        return int(other_kind)
    if other_kind and beyond:
        return 1 + (varied and typical > 1.3)
    if kind != "algorithm":
        return int(typical > 2) + int(tight and len(others) > 2 and typical > 3)
    far = np.mean(factor > np.fmax(3, high / low)) > 0.7
    signed = distinct[0] < 0 <= np.nanmin(others)
    return int(typical > 3) + int(far and varied and len(others) > 1 and (whole or signed))


def _out_of_step(values: Floats, others: Floats, kind: str) -> bool:
    """Whether it keeps out of an order that the others share. An instance on their scale may."""
    if np.isfinite(values).sum() < 5 or len(others) < 3:
        return False
    on_scale = _lies_among(values, others, None)
    if kind == "instance" and (on_scale or scale_range(others) > 30):
        return False
    own, theirs = _steps(values, others)
    in_step = own > (0.1 if on_scale else 0.3) or (on_scale and len(values) < 8)
    return not in_step and theirs > (0.6 if kind == "algorithm" else 0.4)


def _agreements(lines: Floats) -> Floats:
    """From -1 to 1, how often each line orders two places as most of the other lines do."""
    some = lines[:, :: lines.shape[1] // 25 + 1]
    orders = np.nan_to_num(np.sign(some[:, :, None] - some[:, None])).reshape(len(lines), -1)
    votes = orders * np.sign(orders.sum(axis=0) - orders)
    return np.asarray(votes.sum(axis=1) / np.abs(votes).sum(axis=1))


def _steps(values: Floats, others: Floats) -> tuple[float, float]:
    """The agreement of a line with the others, and theirs among themselves."""
    if len(values) < 5:
        return 0.0, 0.0
    return _agreements(np.array([values, *others]))[0], np.median(_agreements(others))


@np.errstate(all="ignore")
def scale_range(lines: Floats) -> float:
    """How many times the typical size of one line exceeds that of another."""
    middles = (~np.isnan(lines)).sum(axis=1, keepdims=True) // 2
    sizes = np.take_along_axis(np.sort(np.abs(lines)), middles, axis=1)
    return float(np.fmax.reduce(sizes, None) / np.fmin.reduce(sizes, None))


def winner(scores: pd.DataFrame, higher_is_better: object) -> int:
    """The row with the best mean rank."""
    return int(scores.rank(ascending=not higher_is_better).mean(axis=1).fillna(np.inf).argmin())


def _changes_winner(lines: list[Floats], kind: str, higher_is_better: object) -> bool:
    """Whether the last line does, in any direction that may hold."""
    both = [
        pd.DataFrame(each if kind == "algorithm" else np.transpose(each))
        for each in (lines, lines[:-1])
    ]
    directions = [higher_is_better] if isinstance(higher_is_better, bool) else [True, False]
    return any(winner(both[0], higher) != winner(both[1], higher) for higher in directions)
