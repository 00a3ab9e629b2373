"""Time and peak memory of aligning 10 million trace rows on 50 efforts.

    python benchmarks/anytime_alignment.py

Every row is an improvement, so none can be dropped. Each case runs in a process of its own, and its
peak includes the input columns and the interpreter.
"""

import multiprocessing
import resource
import time

import numpy as np
import pandas as pd

from bayesrank.anytime import effort_grid
from bayesrank.data.logs.results import results_from_traces

N_ROWS, N_ALGORITHMS, N_INSTANCES = 10_000_000, 10, 100


def logged_rows(n_runs, shuffled):
    rng = np.random.default_rng(1)
    shape = (N_ALGORITHMS, N_INSTANCES, n_runs)
    n_records = np.prod(shape)
    effort = rng.integers(1, 100, (n_records, N_ROWS // n_records)).cumsum(axis=1, dtype=float)
    score = (rng.uniform(1, 2, (n_records, 1)) / effort).ravel()
    order = rng.permutation(N_ROWS) if shuffled else slice(None)
    positions = np.indices(shape, dtype=np.int16).reshape(3, -1).repeat(effort.shape[1], axis=1)
    labels = {
        name: pd.Categorical.from_codes(codes[order], range(size))
        for name, codes, size in zip(
            ["algorithm", "instance", "run"], positions, shape, strict=True
        )
    }
    return {**labels, "score": score[order], "efforts": {"evaluations": effort.ravel()[order]}}


def measure(n_runs, shuffled):
    rows = logged_rows(n_runs, shuffled)
    start = time.process_time()
    results = results_from_traces(**rows, higher_is_better=False, after_end="keep")
    built = time.process_time()
    aligned = [results.at(effort) for effort in effort_grid(results)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts in KiB
    print(
        f"{results.data.sizes['record']:>7,} runs, {'shuffled' if shuffled else 'in order'}: "
        f"built in {built - start:.1f} s, {len(aligned)} efforts in "
        f"{time.process_time() - built:.1f} s, peak {peak:.2f} GB"
    )


if __name__ == "__main__":
    for case in [(10, False), (10, True), (200, True)]:
        process = multiprocessing.get_context("spawn").Process(target=measure, args=case)
        process.start()
        process.join()
