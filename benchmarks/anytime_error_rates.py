"""Real error rates of the p-value curves, and real coverage of the exponent's interval.

python benchmarks/anytime_error_rates.py
"""

import numpy as np

from bayesrank.anytime import pvalue_curves
from bayesrank.anytime.power_law import fit_line
from bayesrank.data.logs.results import results_from_traces

N_STUDIES, N_FITS, N_EFFORTS = 400, 2000, 30


def equal_methods(n_instances, n_runs, rng):
    """Two copies of random search, logged at logarithmic checkpoints."""
    efforts = 2.0 ** np.arange(N_EFFORTS)
    shape = (2, n_instances, n_runs, N_EFFORTS)
    # The least of m exponential draws is exponential with rate m.
    best = np.minimum.accumulate(rng.exponential(size=shape) / np.diff(efforts, prepend=0), axis=-1)
    algorithm, instance, run, moment = np.indices(shape).reshape(4, -1)
    return results_from_traces(
        algorithm=algorithm,
        instance=instance,
        run=run,
        score=best.ravel(),
        efforts={"evaluations": efforts[moment]},
        higher_is_better=False,
    )


def false_alarms(rng):
    print(f"Share of {N_STUDIES} null studies with a p-value of at most 0.05 at some effort")
    for shape in [(1, 15), (20, 3)]:
        alarms = []
        for _ in range(N_STUDIES):
            curves = pvalue_curves(equal_methods(*shape, rng), whole_curve=True, rng=rng)
            alarms.append([(curve[:, 0, 1] <= 0.05).any() for curve in curves.values()])
        pointwise, corrected = np.mean(alarms, axis=0)
        print(f"  {shape[0]} x {shape[1]}: pointwise {pointwise:.3f}, whole curve {corrected:.3f}")


def coverage(rng):
    print(f"Coverage of 95% intervals, and false alarms of misfit, in {N_FITS} power laws")
    for n_sizes, n_instances in [(5, 1), (4, 3), (8, 5)]:
        x = np.repeat(np.linspace(np.log(10), np.log(1000), n_sizes), n_instances)
        for name, sd in [("even", 0.3 + 0 * x), ("falling", 0.5 * np.exp((x[0] - x) / 2))]:
            lines = [fit_line(x, 2 * x + rng.normal(0, sd), 0.95, 2000, rng) for _ in range(N_FITS)]
            covered = np.mean([line.ci_low <= 2 <= line.ci_high for line in lines])
            alarms = np.mean([not line.fits for line in lines])
            print(f"  {n_sizes} sizes x {n_instances}, {name} noise: {covered:.3f}, {alarms:.3f}")


if __name__ == "__main__":
    false_alarms(np.random.default_rng(1))
    coverage(np.random.default_rng(2))
