"""How the cost of whole analyses grows with the study.

    python benchmarks/growth.py [CASE ...]

Each case runs at a small and a large size, each in a process of its own that has compiled its
models already. Time is CPU time, and memory is the peak of the whole process.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from anytime_speed import simulated as with_traces
from studies import as_results, evenly_spread, print_table, quiet_fit, scores_from

import bayesrank as br


def plain(n_instances, n_algorithms, rng, **descriptors):
    scores = scores_from(evenly_spread(n_algorithms, 3), n_instances, rng)
    return as_results(scores, **descriptors)


def report(source, **options):
    with tempfile.TemporaryDirectory() as folder:
        br.report(source, Path(folder, "report.html"), progress=False, **options)


def covariate(n, rng):
    fit = quiet_fit(plain(n, 8, rng, size=rng.uniform(1, 99, n)), rng, covariates="log(size)")
    fit.summary()
    fit.check()
    report(fit)


def algorithms(n, rng):
    report(plain(100, n, rng), rng=rng)


def strata(n, rng):
    report(plain(10 * n, 8, rng, kind=np.arange(n).repeat(10)), by="kind", rng=rng)


def instances(n, rng):
    results = as_results(scores_from(evenly_spread(8, 3), n, rng, runs=10))
    quiet_fit(results, rng, by="instance").per_stratum()


def curves(n, rng):
    br.anytime.analyse(with_traces(rng, n), rng=rng, progress=False)


CASES = {
    "covariate": (covariate, 1000, 3000, "A covariate with n values: fit, summary, check, report"),
    "algorithms": (algorithms, 100, 300, "A report of n algorithms on 100 instances"),
    "strata": (strata, 100, 300, "A report of n strata of 10 instances"),
    "instances": (instances, 100, 300, '`by="instance"`, n instances of 10 runs'),
    "curves": (curves, 1000, 3000, "Curves along 50 efforts, n instances"),
}


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def measured(work, n):
    warnings.simplefilter("ignore", br.BayesrankWarning)
    work(4, np.random.default_rng(0))
    spent = seconds(work, n, np.random.default_rng(1))
    return spent, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def growth(work, small, large, label):
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        (before, _), (after, peak) = pool.map(measured, [work] * 2, [small, large])
    return {
        "Case": label,
        "n": f"{small:,}, {large:,}",
        "s": f"{before:.1f}, {after:.1f}",
        "Ratio": f"{after / before:.1f}",
        "Peak MB": f"{peak:.0f}",
    }


def compare_beside_fit():
    rng = np.random.default_rng(1)
    br.compare(quiet_fit(plain(10, 4, rng), rng))
    for n_instances in (30, 100, 500):
        results, fits = plain(n_instances, 300, rng), []
        fitting = seconds(lambda r=results, f=fits: f.append(quiet_fit(r, rng)))
        yield {
            "Study": f"{n_instances} x 300",
            "`br.compare` over `br.fit`": f"{seconds(br.compare, fits[0]) / fitting:.2f}",
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)} and compare")
    chosen = parser.parse_args().cases or [*CASES, "compare"]
    print_table(growth(*CASES[name]) for name in chosen if name in CASES)
    if "compare" in chosen:
        print_table(compare_beside_fit())
