"""The tables that papers on optimisation print: by function with signs, and of mean deviations.

The analyses are imported on use, since printing a frame must not wait for SciPy.
"""

from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import capitalised, format_count, format_fixed, value_text
from bayesrank._core.notes import of_kind
from bayesrank._core.validation import check_choice
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.normalisation import PerInstance
from bayesrank.data.results import Results
from bayesrank.data.thresholds import zeroed
from bayesrank.data.tie_rule import RELATIVE_PRECISION
from bayesrank.tables.latex_sizes import ARTICLE_WIDTH
from bayesrank.tables.rendering import Highlight, render_table
from bayesrank.tables.score_tables import ScoreMatrix, places_of, require_results
from bayesrank.tables.text_table import TextTable

if TYPE_CHECKING:
    from bayesrank.baselines.arrays.corrections import Correction
    from bayesrank.data.rankings.gaps import Missing

_TESTS = {
    "mann-whitney": "Wilcoxon rank-sum (Mann-Whitney) test",
    "wilcoxon": "Wilcoxon signed-rank test",
    "sign": "sign test",
}
_SIGNS = {"better": "+", "undecided": "=", "worse": "−"}
_USUAL_DIGITS, _MOST_DIGITS = 3, 7


def instances(
    results: Results,
    *,
    control: str | None = None,
    test: Literal["mann-whitney", "wilcoxon", "sign"] = "mann-whitney",
    alpha: float = 0.05,
    correction: "Correction" = "none",
    zero_below: float = 0.0,
    missing: "Missing" = "skip",
    tolerance: float = 0.0,
    highlight: Highlight = None,
    format: str = "latex",
    width: float = ARTICLE_WIDTH,
    label: str | None = None,
) -> str:
    """The table of the CEC competitions: mean ± SD on each instance, with the best mean in bold.

    As CSV or JSON it has a row per instance and algorithm, with the p-values.

    Parameters
    ----------
    results : Results
    control : str, optional
        It comes first, and each other mean gets +, = or −: the control is significantly better,
        not told apart, or significantly worse. A last row counts these.
    test : {"mann-whitney", "wilcoxon", "sign"}
        Two-sided, on the runs of each instance. The last two pair runs by their ids.
    alpha, correction, missing, tolerance
        As in `baselines.pairwise`. A correction is for the rivals on one instance.
    zero_below : float
        Scores up to this size count as 0, as errors up to 1e-8 do in the competitions.
    highlight, format, width, label
        As in `render`.
    """
    parts = competition_table(
        results, control, test, alpha, correction, zero_below, missing, tolerance, _stressed(format)
    )
    return render_table(*parts, format, label, width, highlight)


