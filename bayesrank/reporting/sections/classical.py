"""The classical tests, beside the posterior."""

from collections.abc import Iterator
from functools import partial

from bayesrank import plots, tables
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_estimate, format_number, format_pvalue, joined, mark
from bayesrank._core.notes import of_kind, together, without_kind
from bayesrank._core.reprs import counted
from bayesrank.baselines.pairs.post_hoc import PostHocResult
from bayesrank.comparison import AGREEMENT, FIT_WARNING, Comparison
from bayesrank.reporting.document import Block, Notice, ReportTable, paragraph
from bayesrank.reporting.exhibits import MOST_PAIRED, MOST_ROWS, absence, figure, frame_table
from bayesrank.reporting.findings import Findings
from bayesrank.reporting.prose import spoken

_RANK_ERROR = 0.01
_MOST_IN_DIAGRAM = 20


def verdict(findings: Findings) -> str:
    """What the tests say of the algorithm with the best mean rank."""
    if isinstance(findings.comparison, InputError):
        return ""
    test, first = findings.comparison.posthoc, findings.comparison.reference
    opening = f"Classical {test.title},"
    if not test.pairs["verdict"].isin(["better", "worse"]).any():
        return f"{opening} tell no two algorithms apart."
    verdicts = test.pairs.xs(first, level="algorithm")["verdict"]
    sizes = findings.summary["n"]
    basis = f" (over {counted(sizes[first], findings.fit.unit)})" * bool(sizes[first] < sizes.max())
    best = f"{first}, which has the best mean rank{basis},"
    others = verdicts.index[verdicts != "better"]
    if others.empty:
        rest = verdicts.index[0] if len(verdicts) == 1 else f"all {len(verdicts):,} others"
        return f"{opening} find {best} better than {rest}."
    if len(others) == len(verdicts):
        return f"{opening} do not find {best} better than any other."
    return (
        f"{opening} find {best} better than {len(verdicts) - len(others):,} of the "
        f"{len(verdicts):,} others, but not better than {joined(others, 3)}."
    )


def blocks(findings: Findings) -> Iterator[Block]:
    """The omnibus test, the pairs, and where they part from the posterior."""
    found = findings.comparison
    if isinstance(found, InputError):
        yield absence("The classical analysis", found)
        return
    test, n_algorithms = found.posthoc, len(found.algorithms)
    yield paragraph(_omnibus(test), _pairs(test), _agreement(found))
    # The agreement is stated above, and the fit's own warnings stand beside the headline.
    if notes := without_kind(found.notes, AGREEMENT, FIT_WARNING):
        yield Notice(together(notes))
    if n_algorithms <= _MOST_IN_DIAGRAM:
        yield figure(
            "critical-difference",
            "The critical-difference diagram.",
            plots.critical_difference,
            test,
            columns=None,
        )
    if n_algorithms <= MOST_ROWS:
        caption = "Mean ranks and what the tests tell apart, beside the posterior weights."
        yield figure(
            "comparison", caption, plots.comparison, findings.fit, test, level=findings.level
        )
    else:
        yield Notice(f"With more than {MOST_ROWS} algorithms, the tests have no figure.")
    yield from _tables(found)


def _tables(found: Comparison) -> Iterator[ReportTable]:
    test, table = found.posthoc, found.algorithms.drop(columns="disagreement")
    caption = (
        f"Both answers, best mean rank first. The p-values are against {found.reference}: "
        f"{test.title}. {test.description}"
    )
    fold = "Both answers, by algorithm" if len(table) > _MOST_IN_DIAGRAM else ""
    yield frame_table("comparison", table, caption, fold=fold)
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
    sentence = f"{test.title}, {outcome}."
    if test.critical_difference is None:
        return sentence
    difference = format_estimate(test.critical_difference, _RANK_ERROR)
    return f"{sentence} The critical difference is {difference}."


def _agreement(found: Comparison) -> str:
    n_differing = len(found.disagreements)
    outcome = f"differ on {counted(n_differing, 'pair')}" if n_differing else "agree on every pair"
    return (
        "The posterior tells a pair apart where one weight is the larger with a probability of at "
        f"least {found.threshold:g}. The two methods {outcome}."
    )
