"""Which component of the algorithms matters."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bayesrank import plots, tables
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_frame, format_percent, joined
from bayesrank.anytime.best_curves import SURE
from bayesrank.models.terms import FactorsTerm
from bayesrank.posterior.effects import RESIDUAL, Effects, effects
from bayesrank.posterior.fit import state_of
from bayesrank.reporting.document import Block, Notice, ReportTable, paragraph
from bayesrank.reporting.exhibits import absence, figure
from bayesrank.reporting.findings import Findings
from bayesrank.reporting.prose import spoken


def blocks(findings: Findings) -> Iterator[Block]:
    """Nothing, unless the fit has factors."""
    if not findings.model.find(FactorsTerm):
        return
    fit, level = findings.fit, findings.level
    try:
        found = effects(state_of(fit), level, "equal-tailed")
    except InputError as refusal:
        yield absence("The section on factors", refusal)
        return

    def table(part: str, fold: str = "") -> ReportTable:
        render = partial(tables.effects, fit, level=level, part=part)  # type: ignore[arg-type]
        shows = f"the effects of the {part}"
        return ReportTable(name=f"effects-{part}", render=render, fold=fold, shows=shows)

    shares = table("shares")
    yield paragraph(_largest_share(found), *_best_levels(found), shares, "gives all the shares.")
    yield from (Notice(note, "caution") for note in found.notes)
    yield shares
    shows = "the effect of each level, and the probability that it is its factor's best"
    yield figure("effects", shows, plots.effects, fit, level=level)
    yield table("levels")
    if len(found.interactions):
        yield table("interactions", "Every pair of levels")


def _largest_share(found: Effects) -> str:
    shown = format_frame(found.shares)
    top, name = shown.iloc[0], shown.index[0]
    return (
        f"Of the components, {name} has the largest estimated share of the variation among the "
        f"algorithms: {top['share']} ({format_percent(found.level)} credible interval "
        f"{top['ci_low']} to {top['ci_high']}). The residual, which no effect explains, has "
        f"{shown['share'][RESIDUAL]}."
    )


def _best_levels(found: Effects) -> Iterator[str]:
    shown = format_frame(found.levels)["prob_best_level"]
    for factor, own in found.levels.groupby("factor", sort=False):
        best = own["prob_best_level"].idxmax()
        level, probability = best[1], f"with probability {spoken(shown[best])}"  # type: ignore[index]
        if own["confounded"].any():
            settled = _settled(found.pairwise(str(factor)))
            yield f"The design cannot settle the best level of {factor}{settled}."
        elif own["prob_best_level"].max() >= SURE:
            yield f"The best level of {factor} is {level}, {probability}."
        else:
            yield f"The best level of {factor} is undecided: {level} leads, {probability}."


def _settled(pairs: pd.DataFrame) -> str:
    """Of the differences that are not confounded, those of the level that clearly wins most."""
    clear = pairs.index[~pairs["confounded"] & (pairs["prob_better"] >= SURE)].to_frame(index=False)
    if clear.empty:
        return ""
    beaten = clear.groupby("level")["opponent"].agg(list)
    most = beaten[beaten.map(len) == beaten.map(len).max()]
    same = [name for name, each in most.items() if each == most.iloc[0]]
    return (
        f", but it shows with a probability of at least {SURE:g} that {joined(same)} "
        f"{'each beat' if same[1:] else 'beats'} {joined(most.iloc[0])}"
    )