def competition_table(
    results: Results,
    control: str | None,
    test: Literal["mann-whitney", "wilcoxon", "sign"] = "mann-whitney",
    alpha: float = 0.05,
    correction: "Correction" = "none",
    zero_below: float = 0.0,
    missing: "Missing" = "skip",
    tolerance: float = 0.0,
    stressed: str = "in bold",
) -> tuple[pd.DataFrame, TextTable, str]:
    """The frame, text and caption of `instances`, so that several formats share its tests."""
    from bayesrank.baselines.pairs.table import correction_text, pairwise

    check_choice("test", test, _TESTS)
    results, rounding = zeroed(require_results(results), zero_below)
    matrix = ScoreMatrix.of(results, "mean", missing, tolerance, first=control)
    frame, (names, algorithms) = _moments(matrix), matrix.scores.axes
    means, sds = (frame[name].to_numpy().reshape(matrix.scores.shape) for name in ("mean", "sd"))
    spreads: dict[tuple[int, int], str] = {}
    rows, signs = [], {}
    for i, name in enumerate(names):
        digits = _digits(means[i], matrix.best[i])
        rows.append([name, *(_short(mean, digits) for mean in means[i])])
        spreads |= {(i, j): _short(sd, _USUAL_DIGITS) for j, sd in enumerate(sds[i], 1) if sd >= 0}
    totals = [["Best", *map(format_count, matrix.best.sum(axis=0))], matrix.rank_row]
    tied = f", as is any within {tolerance:g} of it" * bool(tolerance)
    caption = (
        f"{_subject(matrix, frame)}.{rounding} The best mean, before rounding, is {stressed}{tied}."
    )
    if control is not None:
        if not spreads:
            raise InputError(
                "A test on each instance needs repeated runs, and there are none. Leave `control=` "
                "out, and test across the instances with `baselines.pairwise`."
            )
        tested = pairwise(
            matrix.blocks.results,
            test=test,
            control=control,
            by="instance",
            correction=correction,
            alpha=alpha,
            tolerance=tolerance,
        )
        strata = stratify(results, "instance")
        found = tested.droplevel("algorithm").rename(index=strata.values["instance"], level=0)
        found = found.rename_axis(frame.index.names)
        frame = frame.join(found[["pvalue", "corrected_pvalue", "verdict"]])
        marks = (
            frame["verdict"].astype(object).map(_SIGNS).fillna("").to_numpy().reshape(means.shape)
        )
        signs = {(i, j + 1): marks[i, j] for i, j in np.ndindex(marks.shape) if j}
        counts = ("/".join(str((own == s).sum()) for s in _SIGNS.values()) for own in marks.T[1:])
        totals.insert(0, ["/".join(_SIGNS.values()), "", *counts])
        caption += (
            f" With +, {algorithms[0]} is significantly better than that algorithm, with − worse, "
            f"and with = neither: two-sided {_TESTS[test]}, {correction_text(correction)}, "
            f"alpha = {alpha:g}{f', with scores within {tolerance:g} as ties' * bool(tolerance)}."
        )
        own, rivals = matrix.ranks[:, :1], matrix.ranks
        if (((marks == "+") & (own > rivals)) | ((marks == "−") & (own < rivals))).any():
            caption += " The test goes by ranks, so a sign can be at odds with the means."
        caption += "".join(f" {note}" for note in of_kind(tested.attrs["notes"], "too few scores"))
    table = TextTable(
        header=["Instance", *algorithms],
        rows=[*rows, *totals],
        numeric=[False] + [True] * len(algorithms),
        n_labels=1,
        bold=places_of(matrix.best, 1),
        spreads=spreads,
        signs=signs,
        n_totals=len(totals),
    )
    return frame, table, caption + matrix.remarks


