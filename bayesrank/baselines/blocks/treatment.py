"""What the classical tests do with runs, gaps and strata: from `Results` to `Blocks`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, listing, warn
from bayesrank._core.notes import GAPS, advised
from bayesrank._core.validation import check_choice, check_nonnegative
from bayesrank.baselines.blocks.captions import WHOLE_STUDY
from bayesrank.baselines.blocks.table import NO_WEIGHTS, Blocks
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.normalisation import PerInstance, per_instance
from bayesrank.data.rankings.gaps import Missing, gaps_text, with_missing
from bayesrank.data.results import Results
from bayesrank.data.selection import as_list
from bayesrank.data.units.cells import cells_of, summary_of_runs
from bayesrank.data.units.folds import overlap_note, units_are_folds
from bayesrank.data.units.table import Families, InstanceWeights, Units, units_of

By: TypeAlias = str | Sequence[str] | None
CombineRuns: TypeAlias = Literal["mean", "median", "pool"] | None

MAX_ENTRIES = 30_000_000


class TreatmentOptions(TypedDict, total=False):
    """The fields of `Treatment`, as keywords."""

    combine_runs: CombineRuns
    missing: Missing
    tolerance: float
    families: Families
    instance_weights: InstanceWeights


@dataclass(frozen=True)
class Treatment:
    """What to do with repeated runs, gaps and near ties. `pairwise` describes the options."""

    combine_runs: CombineRuns = None
    missing: Missing = "skip"
    tolerance: float = 0.0
    families: Families = None
    instance_weights: InstanceWeights = None

    def __post_init__(self) -> None:
        if self.combine_runs is not None:
            check_choice("combine_runs", self.combine_runs, ("mean", "median", "pool"))
        check_choice("missing", self.missing, ("skip", "worst"))
        check_nonnegative("tolerance", self.tolerance)

    def unpaired_strata(self, results: Results, by: By) -> By:
        """The strata of a test of independent runs: each instance, unless the user chose."""
        if self.families or self.instance_weights is not None:
            return by  # for the test to refuse them
        unasked = by is None and self.combine_runs is None and len(results.instances) > 1
        return "instance" if unasked and units_of(results).repeated else by

    def whole_study(self, results: Results, *, infers: bool = True) -> Blocks:
        """The blocks, without strata."""
        return self.blocks(results, infers=infers)[WHOLE_STUDY]

    def blocks(
        self,
        results: Results,
        by: By = None,
        *,
        keep_runs: bool = False,
        weighs: bool = False,
        infers: bool = True,
    ) -> dict[str, Blocks]:
        """The blocks of each stratum.

        `keep_runs` is for methods that keep instances apart, and `weighs` for those that can
        weigh them. Each stratum is tested alone, so it has its own part of a family. A caller
        that only describes, and `infers` nothing, needs no warning of overlapping folds.
        """
        if self.instance_weights is not None and not weighs:
            raise InputError(NO_WEIGHTS)
        results = with_missing(results, self.missing)
        strata = None if by is None else stratify(results, by)
        families = self.families and [*as_list(by or ()), *as_list(self.families)]
        combine_runs = "pool" if keep_runs else self.combine_runs
        units = units_of(results, combine_runs, strata, families, self.instance_weights)
        if keep_runs and not units.repeated:
            raise InputError("No instance has repeated runs to resample. Leave `stratified=` out.")
        notes: list[str] = []
        if gaps := gaps_text(results):
            gaps += f" Gaps are left out{', each with its whole family' * bool(families)}."
            notes.append(advised(gaps, '`missing="worst"` counts them as failures.', GAPS))
        if units.pooled and not keep_runs:
            notes.append(
                advised(
                    "Runs are pooled across instances as if they were independent, so p-values "
                    "and intervals are too small.",
                    'Leave `combine_runs="pool"` out to count each instance once.',
                )
            )
        elif infers and units_are_folds(results, units.kind):
            notes.append(overlap_note(results, units.kind))
        for note in notes:
            warn(note)
        blocks = self._of_units(results, units, tuple(notes))
        if strata is None:
            return {WHOLE_STUDY: blocks}
        rows = pd.Series(blocks.instance).groupby(strata.of_instance[blocks.instance]).indices
        return {strata.labels[stratum]: blocks.take(rows[stratum]) for stratum in sorted(rows)}

    def _of_units(self, results: Results, units: Units, notes: tuple[str, ...]) -> Blocks:
        """A row for each time that a unit with any score was observed."""
        how = summary_of_runs(self.combine_runs)
        cells = cells_of(results, units, how)
        if (odd := results.descriptors.index[cells.instance[cells.count % 1 > 0]]).size:
            raise InputError(
                f"The count of {listing(odd)} is not a whole number. "
                "The classical tests need to know how often each ordering was observed."
            )
        scored = np.bincount(cells.row, ~np.isnan(cells.loss), len(cells.count)) > 0
        repeats = cells.count * scored
        if repeats.sum() * cells.n_algorithms > MAX_ENTRIES:
            raise InputError(
                f"The classical tests take a table of at most {MAX_ENTRIES:,} entries, and this "
                f"one has {repeats.sum():,.0f} x {cells.n_algorithms:,}. Select fewer algorithms "
                "or instances."
            )
        blocks = Blocks.of(results, units, cells, how, self.tolerance, notes)
        return blocks.take(np.repeat(np.arange(len(repeats)), repeats.astype(int)))


def checked_targets(results: Results, target: PerInstance | None, *, needed: bool) -> Floats | None:
    """Each instance's target, if the test is one of success rates."""
    if needed and target is None:
        raise InputError("Success rates need `target=`: the score that counts as a success.")
    if target is not None and not needed:
        raise InputError(
            'Only tests of success rates use `target=`. Pick one, such as `test="fisher"`, '
            "or leave the target out."
        )
    return None if target is None else per_instance(results, target, "target")
