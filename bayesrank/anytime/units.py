"""The units of evidence at one effort: the runs of a lone instance, or else the instances."""

from typing import Literal

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import listing, warn
from bayesrank.baselines.blocks import Blocks
from bayesrank.data.rankings.gaps import count_gaps
from bayesrank.data.rankings.run_summaries import summarise_runs
from bayesrank.data.results import Results
from bayesrank.data.scores import record_losses

_UNEVEN = (
    "Each algorithm is summarised over its own instances, so the figures are not comparable. "
    "Select the instances on which all ran."
)


def losses_by_algorithm(results: Results, how: Literal["mean", "median"]) -> list[Floats]:
    """Each algorithm's loss in each unit, with NaN where it is unknown."""
    if len(results.instances) == 1:
        loss, algorithm = record_losses(results), results.data["algorithm_index"].values
        return [loss[algorithm == position] for position in range(len(results.algorithms))]
    cells = summarise_runs(results, how)
    return list(cells.table(cells.loss).T)


def instance_blocks(results: Results, how: Literal["mean", "median"], tolerance: float) -> Blocks:
    """The table of the paired tests, with a row for every instance so that efforts line up."""
    cells = summarise_runs(results, how)
    return Blocks(
        results=results,
        loss=cells.table(cells.loss),
        failed_share=cells.table(cells.failed_share),
        magnitude=cells.table(cells.magnitude),
        instance=np.arange(len(results.instances)),
        unit="instance",
        paired=True,
        pooled=False,
        summary=how,
        tolerance=tolerance,
        notes=(),
    )


def warn_of_gaps(results: Results, effect: str = _UNEVEN) -> None:
    """Name the algorithms that did not run on every instance."""
    gaps = count_gaps(results)["instances"]
    if gaps.any():
        warn(f"There are instances without a run of {listing(gaps.index[gaps > 0])}. {effect}")
