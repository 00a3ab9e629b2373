"""What the win check found, in words, and what would mend it."""

from dataclasses import dataclass, replace

import numpy as np

from bayesrank._core.arrays import Ints
from bayesrank._core.formatting import counted, format_percent, plural
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.terms import Intercept, StrataTerm
from bayesrank.posterior.checks.counts import ALPHA, Counts
from bayesrank.posterior.checks.heterogeneity import Candidate, mending_descriptors
from bayesrank.posterior.checks.shrinkage import Pull, prior_pull
from bayesrank.posterior.checks.study_design import rankings_as_trials
from bayesrank.posterior.checks.wins import win_counts
from bayesrank.posterior.state import FitState

_ALGORITHMS_NAMED = 3
# Another prior mends a misfit if it leaves none, and no more than this share of the worst gap.
_GAP_LEFT = 0.6


@dataclass(frozen=True, kw_only=True, eq=False)
class Diagnosis:
    """The win check and the prior's pull. `finding` is empty if the wins agree with the model."""

    counts: Counts
    pull: Pull | None
    finding: str = ""
    remedies: tuple[str, ...] = ()
    caused_by_prior: bool = False


def diagnose_wins(state: FitState, alpha: float = ALPHA) -> Diagnosis:
    """Check the wins of the covered instances, and look for remedies if they misfit."""
    rankings, mixture = rankings_as_trials(state), state.mixture
    counts, pull = win_counts(rankings, mixture), prior_pull(state)
    if not (misfits := counts.worst_first(alpha)).size:
        return Diagnosis(counts=counts, pull=pull)
    found = Diagnosis(counts=counts, pull=pull, finding=_finding(rankings, counts, misfits))
    if pull:
        mended = win_counts(rankings, mixture, pull.shift)
        worst = misfits[0]
        if (
            not mended.misfit(alpha).any()
            and abs(mended.gap[worst]) < abs(counts.gap[worst]) * _GAP_LEFT
        ):
            remedy = f"The cause is the prior, so fit with {pull.option}."
            return replace(found, remedies=(remedy,), caused_by_prior=True)
    return replace(found, remedies=_remedies(state, rankings, counts, int(misfits[0])))


def _finding(rankings: Rankings, counts: Counts, misfits: Ints) -> str:
    observed, expected = counts.share(counts.observed), counts.share(counts.mean)
    first, *others = misfits[:_ALGORITHMS_NAMED]
    names = rankings.algorithms

    def percent(share: float) -> str:
        return format_percent(float(np.clip(share, 1e-9, 1 - 1e-9)))

    parts = [
        f"'{names[first]}' comes first on {format_percent(observed[first])} of its "
        f"{plural(rankings.unit)}, where the model expects {percent(expected[first])}",
        *(
            f"'{names[a]}' on {format_percent(observed[a])}, not {percent(expected[a])}"
            for a in others
        ),
    ]
    if (n_unnamed := len(misfits) - _ALGORITHMS_NAMED) > 0:
        parts.append(f"and so on for {counted(n_unnamed, 'more algorithm')}")
    return f"The model misses the wins, so P(best) may mislead: {'; '.join(parts)}."


def _remedies(state: FitState, rankings: Rankings, counts: Counts, worst: int) -> tuple[str, ...]:
    remedies = []
    if candidate := mending_descriptors(state, rankings, worst, counts.observed[worst]):
        remedies.append(_descriptor_remedy(candidate, rankings.algorithms[worst]))
    if (np.minimum(rankings.n_placed, rankings.n_entrants - 1) > 1).any():
        prior = ' and `prior="learned"`' if _prior_would_outweigh_wins(state, counts) else ""
        remedies.append(
            f"{'Or fit' if remedies else 'Fit'} with `depth=1`{prior}, so that only wins count and "
            "the lower places cannot outweigh them."
        )
    if not remedies and state.focus and not state.model.copies:
        remedies.append("The other instances outweigh these, so fit these by themselves.")
    return tuple(remedies) or ("Quote the observed win_share beside prob_best.",)


def _descriptor_remedy(candidate: Candidate, name: str) -> str:
    option = _keyword(candidate.option, candidate.terms)
    return f"How well '{name}' does depends on the kind of instance, so fit with {option}."


def _keyword(option: str, terms: tuple[str, ...]) -> str:
    quoted = ", ".join(f'"{term}"' for term in terms)
    return f"`{option}={quoted if len(terms) == 1 else f'[{quoted}]'}`"


def _prior_would_outweigh_wins(state: FitState, counts: Counts) -> bool:
    """Whether, with wins alone, the prior would cost the top winner over a standard deviation."""
    intercept, strata = state.model.find(Intercept), state.model.find(StrataTerm)
    if intercept is None or intercept.prior == "learned":
        return False
    n_priors = len(strata.covered(state.focus)) if strata and strata.independent else 1
    prior = np.array(intercept.prior) * n_priors
    top = counts.observed.argmax()
    wins, trials = counts.observed[top], counts.trials[top]
    mean = (wins + prior[top]) / (trials + prior.sum())
    return bool(wins / trials - mean > np.sqrt(mean * (1 - mean) / (trials + prior.sum() + 1)))
