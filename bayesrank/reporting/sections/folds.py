"""The answer on one data set, corrected for the overlap of its cross-validation folds."""

from collections.abc import Iterator

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import (
    counted,
    format_number,
    format_percent,
    format_probability,
    set_apart,
)
from bayesrank._core.notes import advised
from bayesrank.anytime.best_curves import SURE
from bayesrank.reporting.document import Block, Notice, paragraph
from bayesrank.reporting.findings import Findings
from bayesrank.reporting.prose import spoken


def headline(findings: Findings) -> str:
    """Empty, unless the units are the folds of one data set."""
    if (found := findings.on_folds) is None:
        return ""
    if isinstance(found, InputError):
        return "No reliable answer: the folds overlap, and the ranking does not allow for it"
    # The chance that any rival is ahead is at most the sum of their chances.
    if sum(test.prob_worse for test in found.tests) > 1 - SURE:
        return "No clear winner, once the overlap of the folds is allowed for"
    name = set_apart(found.tests[0].first)
    return f"{name} has the best mean score, even allowing for overlapping folds"


def lead(findings: Findings) -> Iterator[Block]:
    """What comes before the ranking's own answer."""
    if (found := findings.on_folds) is None or findings.all_tie:
        return
    if isinstance(found, InputError):
        remedy = str(found)
        yield Notice(advised("The answer could not be corrected for the folds.", remedy), "caution")
        return
    closest = found.tests[0]
    low, high = (format_number(end, 3) for end in closest.interval(findings.level))
    rival = set_apart(closest.second)
    rival = f"its closest rival, {rival}," if found.tests[1:] else rival
    yield paragraph(
        f"{set_apart(closest.first)} has the best mean score over the "
        f"{counted(closest.n, 'fold')}. By the Bayesian correlated t-test, which allows for their "
        f"shared training data, it is better than {rival} with probability "
        f"{spoken(format_probability(closest.prob_better))}. Its mean gain is "
        f"{format_number(closest.mean, 3)} ({format_percent(findings.level)} credible "
        f"interval {low} to {high})."
    )
    yield from map(Notice, closest.notes)
    yield paragraph("The ranking that follows takes the folds for independent, and is too sure.")
