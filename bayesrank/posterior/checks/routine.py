"""The checks that run with every fit. They are deterministic, and cheap beside the sampling."""

from bayesrank._core.errors import BayesrankWarning, ModelWarning
from bayesrank._core.notes import advised
from bayesrank.posterior.checks import kinds
from bayesrank.posterior.checks.connectivity import connectivity_warning
from bayesrank.posterior.checks.remedies import diagnose_wins
from bayesrank.posterior.checks.shrinkage import pull_warning
from bayesrank.posterior.state import FitState


def routine_warnings(state: FitState) -> list[BayesrankWarning]:
    """Groups that never meet, wins that the model misses, and the prior's pull on the leader."""
    diagnosis = diagnose_wins(state)
    about_prior = pull_warning(diagnosis.pull)
    about_wins = None
    if diagnosis.finding and not (about_prior and diagnosis.caused_by_prior):
        about_wins = ModelWarning(
            advised(diagnosis.finding, " ".join(diagnosis.remedies), kinds.WINS)
        )
    return [
        warning for warning in (connectivity_warning(state), about_wins, about_prior) if warning
    ]
