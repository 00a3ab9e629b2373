"""A study together with the settings of its fit: all that the sampler is given."""

from dataclasses import dataclass
from functools import cached_property

from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.data.rankings.gaps import gaps_as_failures
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.data.results import Results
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


def evidence_of(results: Results, settings: Settings) -> Evidence:
    """Describe the model, and rank the scores."""
    model, combine_runs = describe(results, settings), settings.combine_runs
    # A stratum of one instance has weights of its own, of which its runs are the evidence.
    if model.by_instance and combine_runs == "weight":
        combine_runs = "pool"
    rankings = to_rankings(
        _ranked(results, settings),
        depth=settings.depth,
        combine_runs=combine_runs,
        tolerance=settings.tolerance,
    )
    return Evidence(results=results, settings=settings, model=model, rankings=rankings)


def _ranked(results: Results, settings: Settings) -> Results:
    return gaps_as_failures(results) if settings.missing == "worst" else results
