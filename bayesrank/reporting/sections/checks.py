"""Whether the answer can be trusted: the sampler, the model, the prior and single instances."""

from collections.abc import Iterator

import pandas as pd

from bayesrank import plots
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import (
    for_the_scores,
    format_count,
    format_estimate,
    format_frame,
    format_pvalue,
    joined,
    plural,
    set_apart,
)
from bayesrank._core.notes import advised, of_kind, together, without_kind
from bayesrank._core.reprs import counted
from bayesrank.posterior.checks import Check, Influence, PriorSensitivity, kinds
from bayesrank.posterior.diagnostics import smallest_ess
from bayesrank.reporting.document import Block, Notice, paragraph
from bayesrank.reporting.exhibits import (
    MOST_IN_MATRIX,
    MOST_ROWS,
    absence,
    figure,
    frame_table,
    leading,
)
from bayesrank.reporting.findings import Findings, or_refusal
from bayesrank.reporting.prose import spoken

_MOST_LISTED = 10


def blocks(findings: Findings) -> Iterator[Block]:
    """The sampler and the model, and then how far the answer moves, each with its evidence."""
    if isinstance(findings.check, InputError):
        yield paragraph(_convergence(findings))
        yield absence("The check of the model", findings.check)
        return
    yield from _model(findings, findings.check)
    found: list[Block | str] = []
    sensitivity = or_refusal(findings.fit.prior_sensitivity)
    if isinstance(sensitivity, InputError):
        found.append(absence("The check of the prior", sensitivity))
    else:
        found += _prior(findings, sensitivity)
    influence = or_refusal(findings.fit.influence)
    if isinstance(influence, InputError):
        found.append(absence(f"The influence of single {plural(findings.fit.unit)}", influence))
    else:
        found += _influence(findings, influence)
    if sentences := [each for each in found if isinstance(each, str)]:
        yield paragraph(*sentences)
    yield from (each for each in found if not isinstance(each, str))


def _convergence(findings: Findings) -> str:
    found = findings.fit.diagnostics
    diverged = f"{found.divergences or 'none'} of the {found.chains * found.draws:,} draws diverged"
    if found.divergences is None:
        diverged = "the draws hold no record of divergences"
    return (
        f"The sampler {'converged' if found.converged else 'did not converge'}: the largest R-hat "
        f"is {format_estimate(found.max_rhat)}, the smallest effective sample size is "
        f"{format_count(smallest_ess(found))}, and {diverged}."
    )


def _model(findings: Findings, check: Check) -> Iterator[Block]:
    settings = findings.fit.settings
    where = joined(
        ["within strata"] * bool(settings.by) + ["along the covariates"] * bool(settings.covariates)
    )
    histograms = check.ranks["misfit"].any() or check.unplaced["misfit"].any()
    misfits = {
        f"the{' overall' * bool(where)} wins": check.wins["misfit"].any(),
        f"the wins {where}": check.within["misfit"].any(),
        "the rank histograms": histograms,
        "the pairwise win rates": check.pairs["misfit"].any(),
    }
    missed = joined(name for name, misfit in misfits.items() if misfit)
    verdict = f"The model misses {missed}."
    lower = without_kind(check.findings, kinds.WINS) if findings.two_stage else []
    if lower and not of_kind(check.findings, kinds.WINS):
        verdict = "The wins fit, and P(best) rests on them. The lower places fit less well."
    # With two stages the wins are fitted, and a p-value near 1 says nothing.
    telling = not findings.two_stage or bool(of_kind(check.findings, kinds.WINS))
    yield paragraph(
        _convergence(findings),
        "Wins, rank histograms and pairwise win rates were compared with those of "
        f"{check.n_replicates:,} studies simulated from the fit.",
        f"The joint test of the wins{f', overall and {where},' * bool(len(check.within))} has a "
        f"p-value of {spoken(format_pvalue(check.pvalue))}." * telling,
        "No significant misfit was found." if check.passed else verdict,
    )
    if lower:
        yield Notice(together(lower))
    if check.remedies[1:]:
        yield Notice(advised("", " ".join(check.remedies[1:])))
    if len(local := check.within[check.within["misfit"]]):
        worst = local.nsmallest(_MOST_LISTED, "pvalue").drop(columns="misfit")
        caption = (
            f"The clearest misfits. They set the observed share of first places in n "
            f"{plural(findings.fit.unit)} against the share that the model expects. "
            f"{for_the_scores(findings.fit.results.direction)}"
        )
        shows = "the clearest misfits"
        yield frame_table("check-within", worst, caption, headings={"part": "Where"}, shows=shows)
    # The misfits come first, so that a cut never hides them.
    order = check.wins["misfit"].sort_values(ascending=False, kind="stable").index
    more = _not_misfits(check.wins)
    if len(order) > MOST_ROWS:
        more += f" Shown are {MOST_ROWS} algorithms: any misfits, then the leading ones."
    yield figure(
        "check-wins",
        "the observed shares of first places, against their range in simulated studies",
        plots.check,
        check,
        more=more,
        algorithms=order[:MOST_ROWS],
        extra=check.passed or findings.two_stage,
    )
    if check.ranks["misfit"].any():
        names, cut = leading(findings.summary.index, MOST_IN_MATRIX)
        shows = "observed rank histograms, against their range in simulated studies"
        cut += _not_misfits(check.ranks.loc[names])
        yield figure(
            "check-ranks",
            shows,
            plots.check,
            check,
            more=cut,
            of="ranks",
            algorithms=names,
            extra=True,
        )
    caption = f"Shares of first places, observed and in simulated studies. {check.caption}"
    yield frame_table(
        "check", check.wins, caption, level=check.level, fold="Observed and expected wins"
    )


