"""Whether the differences in mean score are large enough to matter."""

from collections.abc import Iterator

import pandas as pd

from bayesrank import plots
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_number, format_probability, joined, mark, set_apart
from bayesrank._core.notes import without_kind
from bayesrank.anytime.best_curves import SURE
from bayesrank.data.units.folds import OVERLAP
from bayesrank.magnitude.outcomes import mark_gains
from bayesrank.reporting.document import Block, Notice, paragraph
from bayesrank.reporting.exhibits import absence, figure, frame_table
from bayesrank.reporting.findings import Findings
from bayesrank.reporting.prose import spoken

_OUTCOMES = {
    "prob_better": "P(better)",
    "prob_equivalent": "P(equivalent)",
    "prob_worse": "P(worse)",
}
_OF_MEANS = {
    "prob_best_mean": "P(best mean)",
    "prob_near_best": "P(near the best)",
    "prob_clearly_best": "P(clearly best)",
}
_MOST_UNFOLDED = 12


def verdict(findings: Findings) -> str:
    """How the control or the best mean stands against its strongest rival."""
    if findings.margins is None or isinstance(findings.margins, InputError):
        return ""
    closest = findings.margins.tests[0]
    mcse = max(test.mcse for test in findings.margins.tests)  # for the digits of the table
    better, equivalent, worse = (
        spoken(format_probability(getattr(closest, name), mcse)) for name in _OUTCOMES
    )
    by = f" by more than {format_number(closest.rope)}" * bool(closest.rope)
    rest = f", within that margin of it with probability {equivalent}, and worse by more with "
    within = f"{rest}probability {worse}" * bool(closest.rope)
    return (
        f"The mean score of {set_apart(closest.first)} is better than that of "
        f"{set_apart(closest.second)}{by} with probability {better}{within}."
    )


def blocks(findings: Findings) -> Iterator[Block]:
    """Nothing, unless a rope was given or the units are folds."""
    if (margins := findings.margins) is None:
        return
    if isinstance(margins, InputError):
        yield absence("The comparison of mean scores", margins)
        return
    tests, level = margins.tests, findings.level
    leader, rope, many = set_apart(tests[0].first), tests[0].rope, len(tests) > _MOST_UNFOLDED
    beaten = [test.second for test in tests if test.prob_better >= SURE]
    alike = [test.second for test in tests if test.prob_equivalent >= SURE]
    claims = [f"better than {joined(beaten, 4)}"] * bool(beaten)
    claims += [f"equivalent to {joined(alike, 4)}"] * bool(alike)
    worse = [test.second for test in tests if test.prob_worse >= SURE]
    claims += [f"worse than {joined(worse, 4)}"] * bool(worse)
    sure = f"With a probability of at least {SURE:g}"
    yield paragraph(
        "Ranks ignore the size of a difference, and mean scores do not."
        + f" {leader} has the best." * all(test.mean >= 0 for test in tests)
        + f" Differences up to {format_number(rope)} count as equivalent." * bool(rope),
        verdict(findings),
        f"{sure}, {leader} is {', and '.join(claims)}."
        if claims
        else f"Neither a lead nor an equivalence has a probability of {SURE:g}.",
    )
    shows = f"the posterior of the mean gain of {leader} over {set_apart(tests[0].second)}"
    yield figure("mean-gain", shows, plots.mean_gain, tests[0])
    rows = {
        test.second: [test.mean, *test.interval(level), *(getattr(test, x) for x in _OUTCOMES)]
        for test in tests
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=["mean", "ci_low", "ci_high", *_OUTCOMES])
    mark(table, probabilities=_OUTCOMES, mcse=max(test.mcse for test in tests))
    mark_gains(table)
    yield frame_table(
        "margins",
        table.rename_axis("opponent").drop(columns=[] if rope else "prob_equivalent"),
        f"{tests[0].test} of {leader} against each other algorithm; {tests[0].direction}.",
        level=level,
        headings={"mean": "Mean gain", **_OUTCOMES},
        highlight=findings.control,
        fold=f"{leader} against each other algorithm" * many,
        shows="its gain over each other algorithm",
    )
    if (means := margins.means) is not None:
        caption = (
            f"The mean scores; {tests[0].direction}. Near the best is within {format_number(rope)} "
            "of the best true mean, and clearly best is ahead of all by more than that."
        )
        # How far each is behind stands in the table of gains, with an interval from other draws.
        yield frame_table(
            "means",
            means[["mean", *_OF_MEANS]],
            caption,
            headings=_OF_MEANS,
            highlight=findings.control,
            fold="All mean scores" * many,
            shows="the mean scores",
        )
        yield from map(Notice, without_kind(means.attrs["notes"], OVERLAP))
