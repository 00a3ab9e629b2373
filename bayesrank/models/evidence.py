"""A study together with the settings of its fit: all that the sampler is given."""

from dataclasses import dataclass
from functools import cached_property

from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.data.rankings.gaps import gaps_as_failures
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.data.results import Results
from bayesrank.data.units.table import Units, units_of
from bayesrank.models.description import Model, describe
from bayesrank.models.settings import Settings


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """`model` and `rankings` follow from the others, and are saved so that they cannot change."""

    results: Results
    settings: Settings
    model: Model
    rankings: Rankings

    @cached_property
    def ranked_results(self) -> Results:
        """The results with `missing=` applied."""
        return _ranked(self.results, self.settings)

    @cached_property
    def units(self) -> Units:
        """The units of evidence, by instance."""
        return _units(self.ranked_results, self.settings)


def evidence_of(results: Results, settings: Settings) -> Evidence:
    """Describe the model, and rank the scores."""
    model, ranked = describe(results, settings), _ranked(results, settings)
    rankings = to_rankings(
        ranked,
        depth=settings.depth,
        combine_runs=settings.combine_runs,
        tolerance=settings.tolerance,
        units=_units(ranked, settings),
    )
    return Evidence(results=results, settings=settings, model=model, rankings=rankings)


def _units(results: Results, settings: Settings) -> Units:
    strata = stratify(results, settings.by) if settings.by else None
    grouping = settings.families, settings.instance_weights
    return units_of(results, settings.combine_runs, strata, *grouping)


def _ranked(results: Results, settings: Settings) -> Results:
    return gaps_as_failures(results) if settings.missing == "worst" else results
