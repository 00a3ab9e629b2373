import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank.models.options import checked_evidence
from bayesrank.posterior.fit import state_of
from bayesrank.sampling.condensing import condensed

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")


def runs(paired=False):
    rng = np.random.default_rng(1)
    instance, algorithm, run = np.indices((40, 14, 3)).reshape(3, -1)
    score = rng.normal(np.linspace(0, -4, 14), size=(40, 14))[instance, algorithm]
    labels = {"instance": instance, "algorithm": algorithm, "kind": instance % 2}
    table = pd.DataFrame(labels | {"run": run} if paired else labels).astype(str)
    table["score"] = score + rng.gumbel(size=len(run))
    return br.read(table, algorithm="algorithm", descriptors="kind", higher_is_better=True)


@pytest.mark.parametrize("options", [{}, {"model": "two-stage"}, {"by": "kind", "depth": 3}])
def test_condensing_moves_the_posterior_less_than_monte_carlo_error(options):
    """The draws, weighted by the whole likelihood over the condensed one, are the exact answer."""
    state = state_of(br.fit(runs(), rng=1, chains=1, draws=500, **options))
    model, whole = state.model, state.evidence.rankings
    fewer, draws = condensed(model, whole), state.mixture.spread(500).swapaxes(0, 1)
    assert len(fewer.count) < len(whole.count) / 10
    exact, approximate = (
        model.family.total_log_likelihood(
            x, model.groups.of_instance[x.instance_index], len(model.groups)
        )
        for x in (whole, fewer)
    )
    log_ratio = np.array([exact(draw)[0] - approximate(draw)[0] for draw in draws])
    weights, values = np.exp(log_ratio - log_ratio.max()), draws.reshape(500, -1)
    mean = np.average(values, axis=0, weights=weights)
    sd = np.sqrt(np.average((values - mean) ** 2, axis=0, weights=weights))
    # The errors of 4,000 independent draws, and for the worst of the spreads twice that.
    assert np.abs((mean - values.mean(axis=0)) / sd).max() < 4000**-0.5
    assert np.abs(sd / values.std(axis=0) - 1).max() < 2 * 8000**-0.5


def test_paired_runs_are_left_alone():
    evidence = checked_evidence(runs(paired=True), {})
    assert condensed(evidence.model, evidence.rankings) is evidence.rankings
