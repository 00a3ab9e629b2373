import numpy as np
import pytest

from bayesrank.data.logs.results import results_from_traces


def _study(logs, *, higher_is_better=False, **options):
    """Results from {(algorithm, instance, run): {effort: score}}."""
    rows = [(*key, effort, score) for key, log in logs.items() for effort, score in log.items()]
    algorithm, instance, run, effort, score = zip(*rows, strict=True)
    return results_from_traces(
        algorithm=algorithm,
        instance=instance,
        run=run,
        score=score,
        efforts={"evaluations": effort},
        higher_is_better=higher_is_better,
        **{"after_end": "unknown", **options},
    )


def _crossing(n_instances=30, n_runs=1, seed=0, sign=1, slow=False):
    """'sprinter' is better before 1,000 evaluations, and 'stayer' after them."""
    rng = np.random.default_rng(seed)
    slopes = {"sprinter": 1, "stayer": 2}
    logs = {}
    for instance in range(n_instances):
        for run in range(n_runs):
            for name, slope in (slopes | {"slow": 1} if slow else slopes).items():
                efforts = np.unique([10, *np.round(10 ** rng.uniform(1, 5, 150)), 100_000])
                level = 20 + instance + rng.normal(0, 0.2) + 2 * (name == "slow")
                scores = sign * (level - slope * np.log10(efforts / 1000))
                logs[name, f"i{instance}", run] = dict(zip(efforts, scores, strict=True))
    return _study(logs, higher_is_better=sign < 0)


@pytest.fixture(scope="session")
def study():
    return _study


@pytest.fixture(scope="session")
def crossing():
    return _crossing
