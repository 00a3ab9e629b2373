"""`Plan`: how many more instances would settle the leader, and who can be dropped now.

More data move the posterior's centre towards the truth and narrow it. If the present posterior is
worth `n` instances, then after `m` more its centre has taken up m / (n + m) of the present
variance, and the rest remains around it. The present draws supply the shapes of both parts.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank._core.errors import InputError, ModelWarning, warn
from bayesrank._core.formatting import counted, format_percent, format_probability, mark
from bayesrank._core.notes import Note
from bayesrank._core.reprs import Printable, Section
from bayesrank._core.validation import Seed, check_probability, fix_seed
from bayesrank.posterior import frames, strength
from bayesrank.posterior.checks.effective_size import posterior_worth
from bayesrank.posterior.checks.hidden_by_ties import tie_warning
from bayesrank.posterior.checks.wins import check_wins
from bayesrank.posterior.display import caption
from bayesrank.posterior.state import FitState

_MOST_FUTURES, _MOST_DRAWS = 4000, 4000
_MOST_PROBABILITY = 0.999
# Multiples of what the posterior is worth. Past the last, the draws are too few to resolve it.
_GROWTH = np.geomspace(1 / 32, 256, 27)
_ERROR = 0.01


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Plan(Printable):
    """What more instances (or runs or families, as `unit` says) would bring. From `Fit.plan`.

    The lead is *settled* once some algorithm's `prob_strongest` reaches `probability`.

    Attributes
    ----------
    n_more : int or None
        How many more would settle it with the chance `assurance`, to two significant digits. It is
        0 if the lead is settled already, and None if even the end of `curve` would not do.
    curve : pandas.DataFrame
        By `n_more`: `prob_settled`, and `prob_confirmed`, that it is settled for today's `leader`.
    leader : str
        The algorithm with the largest `prob_strongest` today.
    drop, keep : tuple of str
        The algorithms that need not be run again, and the others, best first.
    algorithms : pandas.DataFrame
        Per algorithm: `prob_strongest`; `prob_contender`, that it is the strongest overall or in
        any stratum or at any covariate value covered; `underrated`, whether it wins more often
        than the model can explain; and `drop`.
    probability, assurance, risk : float
        As given to `Fit.plan`.
    unit : str
        "instance", "run" or "family".
    caution : str
        Why `n_more` is far too large, if shared ties hide the lead; else empty.
    caption : str
        The study's size, direction and scope.
    """

    n_more: int | None
    curve: pd.DataFrame
    leader: str
    drop: tuple[str, ...]
    keep: tuple[str, ...]
    algorithms: pd.DataFrame
    probability: float
    assurance: float
    risk: float
    unit: str
    caution: str
    caption: str

    def _sections(self) -> list[Section]:
        return [f"{self.caption} {self._outlook()}", self.algorithms, self._advice()]

    def _outlook(self) -> str:
        now = format_probability(self.algorithms["prob_strongest"].max(), _ERROR)
        today = f"'{self.leader}' is the strongest with probability {now}"
        target = f"{self.probability:g}"
        if self.n_more == 0:
            return f"{today}, so the lead is settled at {target}."
        if self.caution:
            return self.caution
        if self.n_more is None:
            most = counted(self.curve.index[-1], f"more {self.unit}")
            chance = format_percent(round(self.curve["prob_settled"].iloc[-1], 2))
            return (
                f"{today}. Even with {most}, the chance to settle it at {target} is only {chance}."
            )
        confirmed = format_percent(round(self.curve.loc[self.n_more, "prob_confirmed"], 2))
        return (
            f"{today}. About {counted(self.n_more, f'more {self.unit}')} would settle the lead at "
            f"{target} with a chance of at least {format_percent(self.assurance)}, and in its "
            f"favour with {confirmed}."
        )

    def _advice(self) -> str:
        if not self.drop:
            return f"No algorithm can be dropped at a risk of {format_percent(self.risk)}."
        return (
            f"{counted(len(self.drop), 'algorithm')} can be dropped: the chance that this loses "
            f"the strongest is at most {format_percent(self.risk)}."
        )


def plan(state: FitState, *, probability: float, assurance: float, risk: float, rng: Seed) -> Plan:
    """See `Fit.plan`."""
    probability = check_probability("probability", probability)
    assurance, risk = check_probability("assurance", assurance), check_probability("risk", risk)
    if not 0.5 < probability <= _MOST_PROBABILITY:
        raise InputError(
            f"`probability=` is {probability:g}. Give a number above 0.5, so that only one "
            f"algorithm can reach it, and at most {_MOST_PROBABILITY}, as far as draws can tell."
        )
    generator = np.random.default_rng(
        state.evidence.settings.fixed_seed if rng is None else fix_seed(rng)
    )
    strongest, names = (
        strength.prob_strongest(frames.joined_draws(state)),
        frames.algorithm_index(state),
    )
    futures = _Futures(state, probability, generator)
    chances = {size: futures.chances(size) for size in _rounded(futures.worth * _GROWTH)}
    settled = float(strongest.max() >= probability)
    chances[0] = (settled, settled)
    n_more = _first_enough(futures, chances, assurance)
    curve = pd.DataFrame.from_dict(chances, "index", columns=["prob_settled", "prob_confirmed"])
    algorithms = _contenders(state, strongest, risk)
    caution = ""
    if n_more != 0 and (hidden := tie_warning(state, leader_only=True)):
        caution = f"{hidden} Plan from that fit: this one asks for far more than it takes."
        warn(Note(caution, hidden.kind), ModelWarning)
    return Plan(
        n_more=n_more,
        curve=mark(
            curve.sort_index().rename_axis("n_more"), probabilities=curve.columns, mcse=_ERROR
        ),
        leader=names[strongest.argmax()],
        drop=tuple(algorithms.index[algorithms["drop"]]),
        keep=tuple(algorithms.index[~algorithms["drop"]]),
        algorithms=algorithms,
        probability=probability,
        assurance=assurance,
        risk=risk,
        unit=state.evidence.rankings.unit,
        caution=caution,
        caption=caption(state, None, "equal-tailed"),
    )


class _Futures:
    """Posteriors after more data, one for each of many truths that the present one allows."""

    def __init__(self, state: FitState, probability: float, rng: np.random.Generator) -> None:
        log_weights = frames.joined_draws(state)
        self.worth = posterior_worth(state, rng)
        self._probability = probability
        self._sorted_threats: dict[int, Floats] = {}
        # One that never has the largest weight is not going to threaten a settled lead.
        strongest = strength.prob_strongest(log_weights)
        contenders = np.flatnonzero(strongest)
        self._leader = strongest[contenders].argmax()
        # A weight's posterior is roughly gamma, whose cube root is nearly normal.
        values = np.exp(log_weights[:, contenders] / 3)
        self._centre = values.mean(axis=0)
        deviations = rng.permutation(values - self._centre)
        self._truths = deviations[:_MOST_FUTURES]
        self._around = np.ascontiguousarray(deviations[-_MOST_DRAWS:].T)

    def chances(self, n_more: int) -> tuple[float, float]:
        """That the lead is settled after `n_more`, and that it is so for the present leader."""
        share = n_more / (self.worth + n_more)
        centres = (self._centre + share**0.5 * self._truths) / (1 - share) ** 0.5
        leaders = centres.argmax(axis=1)
        settled = np.zeros(len(centres), dtype=bool)
        for leader in np.unique(leaders).tolist():
            settled[leaders == leader] = self._settled(centres[leaders == leader], leader)
        return float(settled.mean()), float((settled & (leaders == self._leader)).mean())

    def _settled(self, centres: Floats, leader: int) -> Bools:
        """Whether `leader` is ahead of all in enough of the draws around each of these centres."""
        threats, gaps = self._around - self._around[leader], centres[:, [leader]] - centres
        if leader not in self._sorted_threats:
            self._sorted_threats[leader] = np.sort(threats, axis=1)
        n_draws, ordered = threats.shape[1], self._sorted_threats[leader]
        defeats = n_draws - np.array(
            list(map(partial(np.searchsorted, side="right"), ordered, gaps.T))
        )
        # The defeats by any rival lie between the most by one and the sum over all.
        allowed = (1 - self._probability) * n_draws
        settled = defeats.sum(axis=0) <= allowed
        for future in np.flatnonzero(~settled & (defeats.max(axis=0) <= allowed)):
            rivals = np.flatnonzero(defeats[:, future])
            settled[future] = (threats[rivals] > gaps[future, rivals, None]).any(
                axis=0
            ).sum() <= allowed
        return np.asarray(settled)


def _rounded(sizes: Floats) -> list[int]:
    """Distinct whole numbers of two significant digits."""
    return sorted({max(round(float(f"{size:.2g}")), 1) for size in sizes})


def _first_enough(
    futures: _Futures, chances: dict[int, tuple[float, float]], assurance: float
) -> int | None:
    """Bisect the first step of the curve that reaches `assurance`, adding to `chances`."""
    enough = [size for size, (settled, _) in chances.items() if settled >= assurance]
    if not enough or min(enough) == 0:
        return min(enough, default=None)
    high = min(enough)
    low = max(size for size in chances if size < high)
    while (middle := _rounded(np.array([(low + high) / 2]))[0]) not in (low, high):
        chances[middle] = futures.chances(middle)
        low, high = (low, middle) if chances[middle][0] >= assurance else (middle, high)
    return high


def _contenders(state: FitState, strongest: Floats, risk: float) -> pd.DataFrame:
    overall, order = frames.joined_draws(state), frames.best_first(state)
    leads = np.zeros(overall.shape, dtype=bool)
    np.put_along_axis(leads, overall.argmax(axis=1)[:, None], True, axis=1)
    done = 0
    for block in state.mixture.blocks():
        own = leads[done : (done := done + block.shape[1])]
        np.put_along_axis(own, block[0].argmax(axis=2), True, axis=1)
    underrated = np.zeros(len(order), dtype=bool)
    for wins in check_wins(state):
        underrated |= (wins.misfit() & (wins.counts.gap > 0)).any(axis=0)
    candidates = order[::-1][~underrated[order[::-1]]]
    frame = pd.DataFrame(
        {
            "prob_strongest": strongest,
            "prob_contender": leads.mean(axis=0),
            "underrated": underrated,
            "drop": _droppable(leads, candidates, risk),
        },
        index=frames.algorithm_index(state),
    ).iloc[order]
    return mark(frame, probabilities=["prob_strongest", "prob_contender"])


def _droppable(leads: Bools, candidates: Ints, risk: float) -> Bools:
    """The least likely candidates, while the chance that any of them leads is within `risk`."""
    in_turn = candidates[np.argsort(leads[:, candidates].sum(axis=0), kind="stable")]
    lost = np.logical_or.accumulate(leads[:, in_turn], axis=1).mean(axis=0)
    return np.isin(np.arange(leads.shape[1]), in_turn[lost <= risk])
