"""The classical tests, beside the posterior."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bayesrank import plots, tables
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import (
    format_estimate,
    format_number,
    format_pvalue,
    joined,
    mark,
    set_apart,
)
from bayesrank._core.notes import GAPS, of_kind, together, without_kind
from bayesrank._core.reprs import counted
from bayesrank.baselines.pairs.post_hoc import PostHocResult
from bayesrank.baselines.pairs.table import correction_text
from bayesrank.comparison import AGREEMENT, FIT_WARNING, Comparison
from bayesrank.data.units.folds import OVERLAP
from bayesrank.reporting.document import Block, Notice, ReportTable, paragraph
from bayesrank.reporting.exhibits import MOST_PAIRED, MOST_ROWS, absence, figure, frame_table
from bayesrank.reporting.findings import Findings
from bayesrank.reporting.prose import spoken

_RANK_ERROR = 0.01
_MOST_IN_DIAGRAM = 20
_DISAGREEMENTS = {
    "test only": "told apart by the tests alone",
    "posterior only": "told apart by the posterior alone",
    "opposite": "decided in opposite ways",
    "order": "merely put in another order",
}
_TURNED = {"better": "worse", "worse": "better"}


def tests_in_words(test: PostHocResult) -> str:
    """The tests of pairs, as the subject of a sentence."""
    correction = "" if test.correction is None else f" {correction_text(test.correction)}"
    return f"{test.test} tests{correction} at the {100 * test.alpha:g}% level"


def against(test: PostHocResult, name: str) -> pd.DataFrame:
    """The tests of one algorithm, by opponent, with the verdict on that algorithm."""
    first = test.pairs.index.get_level_values("algorithm") == name
    second = test.pairs.index.get_level_values("opponent") == name
    turned = test.pairs[second].droplevel("opponent")
    turned = turned.assign(verdict=turned["verdict"].astype(str).replace(_TURNED))
    own = test.pairs[first].droplevel("algorithm").astype({"verdict": str})
    return pd.concat([own, turned]).rename_axis("opponent")


def verdict(findings: Findings) -> str:
    """What the tests say of the control, or else of the algorithm with the best mean rank."""
    if isinstance(findings.comparison, InputError):
        return ""
    test, first = findings.comparison.posthoc, findings.control or findings.comparison.reference
    opening, verdicts = tests_in_words(test), against(test, first)["verdict"]
    if not test.pairs["verdict"].isin(_TURNED).any():
        whom = (
            f"{set_apart(first)} apart from no other" if test.control else "no two algorithms apart"
        )
        return f"{opening} tell {whom}."
    if findings.control:
        found = [
            f"{how} than {_some(verdicts.index[verdicts == how], len(verdicts))}" for how in _TURNED
        ]
        return f"{opening} find {set_apart(first)} significantly {found[0]}, and {found[1]}."
    sizes = findings.summary["n"]
    basis = f" (over {counted(sizes[first], findings.fit.unit)})" * bool(sizes[first] < sizes.max())
    best = f"{set_apart(first)}, which has the best mean rank{basis},"
    others = verdicts.index[verdicts != "better"]
    if others.empty:
        return f"{opening} find {best} better than {_some(verdicts.index, len(verdicts))}."
    if len(others) == len(verdicts):
        return f"{opening} do not find {best} better than any other."
    return (
        f"{opening} find {best} better than {len(verdicts) - len(others):,} of the "
        f"{len(verdicts):,} others, but not better than {joined(others, 3)}."
    )


def _some(names: pd.Index, n_others: int) -> str:
    return f"all {n_others:,} others" if len(names) == n_others > 1 else joined(names, 9) or "none"


def blocks(findings: Findings) -> Iterator[Block]:
    """The omnibus test, the pairs, and where they part from the posterior."""
    found = findings.comparison
    if isinstance(found, InputError):
        yield absence("The classical analysis", found)
        return
    test, n_algorithms = found.posthoc, len(found.algorithms)
    # The agreement has its own sentence, and the fit's warnings stand beside the headline.
    # So do the gaps, unless they cost the tests whole families.
    told = [AGREEMENT, FIT_WARNING, OVERLAP] + [GAPS] * (test.unit != "family")
    notes = together(without_kind(found.notes, *told))
    yield paragraph(_omnibus(test), _pairs(test), _agreement(findings, found), notes.finding)
    if notes.remedy:
        yield Notice(notes.remedy, "advice")
    if n_algorithms <= _MOST_IN_DIAGRAM:
        yield figure(
            "critical-difference",
            "the mean ranks, as a critical-difference diagram",
            plots.critical_difference,
            test,
            highlight=findings.control,
        )
    if n_algorithms <= MOST_ROWS:
        yield figure(
            "comparison",
            "the mean ranks and what the tests tell apart, beside the posterior weights",
            plots.comparison,
            findings.fit,
            test,
            level=findings.level,
            highlight=findings.control,
            columns=2,
            extra=n_algorithms <= _MOST_IN_DIAGRAM,
        )
    else:
        yield Notice(f"With more than {MOST_ROWS} algorithms, the tests have no figure.")
    yield from _tables(found, findings.control)


def _tables(found: Comparison, control: str | None) -> Iterator[ReportTable]:
    test, table = found.posthoc, found.algorithms.drop(columns="disagreement")
    caption = (
        f"Both answers, best mean rank first. The p-values are against "
        f"{set_apart(found.reference)}: {tests_in_words(test)}. {test.description}"
    )
    fold = "Both answers, by algorithm" if len(table) > _MOST_IN_DIAGRAM else ""
    yield frame_table("comparison", table, caption, highlight=control, fold=fold, extra=True)
    if len(table) <= MOST_PAIRED:
        yield ReportTable(
            name="tests", render=partial(tables.tests, test), fold="The test of every pair"
        )
    differing = found.disagreements
    if 0 < len(differing) <= MOST_PAIRED**2 // 2:
        columns = ["corrected_pvalue", "verdict", "prob_stronger", "posterior_verdict"]
        yield frame_table(
            "disagreements",
            mark(differing[[*columns, "disagreement"]].copy(), pvalues=["corrected_pvalue"]),
            f"{of_kind(found.notes, AGREEMENT)[0]} {test.description}",
            fold="Where the two methods differ",
        )


def _omnibus(test: PostHocResult) -> str:
    overall = test.omnibus
    exact = getattr(overall, "exact_pvalue", None)
    # On a small table the chi-square form can be significant where the exact one is not.
    pvalue = overall.pvalue if exact is None else exact
    outcome = "rejects" if pvalue <= test.alpha else "does not reject"
    pvalues = f"p-value {spoken(format_pvalue(overall.pvalue))}"
    if exact is not None:
        pvalues = f"exact p-value {spoken(format_pvalue(exact))}, asymptotic {pvalues}"
    return (
        f"The {overall.test} test {outcome} the hypothesis that all algorithms are alike "
        f"(statistic {spoken(format_number(overall.statistic))}, {pvalues})."
    )


def _pairs(test: PostHocResult) -> str:
    n_apart = int(test.pairs["verdict"].isin(["better", "worse"]).sum())
    n_tested = int((test.pairs["verdict"] != "untested").sum())
    outcome = f"tell {n_apart:,} of {counted(n_tested, 'pair')} apart"
    if n_tested < len(test.pairs):
        outcome += f"; {len(test.pairs) - n_tested:,} more could not be tested"
    elif n_tested == 1:
        outcome = "tell the two apart" if n_apart else "do not tell the two apart"
    sentence = f"{tests_in_words(test)} {outcome}."
    if test.control:
        sentence = f"Only the pairs with {set_apart(test.control)} are tested. {sentence}"
    if test.critical_difference is None:
        return sentence
    difference = format_estimate(test.critical_difference, _RANK_ERROR)
    return f"{sentence} The critical difference is {difference}."


def _agreement(findings: Findings, found: Comparison) -> str:
    n_differing = len(found.disagreements)
    tally = found.disagreements["disagreement"].value_counts()
    how = joined(
        f"{f'{n:,} ' * (len(tally) > 1)}{_DISAGREEMENTS[str(x)]}" for x, n in tally.items()
    )
    outcome = f"differ on {counted(n_differing, 'pair')} ({how})" if how else "agree on every pair"
    why = " The weights concern first places alone, and the tests every place."
    why *= findings.two_stage and n_differing > 0
    return (
        "The posterior tells a pair apart where one weight is the larger with a probability of at "
        f"least {found.threshold:g}. The two methods {outcome}.{why}"
    )
