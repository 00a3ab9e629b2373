"""The tables of a results section, with headings in words and a caption that explains them.

As CSV or JSON, each keeps its frame's own column names and unrounded numbers. The analyses are
imported on use, since printing a frame must not wait for SciPy.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import (
    format_column,
    format_count,
    format_estimate,
    format_number,
    format_percent,
    format_pvalue,
    mark,
    plural,
)
from bayesrank._core.notes import together
from bayesrank._core.validation import check_choice
from bayesrank.data.results import Results
from bayesrank.data.selection import as_list
from bayesrank.tables.headings import in_words
from bayesrank.tables.rendering import Highlight, render_table
from bayesrank.tables.score_tables import (
    ScoreMatrix,
    descriptive_table,
    instance_table,
    require_results,
)
from bayesrank.tables.text_table import TextTable, to_text_table

if TYPE_CHECKING:
    from bayesrank.baselines.arrays.outcomes import TestResult
    from bayesrank.baselines.blocks.treatment import By, CombineRuns
    from bayesrank.baselines.pairs.post_hoc import PostHocResult
    from bayesrank.data.rankings.gaps import Missing
    from bayesrank.data.units.table import Families, InstanceWeights
    from bayesrank.posterior.estimate import IntervalKind
    from bayesrank.posterior.fit import Fit

_MEANINGS = {
    "prob_best": "P(best) is the probability of ranking first.",
    "prob_strongest": "P(strongest) is the probability of having the largest weight.",
    "win_share": "The win share is observed.",
    "win_low": "Win low and high are its {level} interval, by the Bayesian bootstrap.",
    "prob_most_wins": "P(most wins) is the probability of having the largest true win share.",
    "n_compared": "Compared is the number of units behind the win share.",
}
_EFFECTS = {
    "Wilcoxon signed-rank": "the rank-biserial correlation",
    "Sign": "the net share of pairs won",
    "Mann-Whitney": "A12",
}
_RECORD = ["wins", "ties", "losses"]
_SHARED = {"n": "In every row, n = {}.", "method": "The table's p-values are {}."}
SUMMARY_COLUMNS = (
    "prob_best",
    "ci_low",
    "ci_high",
    "prob_strongest",
    "win_share",
    "mean_rank",
    "n",
)


def summary(
    fit: "Fit",
    *,
    format: str = "latex",
    level: float = 0.95,
    interval: "IntervalKind" = "equal-tailed",
    columns: Sequence[str] | None = None,
    label: str | None = None,
    width: float | None = None,
    highlight: Highlight = None,
) -> str:
    """Each algorithm's probability of being best, beside what was observed.

    Parameters
    ----------
    fit : Fit
    format, label, width, highlight
        As in `render`.
    level, interval
        As in `Fit.summary`.
    columns : list of str, optional
        Those of `Fit.summary` to show. By default all in CSV and JSON, and else seven.
    """
    frame = checked_fit(fit).summary(level=level, interval=interval)
    usual = frame.columns if format in {"csv", "json"} else SUMMARY_COLUMNS
    chosen = list(usual) if columns is None else as_list(columns)
    for name in chosen:
        check_choice("columns", name, list(frame.columns))
    meanings = [
        _MEANINGS[name].format(level=format_percent(level)) for name in chosen if name in _MEANINGS
    ]
    caption = fit.caption(
        level=level if {"ci_low", "ci_high"} & {*chosen} else None, interval=interval
    )
    parts = _in_words(frame[chosen], " ".join(["Summary of", caption, *meanings]), level)
    return render_table(*parts, format, label, width, highlight)


def pairs(
    fit: "Fit",
    *,
    format: str = "latex",
    level: float = 0.95,
    interval: "IntervalKind" = "equal-tailed",
    control: str | None = None,
    label: str | None = None,
    width: float | None = None,
    highlight: Highlight = None,
) -> str:
    """The probability that one algorithm beats another, beside their wins, ties and losses.

    Parameters
    ----------
    fit : Fit
    format, label, width, highlight
        As in `render`.
    level, interval
        As in `Fit.pairwise`.
    control : str, optional
        Show this algorithm against each other. By default each pair stands once, the better first.
    """
    frame, order = checked_fit(fit).pairwise(level=level, interval=interval), fit.prob_best().index
    first, second = (order.get_indexer(frame.index.get_level_values(end)) for end in (0, 1))
    if control is not None:
        check_choice("control", control, list(order))
    frame = frame[first < second if control is None else order[first] == control]
    caption = (
        f"Pairs among {fit.caption(level=level, interval=interval)} P(beats) is the probability "
        "that the algorithm ranks above its opponent, and P(stronger) that it has the larger "
        f"weight. Wins, ties and losses are observed, in {plural(fit.unit)}. The win rate counts "
        "a tie as half, and its interval is the Bayesian bootstrap's, free of the model."
    )
    return render_table(*_in_words(frame, caption, level), format, label, width, highlight)


def tests(
    outcome: "Results | PostHocResult | TestResult | Iterable[TestResult] | pd.DataFrame",
    *,
    format: str = "latex",
    label: str | None = None,
    width: float | None = None,
    highlight: Highlight = None,
) -> str:
    """The outcome of classical tests.

    Parameters
    ----------
    outcome : PostHocResult, TestResult, list of TestResult, pandas.DataFrame or Results
        What a function of `bayesrank.baselines` returned. On results, `baselines.posthoc` runs
        with its defaults.
    format, label, width, highlight
        As in `render`.
    """
    from bayesrank.baselines.pairs.post_hoc import PostHocResult, posthoc

    outcome = posthoc(outcome) if isinstance(outcome, Results) else outcome
    if isinstance(outcome, PostHocResult):
        frame, caption = outcome.pairs, _posthoc_caption(outcome)
    elif isinstance(outcome, pd.DataFrame):
        frame, caption = outcome, _caption_of(outcome)
    else:
        frame, caption = _test_rows(outcome)
    return render_table(*_in_words(frame, caption), format, label, width, highlight)


def scores(
    results: Results,
    *,
    format: str = "latex",
    by: "By" = None,
    per_instance: bool = False,
    combine_runs: "CombineRuns" = None,
    missing: "Missing" = "skip",
    tolerance: float = 0.0,
    families: "Families" = None,
    instance_weights: "InstanceWeights" = None,
    label: str | None = None,
    width: float | None = None,
    highlight: Highlight = None,
) -> str:
    """Descriptive statistics of each algorithm's scores, or its score on each instance.

    Scores get four significant digits, or as many more as tell the algorithms apart.

    Parameters
    ----------
    results : Results
    format, label, width, highlight
        As in `render`.
    by, combine_runs, missing, tolerance, families, instance_weights
        As in `baselines.describe`.
    per_instance : bool
        Whether to give a row per instance and a column per algorithm, with each row's best in
        bold. Normalised scores stand beside their reference values.
    """
    from bayesrank.baselines.blocks.treatment import Treatment
    from bayesrank.baselines.estimates import describe_strata

    require_results(results)
    if per_instance:
        if by is not None or combine_runs == "pool":
            raise InputError("A row per instance takes no `by=`, and cannot pool runs.")
        if families or instance_weights is not None:
            raise InputError("A row per instance takes no `families=` or `instance_weights=`.")
        matrix = ScoreMatrix.of(results, combine_runs or "mean", missing, tolerance)
        return render_table(*instance_table(matrix), format, label, width, highlight)
    treatment = Treatment(combine_runs, missing, tolerance, families, instance_weights)
    frame = describe_strata(treatment.blocks(results, by, infers=False), warns=False)
    narrow, caption = _narrowed(frame, _caption_of(frame))
    table = in_words(descriptive_table(narrow))
    return render_table(frame, table, caption, format, label, width, highlight)


def proportions(
    alpha: float = 0.05,
    max_n: int = 15,
    *,
    format: str = "latex",
    label: str | None = None,
    width: float | None = None,
) -> str:
    """The counts of successes that are significant by Taillard's test.

    It has the published layout, with a row per `m` and a column per `n`. As CSV or JSON it has a
    row per couple.

    Parameters
    ----------
    alpha, max_n
        As in `baselines.proportion_table`.
    format, label, width
        As in `render`.
    """
    from bayesrank.baselines.arrays.rate_tables import proportion_table

    frame = proportion_table(
        alpha, max_n, layout="long" if format in {"csv", "json"} else "printed"
    )
    table = replace(to_text_table(frame), longest_cell=15)
    header = [*table.header[: table.n_labels], *(f"n = {n}" for n in frame.columns)]
    caption = f"{_caption_of(frame)} More successes are better."
    return render_table(frame, replace(table, header=header), caption, format, label, width)


def checked_fit(fit: "Fit") -> "Fit":
    from bayesrank.posterior.fit import Fit

    if not isinstance(fit, Fit):
        raise InputError(f"Got a {type(fit).__name__}. Give the result of `bayesrank.fit`.")
    return fit


def _in_words(
    frame: pd.DataFrame, caption: str, level: float | None = None
) -> tuple[pd.DataFrame, TextTable, str]:
    narrow, caption = _narrowed(frame, caption)
    return frame, in_words(to_text_table(narrow), level=level), caption


def _narrowed(frame: pd.DataFrame, caption: str) -> tuple[pd.DataFrame, str]:
    """Join the counts of a record, and move into the caption what is the same in every row."""
    frame = frame.copy()
    if set(_RECORD) <= set(frame):
        records = ["/".join(map(format_count, row)) for row in frame[_RECORD].to_numpy(float)]
        frame = (
            frame.assign(wins=records).drop(columns=_RECORD[1:]).rename(columns={"wins": "record"})
        )
    for name, sentence in _SHARED.items():
        if name in frame and frame.shape[1] > 1 and frame[name].nunique(dropna=False) == 1:
            value = format_column(frame.pop(name))[0]
            caption += f" {sentence.format(value)}"
    return frame, caption.strip()


def _caption_of(frame: pd.DataFrame) -> str:
    return together([frame.attrs.get("caption", ""), *frame.attrs.get("notes", [])]).finding


def _posthoc_caption(test: "PostHocResult") -> str:
    overall = test.omnibus
    sentences = [
        f"{test.title}. {test.description} Verdicts are on the first of each pair.",
        f"The effect size is {_EFFECTS.get(test.test, 'the gap between mean ranks')}.",
        f"{overall.test} test of all algorithms: statistic {format_number(overall.statistic)}, "
        f"p-value {format_pvalue(overall.pvalue)}.",
    ]
    if test.critical_difference is not None:
        sentences.append(
            f"The critical difference is {format_estimate(test.critical_difference, 0.01)}."
        )
    return together([*sentences, *test.notes]).finding


def _test_rows(given: object) -> tuple[pd.DataFrame, str]:
    from bayesrank.baselines.arrays.outcomes import TestResult

    outcomes: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not outcomes or not all(isinstance(outcome, TestResult) for outcome in outcomes):
        raise InputError(f"Got a {type(given).__name__}. Give what a test of `baselines` returned.")
    fields = ("test", "statistic", "pvalue", "alternative", "method", "effect_size")
    frame = pd.DataFrame([{name: getattr(one, name) for name in fields} for one in outcomes])
    sentences = [
        *(getattr(one, "description", "") for one in outcomes),
        *(f"{one.test}: the effect size is {one.effect_name}." for one in outcomes),
        *(note for one in outcomes for note in one.notes),
    ]
    caption = " ".join(filter(None, dict.fromkeys(sentences)))
    return mark(frame.set_index("test"), pvalues=["pvalue"]), caption
