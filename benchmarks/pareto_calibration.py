"""Do the probabilities of `magnitude.pareto` hold? Run `python benchmarks/pareto_calibration.py`.

Five algorithms have random means on three measures, whose errors are correlated. The truth of each
study comes from 20,000 further instances.
"""

import numpy as np
import pandas as pd
from scipy import stats
from studies import Floats, as_results, print_table

import bayesrank as br

STUDIES, ALGORITHMS, MEASURES = 400, 5, 3


def not_dominated(scores: Floats) -> Floats:
    """From (..., algorithm, measure) without ties, where higher is better."""
    return ~(scores[..., :, None, :] > scores[..., None, :, :]).all(axis=-1).any(axis=-2)


def study(n_instances: int, rng: np.random.Generator) -> pd.DataFrame:
    """The answer, beside the true share and whether each lies on the true front."""
    shape = n_instances + 20_000, ALGORITHMS, MEASURES
    scores = rng.normal(size=shape[1:]) + rng.normal(size=shape) + rng.normal(size=(*shape[:2], 1))
    seen, unseen = scores[:n_instances], scores[n_instances:]
    measures = {str(m): as_results(seen[..., [m]]) for m in range(MEASURES)}
    table = br.magnitude.pareto(measures, rng=rng).table.loc[list(measures["0"].algorithms)]
    front = not_dominated(stats.rankdata(unseen, axis=1).mean(axis=0))
    return table.assign(share=not_dominated(unseen).mean(axis=0), front=front)


def row(n_instances: int) -> dict[str, object]:
    """Coverage, and how often a claim about the front is right, in three ranges."""
    rng = np.random.default_rng(1)
    table = pd.concat([study(n_instances, rng) for _ in range(STUDIES)])
    covered = table["share"].between(table["ci_low"], table["ci_high"]).mean()
    ranges = pd.cut(table["prob_front"], [-1, 0.1, 0.9, 1], labels=["< 0.1", "0.1 to 0.9", "> 0.9"])
    means = table.groupby(ranges, observed=True)[["prob_front", "front"]].mean()
    fronts = {
        f"`prob_front` {x}": f"{said:.3f}, {true:.3f}" for x, said, true in means.itertuples()
    }
    return {"Instances": n_instances, "95% intervals cover": f"{covered:.1%}", **fronts}


if __name__ == "__main__":
    print_table(map(row, (5, 12, 50)))
