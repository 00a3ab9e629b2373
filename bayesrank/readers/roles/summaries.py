"""Which lines of numbers sum up the others. A line is a column of a wide table, or a row."""

from collections.abc import Sequence
from itertools import accumulate, islice

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import is_fraction

# An unnamed summary must match so well that a line of scores would do so less often than this.
_CHANCE = 1e-3
_EDGE = 8


@np.errstate(all="ignore")  # the largest float is a common penalty
def find_summaries(names: Sequence[str], lines: Floats) -> Bools:
    """'Mean rank' is one by its name, 'Mean' if its numbers agree, and any line that matches."""
    lines = lines[:, np.linspace(0, lines.shape[1] - 1, min(lines.shape[1], 40)).astype(int)]
    named = np.array([vocabulary.summary_level(name) for name in names])
    found, steps = named == 2, _rounding(lines)
    usual_step = np.median(steps)
    edges = sorted({*range(len(names))[:_EDGE], *range(len(names))[-_EDGE:]})
    # A total may have to wait until the mean beside it is known.
    for turn, n in enumerate([*edges[::-1], *edges]):
        if turn == len(edges) and not found.any():
            break
        rest = np.flatnonzero(~found)
        slack = (steps[n] + usual_step) / 2 * (1 + 1e-9)
        if slack < 2e-7:
            # Nothing is rounded, and tiny errors would all match one another within a fixed slack.
            slack *= np.fmin.reduce([1, np.fmax.reduce(np.abs(lines[n]), initial=0)])
        before, after = lines[rest[rest < n]], lines[rest[rest > n]]
        found[n] = found[n] or _matches_some(lines[n], before, after, slack)
        # Other figures stand outside the scores that they come from.
        if not found[n] and not (len(before) and len(after)):
            found[n] = _is_derived(lines[n], before if len(before) else after, steps[n], slack)
    scores = ~found & (named == 0) & [not vocabulary.is_count(name) for name in names]
    for n in np.flatnonzero(~found & (named == 1)).tolist():
        at_edge = not (scores[n:].any() and scores[:n].any())
        found[n] = _bears_out(names[n], lines[n], of_one_kind(lines[scores]), at_edge)
    return found if not found.all() else ~found


def of_one_kind(lines: Floats) -> Floats:
    """The lines without those of whole numbers, if these are the exception."""
    fractional = is_fraction(lines).any(axis=1)
    return lines[fractional] if 2 * fractional.sum() >= max(len(lines), 3) else lines


def _bears_out(name: str, values: Floats, others: Floats, at_edge: bool) -> bool:
    """Whether a line is near what its name says. Where the numbers cannot tell, the name does."""
    claim = vocabulary.summary_kind(name)
    known = np.isfinite(values) & (np.isfinite(others).sum(axis=0) > 1)
    if (n_known := known.sum()) < 3:
        return claim in {"centre", "rank"} or (at_edge and len(others) > 1)
    values, others = values[known], np.where(np.isfinite(others), others, np.nan)[:, known]
    low, high, spread = (f(others, axis=0) for f in (np.nanmin, np.nanmax, np.nanstd))
    if claim == "rank":
        placed = not is_fraction(2 * values).any() or values.max() <= n_known
        return bool(placed and values.min() >= 1)
    if claim == "tally":
        like_scores = not is_fraction(others).any() and np.median(low) <= len(others)
        return bool(not (like_scores or is_fraction(values).any()) and values.max() <= len(others))
    if claim == "extreme":
        # The best known result bounds the others, and is often reached. An oracle may be a rival.
        gaps = np.array([low - values, values - high])
        bounds = (gaps == 0).any(axis=1) & ((gaps >= 0).mean(axis=1) > 0.7)
        return bool((bounds if "best" in name.lower() else (gaps == 0).all(axis=1)).any())
    # A mean may be weighted, or may cover more than the table shows.
    near = [f(others, axis=0) for f in (np.nanmean, np.nanmedian, np.nansum)]
    near.append(np.exp(np.nanmean(np.log(others), axis=0)))
    if n_known > 2 * len(others) and np.abs(others).max() < 1e100:
        fitted = np.linalg.lstsq(others.T, values)[0] @ others
        near += [values] * int(np.std(fitted - values) < 0.05 * np.std(values - near[0]))
    near = [spread, 1.2 * spread] if claim == "spread" else near
    slack = (0.15 if at_edge else 0.05) * spread + _rounding(values[None])
    return any(np.mean(np.abs(values - each) <= slack) > 0.7 for each in near)


