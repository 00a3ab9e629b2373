"""Each two-sample test, applied to two columns of `Blocks` and counting in favour of the first."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesrank._core.arrays import Bools, Floats, Ints, spans
from bayesrank._core.errors import InputError
from bayesrank.baselines.arrays.mean_tests import bootstrap_test, permutation_test
from bayesrank.baselines.arrays.outcomes import Alternative, TestResult
from bayesrank.baselines.arrays.rank_sums import rank_sum_test
from bayesrank.baselines.arrays.rates import RATE_TESTS, mcnemar_test
from bayesrank.baselines.arrays.signed_ranks import count_signs, signed_rank_test, signed_rank_tests
from bayesrank.baselines.blocks.table import NO_WEIGHTS, Blocks
from bayesrank.baselines.blocks.treatment import By, Treatment
from bayesrank.data.results import Results

PAIRED_TESTS = ("wilcoxon", "sign", "mcnemar")
UNPAIRED_TESTS = ("mann-whitney", *RATE_TESTS)
MEAN_TESTS = ("bootstrap", "permutation")
TARGET_TESTS = ("mcnemar", *RATE_TESTS)
PAIR_TESTS = (*PAIRED_TESTS, *UNPAIRED_TESTS, *MEAN_TESTS)

_OPTIONS = {
    "wilcoxon": {"method"},
    "mann-whitney": {"method"},
    "bootstrap": {"n_resamples"},
    "permutation": {"method", "n_resamples"},
}
# The effect size at which neither is favoured, where that is not 0.
_EVEN = {"mann-whitney": 0.5, "mcnemar": 0.5}
_UNTESTED = {"statistic": np.nan, "effect_size": np.nan, "method": "none", "pvalue": np.nan}


@dataclass(frozen=True, kw_only=True)
class PairTest:
    """A test by its key in `PAIR_TESTS`, with the `options` that go to its function."""

    key: str
    paired: bool
    alternative: Alternative = "two-sided"
    targets: Floats | None = None
    rng: np.random.Generator | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def check(self, blocks: Blocks) -> None:
        """Refuse options and data that this test cannot use."""
        name = f'`test="{self.key}"`'
        for option in self.options.keys() - _OPTIONS.get(self.key, set()):
            raise InputError(f"{name} has no use for `{option}=`. Leave it out.")
        if self.key not in MEAN_TESTS and self.paired != (self.key in PAIRED_TESTS):
            raise InputError(f"{name} is {'not ' * self.paired}paired. Leave `paired=` out.")
        if self.paired:
            blocks.require_paired(name)
        else:
            blocks.require_plain_units(f"Without pairing, {name}")
        if self.key in MEAN_TESTS:
            blocks.require_finite(name)
        elif blocks.units.weighted:
            raise InputError(NO_WEIGHTS)

    def favours_first(self, effect_size: Floats) -> Bools:
        """Where the effect size speaks for the first of the pair."""
        return effect_size > _EVEN.get(self.key, 0.0)

    def tabulate(
        self, blocks: Blocks, pairs: list[tuple[int, int]]
    ) -> tuple[pd.DataFrame, TestResult | None]:
        """The counts and the outcome of each pair, and one outcome, which names the test."""
        self.check(blocks)
        if self.key == "wilcoxon":  # the default, so it meets the largest families
            parts = (np.array(pairs[span]).T for span in spans(len(pairs), len(blocks.loss), 2**15))
            table = pd.DataFrame(_joined([self._signed_ranks(blocks, *part) for part in parts]))
            table.loc[table["n"] == 0, list(_UNTESTED)] = list(_UNTESTED.values())
            return table, self._run(blocks, *pairs[int(table["n"].argmax())])[0]
        outcomes, counts = zip(*(self._run(blocks, *pair) for pair in pairs), strict=True)
        table = pd.DataFrame(counts)
        for name, blank in _UNTESTED.items():
            table[name] = [getattr(outcome, name) if outcome else blank for outcome in outcomes]
        return table, next(filter(None, outcomes), None)

    def _signed_ranks(self, blocks: Blocks, first: Ints, second: Ints) -> dict[str, NDArray[Any]]:
        advantages = blocks.all_advantages(first, second)
        n = (blocks.ran[:, first] & blocks.ran[:, second]).sum(axis=0)
        tests = signed_rank_tests(advantages, self.alternative, **self.options)
        return _wins_and_losses(advantages.values, n) | tests

    def _run(
        self, blocks: Blocks, first: int, second: int
    ) -> tuple[TestResult | None, dict[str, int]]:
        """The outcome, or None where there is too little to test, and the counts behind it."""
        ran = blocks.ran[:, [first, second]]
        if self.paired:
            ran = ran & ran.all(axis=1, keepdims=True)
        if self.key in TARGET_TESTS:
            return self._of_successes(blocks, [first, second], ran)
        if self.paired:
            advantages = blocks.advantages(first, second)
            counts = _wins_and_losses(advantages.values, len(advantages.values))
        else:
            counts = {"n_first": int(ran[:, 0].sum()), "n_second": int(ran[:, 1].sum())}
        if ran.sum(axis=0).min() < (2 if self.key == "bootstrap" else 1):
            return None, counts
        if self.key == "wilcoxon":
            return signed_rank_test(advantages, self.alternative, **self.options), counts
        if self.key == "sign":
            return count_signs(advantages, self.alternative), counts
        of_samples = self._of_means if self.key in MEAN_TESTS else self._of_ranks
        return of_samples(blocks, [first, second], ran), counts

    def _of_ranks(self, blocks: Blocks, pair: list[int], ran: Bools) -> TestResult:
        ranks = blocks.ranks(pooled=True, columns=pair).T[ran.T]
        from_worst = len(ranks) + 1 - ranks
        return rank_sum_test(from_worst, int(ran[:, 0].sum()), self.alternative, **self.options)

    def _of_means(self, blocks: Blocks, pair: list[int], ran: Bools) -> TestResult:
        x, y = (-blocks.loss[rows, column] for rows, column in zip(ran.T, pair, strict=True))
        if blocks.units.weighted:  # the mean of these differences is the weighted mean
            weight = blocks.weight[ran[:, 0]]
            x, y = (scores * (weight / weight.mean()) for scores in (x, y))
        options = {"paired": self.paired, "alternative": self.alternative, "rng": self.rng}
        test: Any = bootstrap_test if self.key == "bootstrap" else permutation_test
        return test(x, y, **options, **self.options)

    def _of_successes(
        self, blocks: Blocks, pair: list[int], ran: Bools
    ) -> tuple[TestResult | None, dict[str, int]]:
        assert self.targets is not None
        reached = blocks.reached(self.targets, pair) & ran
        (a, b), (n, m) = reached.sum(axis=0).tolist(), ran.sum(axis=0).tolist()
        counts = {"successes_first": a, "n_first": n, "successes_second": b, "n_second": m}
        if not (n and m):
            return None, counts
        if self.key == "mcnemar":
            both = int(reached.all(axis=1).sum())
            return mcnemar_test(a - both, b - both, alternative=self.alternative), counts
        return _rate_test(self.key, (a, n, b, m), self.alternative), counts


def _wins_and_losses(advantages: Floats, n: int | Ints) -> dict[str, Any]:
    wins, losses = (advantages > 0).sum(axis=-1), (advantages < 0).sum(axis=-1)
    return {"n": n, "wins": wins, "ties": n - wins - losses, "losses": losses}


def _joined(parts: list[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@lru_cache(maxsize=4096)  # the same counts recur from pair to pair
def _rate_test(key: str, counts: tuple[int, ...], alternative: Alternative) -> TestResult:
    return RATE_TESTS[key](*counts, alternative=alternative)


def default_test(blocks: Blocks, *, has_target: bool = False, paired: bool | None = None) -> str:
    """Unless the user says otherwise: paired across instances, and unpaired on the runs of one."""
    if blocks.compares_in_rows if paired is None else paired:
        return "mcnemar" if has_target else "permutation" if blocks.units.weighted else "wilcoxon"
    return "fisher" if has_target else "mann-whitney"


def strata_for(
    results: Results,
    test: str | None,
    paired: bool | None,
    has_target: bool,
    by: By,
    treatment: Treatment,
) -> By:
    """`by`, or each instance where the test compares independent runs."""
    counts_runs = test is None and has_target and not paired
    unpaired = test in UNPAIRED_TESTS or paired is False or counts_runs
    return treatment.unpaired_strata(results, by) if unpaired else by
