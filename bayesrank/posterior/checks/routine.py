"""The checks that run with every fit. They are deterministic, and cheap beside the sampling."""

from bayesrank._core.errors import BayesrankWarning, ModelWarning
from bayesrank._core.notes import advised
from bayesrank.posterior.checks.connectivity import connectivity_warning
from bayesrank.posterior.checks.hidden_by_ties import tie_warning
from bayesrank.posterior.checks.remedies import Diagnosis
from bayesrank.posterior.checks.shrinkage import pull_warning
from bayesrank.posterior.state import FitState


def routine_warnings(state: FitState) -> list[BayesrankWarning]:
    """Groups that never meet, missed wins, the prior's pull, and differences that ties hide."""
    diagnosis = Diagnosis(state)
    about_prior, about_wins = pull_warning(diagnosis.pull), None
    if (found := diagnosis.finding) and not (about_prior and diagnosis.caused_by_prior):
        about_wins = ModelWarning(advised(found, diagnosis.first_remedy, found.kind, found.subject))
    warnings = connectivity_warning(state), about_wins, about_prior, tie_warning(state)
    return [warning for warning in warnings if warning]