def _not_misfits(shares: pd.DataFrame) -> str:
    """For a caption, if a reader will see a dot outside its range, or a misfit inside."""
    outside = (shares["observed"] < shares["ci_low"]) | (shares["observed"] > shares["ci_high"])
    harmless = (
        " A black dot outside its range is no misfit: its gap is small, or not significant once "
        "corrected for the number of comparisons."
    )
    hidden = " The shares are tested together, so a misfit can lie inside its own range."
    misfit = shares["misfit"]
    return harmless * bool((outside & ~misfit).any()) + hidden * bool((misfit & ~outside).any())


def _prior(findings: Findings, sensitivity: PriorSensitivity) -> Iterator[Block | str]:
    table, leader = sensitivity.prob_best, sensitivity.leader
    name = findings.control or leader
    values, cells = table.loc[name], format_frame(table).loc[name].map(spoken)
    lowest, highest = cells[values.idxmin()], cells[values.idxmax()]
    span = f"stays at {lowest}" if lowest == highest else f"ranges from {lowest} to {highest}"
    rivals = [name for name in sensitivity.priors["leader"].unique() if name != leader]
    lead = f"{'it' if name == leader else set_apart(leader)} stays first under each"
    lead = f"some put {joined(rivals)} first" if rivals else lead
    yield (
        f"Under {counted(len(table.columns) - 1, 'other prior')}, P(best) of {set_apart(name)} "
        f"{span}" + ("." if findings.all_tie else f", and {lead}.")
    )
    caption = (
        "P(best) under other Dirichlet concentrations, approximated without sampling again. "
        f"{sensitivity.caption}"
    )
    yield frame_table("priors", table, caption, fold="The answer under other priors")


def _influence(findings: Findings, influence: Influence) -> Iterator[Block | str]:
    if findings.all_tie:
        return
    unit, decisive = str(influence.table.index.name), influence.decisive
    sentence = f"Leaving out any one {unit} keeps {set_apart(influence.leader)} first."
    if decisive:
        which = "one" if len(decisive) == 1 else f"any one of {len(decisive):,}"
        sentence = (
            f"Leaving out {which} of the {plural(unit)} ({listing(decisive, 3)}) puts another "
            f"algorithm ahead of {set_apart(influence.leader)}."
        )
    yield sentence
    caption = (
        f"The {plural(unit)} that sway the answer most, with the answer for "
        f"{set_apart(influence.leader)} without each. Influence is the share of P(best) that moves "
        f"between algorithms. {influence.caption}"
    )
    table = influence.table.head(_MOST_LISTED).drop(columns="method")
    yield frame_table("influence", table, caption, fold=f"The most influential {plural(unit)}")
