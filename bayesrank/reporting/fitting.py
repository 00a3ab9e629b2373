"""The fits behind a report that was given results."""

import numpy as np

from bayesrank._core.options import Keywords
from bayesrank._core.progress import Progress, part_of
from bayesrank._core.validation import fix_seed
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.data.results import Results
from bayesrank.inference import fit, fit_evidence
from bayesrank.models.options import checked_evidence
from bayesrank.models.settings import BOTH_MODELS
from bayesrank.posterior.fit import Fit


def has_later_places(rankings: Rankings) -> bool:
    """Whether a second stage would have anything to rank. If not, the two models are one."""
    return bool((np.minimum(rankings.n_placed, rankings.n_entrants - 1) > 1).any())


def fit_models(
    results: Results, options: Keywords, progress: Progress
) -> tuple[Fit | Results, Fit | None]:
    """What the report leads with, and the Plackett-Luce fit beside it, if there is one.

    Unless `options` name a model, the two-stage one leads. One algorithm has no fit.
    """
    if len(results.algorithms) == 1:
        return results, None
    if options.get("model", BOTH_MODELS) != BOTH_MODELS:
        return fit(results, progress=progress, **options), None
    plain: Keywords = options | {"model": "plackett-luce", "rng": fix_seed(options.get("rng"))}
    evidence = checked_evidence(results, plain)
    if not has_later_places(evidence.rankings):
        return fit(results, progress=progress, **plain), None
    two_stage: Keywords = plain | {"model": "two-stage"}
    first = fit(results, progress=part_of(progress, 0, 0.7), **two_stage)
    # Its warnings are not issued: the report says where this fit parts from the wins.
    return first, fit_evidence(evidence, progress=part_of(progress, 0.7, 1))