def deviations(
    results: Results,
    *,
    by: str | list[str] = "instance",
    reference: PerInstance | None = None,
    missing: "Missing" = "skip",
    highlight: Highlight = None,
    format: str = "latex",
    width: float = ARTICLE_WIDTH,
    label: str | None = None,
) -> str:
    """The mean percentage deviation from a reference (ARPD), by stratum and algorithm.

    Runs are averaged on each instance, and then the instances. Each row's best is in bold, and the
    last row is over all instances. As CSV or JSON it has no such row.

    Parameters
    ----------
    results : Results
        Scores that are normalised already are taken as they are.
    by : str or list of str
        The descriptors whose strata are the rows.
    reference : float, str or mapping, optional
        As in `Results.normalise`. By default the best score observed on each instance.
    missing
        As in `baselines.describe`.
    highlight, format, width, label
        As in `render`.
    """
    if require_results(results).normalisation is None or reference is not None:
        results = results.normalise("deviation", reference=reference)
    assert results.normalisation is not None
    strata, matrix = stratify(results, by), ScoreMatrix.of(results, "mean", missing)
    blocks = matrix.blocks
    scores = pd.DataFrame(blocks.scores, columns=blocks.algorithms)[matrix.scores.columns]
    scores = scores[scores.mean().sort_values(kind="stable").index]
    groups = scores.groupby(strata.of_instance[blocks.instance])
    # The mean of a group would turn a failure's infinite score into NaN.
    means = groups.apply(lambda part: part.mean())
    values, sizes = np.vstack([means, scores.mean()]), [*groups.size(), len(scores)]
    least = np.fmin.reduce(values, axis=1, keepdims=True)
    best = np.isclose(values, least, rtol=RELATIVE_PRECISION, atol=0) & np.isfinite(values)
    decimals = 2 + bool((~best & np.isfinite(values) & (values.round(2) == least.round(2))).any())
    described = strata.values.iloc[means.index]
    labels = [*described.map(value_text).to_numpy(), ["All", *[""] * (described.shape[1] - 1)]]
    table = TextTable(
        header=[*map(capitalised, described), "n", *scores],
        rows=[
            [*names, format_count(n), *(format_fixed(value, decimals) for value in row)]
            for names, n, row in zip(labels, sizes, values, strict=True)
        ],
        numeric=[False] * described.shape[1] + [True] * (1 + scores.shape[1]),
        n_labels=described.shape[1] + 1,
        bold=places_of(best, described.shape[1] + 1),
        n_totals=1,
    )
    caption = (
        f"Mean {results.normalisation.description}, over the n instances of each row"
        f"{' and their runs' * bool(blocks.summary)}; lower is better. The best of each row is "
        f"{_stressed(format)}."
    )
    if not blocks.ran.all():
        caption += " An algorithm with gaps is averaged over its own instances only."
    frame = means.set_axis(pd.MultiIndex.from_frame(described))
    return render_table(frame, table, caption + matrix.remarks, format, label, width, highlight)


def _stressed(format: str) -> str:
    return "starred" if format == "table" else "in bold"


def _moments(matrix: ScoreMatrix) -> pd.DataFrame:
    """A row per instance and algorithm, in the table's order."""
    results = matrix.blocks.results
    keys = [
        np.array(names, dtype=object)[results.data[f"{dim}_index"].values]
        for dim, names in (("instance", results.instances), ("algorithm", results.algorithms))
    ]
    index = pd.MultiIndex.from_product(matrix.scores.axes, names=["instance", "algorithm"])
    runs = pd.Series(results.data["score"].values).groupby(keys)
    frame = pd.DataFrame({"n": runs.count().reindex(index, fill_value=0)})
    frame = frame.assign(mean=matrix.scores.to_numpy().ravel(), sd=runs.std().reindex(index))
    return frame.assign(sd=frame["sd"].where(np.isfinite(frame["mean"])), best=matrix.best.ravel())


def _subject(matrix: ScoreMatrix, frame: pd.DataFrame) -> str:
    results, sizes = matrix.blocks.results, frame["n"][frame["n"] > 0]
    name = (
        results.normalisation.description if results.normalisation else results.reading.score_name
    )
    runs = " to ".join(map(format_count, dict.fromkeys([sizes.min(), sizes.max()])))
    opening = f"Mean ± SD of the {name} over {runs} runs" if sizes.max() > 1 else f"The {name}"
    return f"{opening} on each instance; {results.direction}"


def _short(value: float, digits: int) -> str:
    """To so many significant digits, with trailing zeros. A short whole part stays unrounded."""
    if value == 0 or not np.isfinite(value) or 10 ** (digits - 1) <= abs(value) < 1e7:
        return format_fixed(value, 0)
    if abs(value) < 1e-3:
        return f"{value:.{digits - 1}e}"
    return f"{value:#.{digits}g}".removesuffix(".")


def _digits(means: Floats, best: Bools) -> int:
    """More digits, while they print the best apart from a mean that differs from it by 1e-5."""
    if not best.any():
        return _USUAL_DIGITS
    leader = means[best][0]
    rivals = means[~best & ~np.isclose(means, leader, rtol=1e-5, atol=0)]
    for digits in range(_USUAL_DIGITS, _MOST_DIGITS):
        if _short(leader, digits) not in {_short(mean, digits) for mean in rivals}:
            return digits
    return _MOST_DIGITS