def _matches_some(values: Floats, before: Floats, after: Floats, slack: float) -> bool:
    """Whether a line is the mean or sum of all the others, or of some that stand next to it."""
    known, others = np.isfinite(values), of_one_kind(np.concatenate([before, after]))
    if (target := values[known]).size < 3 or len(before) + len(after) < 2:
        return False
    first = (known * (1 + np.isfinite(others).sum(axis=0))).argmax()
    goal = float(values[first])
    runs = [(before[::-1], 2), (after, 2), (before, max(len(before) - 2, 3))]
    for lines, fewest in [*runs, (others, max(len(others), 3))]:
        # One place rules out most lines, and far faster than all of them.
        cells = [x for x in lines[:, first].tolist() if x == x]
        too_few = max(fewest - 1 - (len(lines) - len(cells)), 0)
        totals = islice(enumerate(accumulate(cells), 1), too_few, None)
        if all(abs(x / n - goal) > slack and abs(x - goal) > slack * n**0.5 for n, x in totals):
            continue
        parts = lines[:, known]
        sums, counts = np.nancumsum(parts, axis=0), np.cumsum(~np.isnan(parts), axis=0)
        for each, reach in [(sums / counts, counts**0 * slack), (sums, counts**0.5 * slack)]:
            # A published mean may hold a slip, or cover a score that the table lacks.
            close = np.abs(each - target) <= reach
            excused = close | (counts < counts.max(axis=1, keepdims=True))
            sizes = np.flatnonzero((excused.mean(axis=1) >= 0.9) & (close.mean(axis=1) >= 0.75)) + 1
            for size in sizes[sizes >= fewest][:3]:
                exact = np.allclose(each[size - 1], target, rtol=1e-12, atol=0)
                gaps = (parts[:size] - target)[:, close[size - 1]]
                if _chance(gaps, slack / size if exact else 2 * reach[size - 1].max()) < _CHANCE:
                    return True
    return False


def _is_derived(values: Floats, others: Floats, step: float, slack: float) -> bool:
    """Whether a line ranks the others, is another statistic of them, or compares two of them."""
    others = of_one_kind(others[np.isfinite(others).mean(axis=1) > 0.5]) if others.size else others
    known = np.isfinite(values) & np.isfinite(others).all(axis=0)
    values, others = values[known], others[:, known]
    if len(others) < 2 or len(values) < 4 or len(np.unique(values)) < 3:
        return False
    if (copies := others == values).any(axis=0).all():
        # The best of the others may be an exact solver, but no algorithm is their median.
        alone = np.mean(copies.sum(axis=0) == 1) > 0.75 and not copies.all(axis=1).any()
        return bool(alone and len(values) > 5 and (np.median(others, axis=0) == values).all())
    if 1 < values.max() <= max(others.shape):
        ranks = pd.DataFrame(np.vstack([others, others.sum(axis=0)])).rank(axis=1).to_numpy()
        ranks = np.array([ranks[:-1].mean(axis=0), ranks[-1]])
        wins = [(others == f(others, axis=1)[:, None]).sum(axis=0) for f in (np.min, np.max)]
        misses = np.abs([*ranks, *(len(values) + 1 - ranks), *wins] - values)
        if (misses < min(step, 0.6)).all(axis=1).any():
            return bool(step < 1 or is_fraction(others).any() or np.median(others) > len(values))
    rivals = np.array([*others[-12:], others[:-1].min(axis=0), others[:-1].max(axis=0)])
    ratios, gaps = (
        f(rivals[:, None], rivals).reshape(-1, len(values)) for f in (np.divide, np.subtract)
    )
    centres = [np.median(others, axis=0), np.exp(np.log(others).mean(axis=0))]
    figures = [*centres, others.std(axis=0), others.std(axis=0, ddof=1)]
    compared = np.concatenate([ratios, 100 * (ratios - 1), 100 * (1 - ratios), gaps])
    return any(
        (np.abs(each - values) <= min(step, 2 * slack)).all(axis=1).any()
        and len(each) * _chance(others - values, 2 * slack) < _CHANCE
        for each in (np.array(figures), compared)
    )


def _rounding(lines: Floats) -> Floats:
    """The last decimal place that each line uses."""
    exact = [((lines.round(n) == lines) | np.isnan(lines)).all(axis=1) for n in range(7)]
    return np.asarray(10.0 ** (np.sum(exact, axis=0) - 7))


def _chance(gaps: Floats, window: float) -> float:
    """How often scores would fall within a window at every position.

    A line on the right level needs only to beat the noise. Positions that repeat one pattern, as
    where algorithms differ by a constant factor, count once.
    """
    noise = np.nan_to_num(gaps - np.nan_to_num(gaps).mean(axis=1, keepdims=True)).std(axis=0)
    patterns = gaps / (np.nanmax(np.abs(gaps), axis=0) if len(gaps) > 2 else 1)
    _, distinct = np.unique(np.nan_to_num(patterns).round(4), axis=1, return_index=True)
    return float(np.prod(np.fmin(window / (2 * noise[distinct]), 1))) if distinct.size > 2 else 1.0
