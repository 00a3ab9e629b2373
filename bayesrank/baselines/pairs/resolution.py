"""Notes for when the design, and not the data, keeps a p-value from being significant."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import special

from bayesrank._core.errors import warn
from bayesrank._core.notes import Note
from bayesrank.baselines.arrays.corrections import Correction, correct_among_tested
from bayesrank.baselines.arrays.mean_tests import DEFAULT_RESAMPLES
from bayesrank.baselines.arrays.outcomes import is_significant
from bayesrank.baselines.pairs.tests import MEAN_TESTS, PairTest

TOO_FEW = Note(
    "With so few scores, no outcome could have been significant for any pair.", "too few scores"
)
_BY_REARRANGING = ("wilcoxon", "sign", "mann-whitney", "permutation")


def notes_on_size(
    table: pd.DataFrame, test: PairTest, correction: Correction, alpha: float
) -> list[str]:
    """Say so where even the most one-sided scores would have left every pair undecided."""
    if test.key not in _BY_REARRANGING or set(table["verdict"]) - {"untested"} != {"undecided"}:
        return []
    if test.paired:
        one_way = 0.5 ** table["n"]
    else:
        one_way = 1 / special.comb(table["n_first"] + table["n_second"], table["n_first"])
    least = (_n_tails(test) * pd.Series(one_way, table.index)).clip(upper=1)
    least = least.where(table["verdict"] != "untested")
    if is_significant(correct_among_tested(least.to_numpy(), correction), alpha).any():
        return []
    return [TOO_FEW]


def notes_on_resamples(tables: Iterable[pd.DataFrame], test: PairTest) -> list[str]:
    """Warn where the number of resamples holds a verdict back."""
    if test.key not in MEAN_TESTS:
        return []
    n_resamples = test.options.get("n_resamples", DEFAULT_RESAMPLES[test.key])
    rows = pd.concat(tables)
    open_ = rows[(rows["method"] == "sampled") & (rows["verdict"] == "undecided")]
    if not is_significant(open_["pvalue"], _n_tails(test) / (n_resamples + 1)).any():
        return []
    note = (
        f"Some p-values are as small as {n_resamples:,} resamples allow, and still not significant "
        "once corrected. Raise `n_resamples=`."
    )
    warn(note)
    return [note]


def notes_on_variation(tables: Iterable[pd.DataFrame], test: PairTest) -> list[str]:
    """Warn where the bootstrap test has no spread to measure a difference by."""
    if test.key != "bootstrap" or not np.isinf(pd.concat(tables)["statistic"]).any():
        return []
    note = (
        "Where the statistic is infinite nothing varies, so the p-value ignores the number of "
        'scores. Pass `test="permutation"` for one that does not.'
    )
    warn(note)
    return [note]


def _n_tails(test: PairTest) -> int:
    return 2 if test.alternative == "two-sided" else 1
