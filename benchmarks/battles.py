"""Reading and fitting battles, with intervals, beside choix with 1,000 bootstrap refits.

    python benchmarks/battles.py [--battles 1000000] [--models 200] [--refits 1000]

choix gets every help: it refits a matrix of counts, resampled in one multinomial draw, and starts
from the estimate. A tie is half a win for both programs. Each runs in a process of its own, and
its time covers reading the file, but not importing or a first small fit.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

TIE_SHARE, N_PROMPTS = 0.2, 5000


def write_battles(path: Path, n_battles: int, n_models: int) -> None:
    """Random pairs of models with standard normal log-weights, on random prompts."""
    rng = np.random.default_rng(1)
    strength, first = rng.normal(size=n_models), rng.integers(n_models, size=n_battles)
    second = (first + rng.integers(1, n_models, size=n_battles)) % n_models
    won = rng.logistic(size=n_battles) < strength[first] - strength[second]
    tied = rng.random(n_battles) < TIE_SHARE
    names = np.array([f"model-{number:04}" for number in range(n_models)])
    battles = {
        "model_a": names[first],
        "model_b": names[second],
        "winner": np.select([tied, won], ["tie", "model_a"], "model_b"),
        "prompt": rng.integers(N_PROMPTS, size=n_battles),
    }
    pd.DataFrame(battles).to_csv(path, index=False)


def with_bayesrank(path: str, descriptors: str | None = None) -> np.ndarray:
    """Draws of the centred log-weights, with the models in the order of their names."""
    import bayesrank as br

    fit = br.fit(br.read(path, descriptors=descriptors), rng=1, progress=False)
    fit.summary()
    weights = fit.idata.posterior["weights"].sortby("algorithm").values
    logs = np.log(weights.reshape(-1, weights.shape[-1]))
    return logs - logs.mean(axis=1, keepdims=True)


def with_choix(path: str, n_refits: int) -> np.ndarray:
    """The same from the bootstrap."""
    import choix

    counts = pd.read_csv(path).value_counts(["model_a", "model_b", "winner"]).reset_index()
    sides, names = pd.factorize(pd.concat([counts["model_a"], counts["model_b"]]), sort=True)
    (first, second), k = sides.reshape(2, -1), len(names)
    points = counts["winner"].map({"model_a": 1, "tie": 0.5, "model_b": 0}).to_numpy()
    observed, rng = counts["count"].to_numpy(), np.random.default_rng(1)

    def refit(count: np.ndarray, start: np.ndarray | None) -> np.ndarray:
        wins = np.bincount(first * k + second, count * points, k * k)
        wins += np.bincount(second * k + first, count * (1 - points), k * k)
        return choix.ilsr_pairwise_dense(wins.reshape(k, k), initial_params=start)

    estimate, n = refit(observed, None), observed.sum()
    return np.array([refit(rng.multinomial(n, observed / n), estimate) for _ in range(n_refits)])


def measure_here(program: str, path: str, small: str, n_refits: int) -> None:
    """Print the CPU time, the peak memory, and each model's mean and 95% interval."""
    run = {
        "bayesrank": lambda file, _: with_bayesrank(file),
        "bayesrank, keeping the prompts": lambda file, _: with_bayesrank(file, "prompt"),
        "choix": with_choix,
    }[program]
    run(small, 1)
    start = time.process_time()
    draws = run(path, n_refits)
    ends = np.quantile(draws, [0.025, 0.975], axis=0)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    mebibytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([seconds, mebibytes, draws.mean(axis=0).tolist(), np.ptp(ends, 0).mean()]))


def in_new_process(*arguments: object) -> str:
    """Run this script again. A child inherits its parent's peak memory."""
    command = [sys.executable, __file__, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--battles", type=int, default=1_000_000)
    parser.add_argument("--models", type=int, default=200)
    parser.add_argument("--refits", type=int, default=1000)
    parser.add_argument("--write", help=argparse.SUPPRESS)
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.write:
        return write_battles(Path(arguments.write), arguments.battles, arguments.models)
    if arguments.measure:
        return measure_here(*arguments.measure, arguments.refits)
    print("| Battles | Program | CPU s | Times choix's | Peak MiB | Interval | Largest gap |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path, small = Path(folder, "battles.csv"), Path(folder, "small.csv")
        in_new_process("--write", small, "--battles", 3000, "--models", 25)
        for n, programs in [
            (arguments.battles // 5, ["choix", "bayesrank"]),
            (arguments.battles, ["choix", "bayesrank", "bayesrank, keeping the prompts"]),
        ]:
            in_new_process("--write", path, "--battles", n, "--models", arguments.models)
            rows = {}
            for program in programs:
                words = ("--measure", program, path, small, "--refits", arguments.refits)
                rows[program] = seconds, peak, means, width = json.loads(in_new_process(*words))
                gap = np.abs(np.subtract(means, rows["choix"][2])).max()
                print(
                    f"| {n:,} | {program} | {seconds:.1f} | {seconds / rows['choix'][0]:.2f} "
                    f"| {peak:,.0f} | {width:.3f} | {gap:.3f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
