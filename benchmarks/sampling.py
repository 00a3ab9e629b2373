"""The speed and memory of `br.fit`, beside hand-written PyMC, Stan and an earlier release.

    python benchmarks/sampling.py [PART ...] [--data FOLDER] [--release FOLDER] [--cpu]

`--data` holds `populations/*.csv` and `leaderboards/humaneval_plus.jsonl`, and `--release` an
unpacked release. Without them, what needs them is left out. Stan takes part where CmdStanPy finds a
CmdStan (set CMDSTAN). Times are wall-clock, so use an idle machine, or else `--cpu`. Every sampler
draws 4 x 1,000 on two cores, after a first call that fills its caches.
"""

import argparse
import logging
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import hand_written
import numba
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from studies import print_table, quiet_fit

import bayesrank as br
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.models.kernels import lanes, total_log_likelihood

HERE = Path(__file__).parent
CASES = {
    "paper": (30, 8, 3),
    "bakeoff": (112, 40, 4),
    "separated": (200, 20, 25),
    "large": (2000, 50, 4),
    "tall": (20_000, 8, 3),
}
# What either version runs: it prints the wall-clock and CPU seconds of a fit, and its least ESS.
FIT_IN_PROCESS = """
import sys, time, warnings, numpy as np, bayesrank as br
from arviz_stats.base import array_stats
warnings.simplefilter("ignore")
for path, draws, repeats in zip(*[iter(sys.argv[1:])] * 3):
    table, options = np.load(path), dict(higher_is_better=False, rng=1, progress=False)
    br.fit(table[:2000], chains=1, draws=10, **options)
    times = []
    for _ in range(int(repeats)):
        start = np.array([time.perf_counter(), time.process_time()])
        fit = br.fit(table, draws=int(draws), **options)
        times.append([time.perf_counter(), time.process_time()] - start)
    weights = np.moveaxis(fit.idata.posterior["weights"].values, -1, 0)
    print(*np.median(times, axis=0), array_stats.ess(weights, method="bulk").min())
"""
given = argparse.Namespace(data=None, release=None, cpu=False)


def clock():
    if not given.cpu:
        return time.perf_counter()
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def losses(n_rankings, n_algorithms, spread):
    noise = np.random.default_rng(1).gumbel(size=(n_rankings, n_algorithms))
    return -(np.linspace(0, -spread, n_algorithms) + noise)


def timed(function, *arguments, repeats=1):
    """The median time, and the last outcome."""
    times = []
    for _ in range(repeats):
        start = clock()
        outcome = function(*arguments)
        times.append(clock() - start)
    return float(np.median(times)), outcome


def rate(function, *arguments, repeats=1):
    """Seconds, and the smallest bulk ESS per second, of draws shaped (chain, draw, ...)."""
    seconds, draws = timed(function, *arguments, repeats=repeats)
    return seconds, least_ess(draws) / seconds


def least_ess(draws):
    by_value = np.moveaxis(draws.reshape(*draws.shape[:2], -1), -1, 0)
    return array_stats.ess(by_value, method="bulk").min()


def fit_seconds(results, repeats=1, **options):
    """The median over seeds, since one that diverges samples again."""
    quiet_fit(results, 1, chains=1, draws=10, **options)
    seeds = iter(range(1, 1 + repeats))
    return timed(lambda: quiet_fit(results, next(seeds), **options), repeats=repeats)[0]


def python(*words, tree=HERE.parent, **settings):
    """The output of a new process that takes bayesrank from `tree`."""
    environment = {**os.environ, "PYTHONPATH": str(tree), **settings}
    command = [sys.executable, *map(str, words)]
    return subprocess.check_output(command, cwd=tree, env=environment, stderr=subprocess.DEVNULL)


def lower_is_better(table, **options):
    return br.read(table, higher_is_better=False, **options)


def ours(table):
    return quiet_fit(table, 1, higher_is_better=False).idata.posterior["weights"].values


def by_hand(table):
    return hand_written.fit_flat(np.argsort(table, axis=1), 1).posterior["weights"].values


def stan_sampler(folder):
    try:
        import cmdstanpy

        cmdstanpy.cmdstan_path()
    except (ImportError, ValueError):
        return None
    logging.getLogger("cmdstanpy").disabled = True
    source = shutil.copy(HERE / "plackett_luce.stan", folder)
    model = cmdstanpy.CmdStanModel(stan_file=source, stanc_options={"O1": True})

    def sample(table):
        sizes = dict(zip(["n_rankings", "n_algorithms"], table.shape, strict=True))
        data = {**sizes, "worst_first": np.argsort(-table, axis=1) + 1}
        fit = model.sample(data, chains=4, parallel_chains=2, seed=1, show_progress=False)
        return fit.stan_variable("weights").reshape(4, 1000, -1)

    return sample


def compared(own, others):
    row = {"bayesrank: s": f"{own[0]:.2f}", "ESS/s": f"{own[1]:,.0f}"}
    for name, (seconds, speed) in others.items():
        row |= {f"{name}: s": f"{seconds:.2f}", f"times {name}'s ESS/s": f"{own[1] / speed:.1f}"}
    return row


def flat(folder):
    stan = stan_sampler(folder)
    for name, case in CASES.items():
        table = losses(*case)
        ours(table)
        # A few draws are enough to fill PyTensor's cache for this case.
        hand_written.fit_flat(np.argsort(table, axis=1), 1, draws=5, tune=5)
        repeats = 3 if name == "paper" else 1
        others = {"PyMC": rate(by_hand, table, repeats=repeats)}
        if stan:
            others["Stan"] = rate(stan, table, repeats=repeats)
        label = f"{name}: {case[0]:,} x {case[1]}"
        yield {"Case": label, **compared(rate(ours, table, repeats=3), others)}


def in_strata(n_strata, size, n_algorithms, tau, slope=0.0):
    rng, stratum = np.random.default_rng(1), np.repeat(np.arange(n_strata), size)
    offsets, x = tau * rng.normal(size=(n_strata, n_algorithms)), rng.normal(size=len(stratum))
    table = losses(len(stratum), n_algorithms, 3) - offsets[stratum]
    table -= slope * x[:, None] * rng.normal(size=n_algorithms)
    frame = pd.DataFrame(table).add_prefix("a").assign(kind=[f"s{s}" for s in stratum], x=x)
    return lower_is_better(frame, descriptors=["kind", "x"]), np.argsort(table, axis=1), stratum, x


def model_cases():
    """The label, the results and options of our fit, and the hand-written fit with its data."""
    for n_strata, size, n_algorithms, tau in [(30, 30, 8, 1.8), (12, 10, 5, 0.5)]:
        results, *data, _ = in_strata(n_strata, size, n_algorithms, tau)
        label = f"{n_strata} strata of {size} x {n_algorithms}, tau {tau}"
        yield label, results, {"by": "kind"}, hand_written.fit_hierarchical, data
    results, *data = in_strata(12, 10, 5, 0.5, slope=0.5)
    options = {"by": "kind", "covariates": "x"}
    yield (
        "Those with a covariate",
        results,
        options,
        hand_written.fit_strata_with_covariate,
        data,
    )
    for name in ["paper", "bakeoff"]:
        table, options = losses(*CASES[name]), {"model": "two-stage"}
        label, data = f"Two stages, {len(table)} x {table.shape[1]}", [np.argsort(table, axis=1)]
        yield label, lower_is_better(table), options, hand_written.fit_two_stage, data
    levels, rng = np.indices((2, 3, 4)).reshape(3, -1), np.random.default_rng(2)
    table = losses(50, 24, 0) + [1, 0.5, 0.3] @ levels + 0.3 * rng.normal(size=24)
    results = lower_is_better(pd.DataFrame(table).add_prefix("a"))
    factors = pd.DataFrame(levels.T, results.algorithms).add_prefix("f").map("v{}".format)
    results, data = results.with_factors(factors), [np.argsort(table, axis=1), levels]
    yield "Factors, 50 x (2 x 3 x 4)", results, {"factors": "all"}, hand_written.fit_factors, data


def models(_):
    for label, results, options, by_hand, data in model_cases():
        name = "stratum_weights" if "by" in options else "weights"

        def own(results=results, options=options, name=name):
            return quiet_fit(results, 1, **options).idata.posterior[name].values

        def other(by_hand=by_hand, data=data, name=name, **short):
            return by_hand(*data, 1, **short).posterior[name].values

        mean = own().mean(axis=(0, 1))
        other(draws=5, tune=5)
        seconds, draws = timed(other)
        if "by" in options:  # our strata are sorted by their labels, and these by their numbers
            labels = quiet_fit(results, 1, draws=10, **options).idata.posterior["stratum"].values
            draws = draws[:, :, [int(label.rsplit("s")[-1]) for label in labels]]
        gap = np.abs(mean - draws.mean(axis=(0, 1))) / draws.std(axis=(0, 1))
        row = compared(rate(own, repeats=3), {"PyMC": (seconds, least_ess(draws) / seconds)})
        yield {"Case": label, **row, "Largest gap of the means, in sd": f"{gap.max():.2f}"}


def pass_or_fail():
    """Tables of 0/1 losses."""
    difficulty = np.random.default_rng(1).normal(size=(3000, 1))
    yield "0/1 scores", 1.0 * (losses(3000, 30, 2) + difficulty > 0.6)
    if given.data:
        items = pd.read_json(given.data / "leaderboards" / "humaneval_plus.jsonl", lines=True)
        yield "HumanEval+", 1.0 - items.pivot(index="example_id", columns="model", values="pass1")


def shapes(_):
    def row(label, seconds, usual):
        ratio = f"{seconds / usual:.1f}"
        return {"Case": label, "s": f"{seconds:.2f}", "Plain: s": f"{usual:.2f}", "Ratio": ratio}

    for name, table in pass_or_fail():
        table, repeats = np.asarray(table), 3 if table.size < 10_000 else 1
        broken = table + np.random.default_rng(1).random(table.shape) / 2
        usual = fit_seconds(lower_is_better(broken), repeats)
        for ties in ["share", "unknown"]:
            label = f'{name}, {len(table):,} x {table.shape[1]}, `ties="{ties}"`'
            yield row(label, fit_seconds(lower_is_better(table), repeats, ties=ties), usual)
    run, algorithm = np.indices((150, 20)).reshape(2, -1)
    runs = pd.DataFrame({"algorithm": algorithm, "instance": run // 5, "run": run % 5}).astype(str)
    runs["score"] = losses(150, 20, 3).ravel()
    unpaired, paired = lower_is_better(runs.drop(columns="run")), lower_is_better(runs)
    yield row("Unpaired runs, 30 x 20 x 5", fit_seconds(unpaired), fit_seconds(paired, 3))


def stages(_):
    for path in sorted(given.data.glob("populations/*.csv")) if given.data else []:
        results = lower_is_better(path)
        repeats = 5 if len(results.algorithms) <= 15 else 1
        one, two = (fit_seconds(results, repeats, model=m) for m in ["plackett-luce", "two-stage"])
        row = {"Table": path.stem, "One stage: s": f"{one:.2f}", "Two: s": f"{two:.2f}"}
        yield {**row, "Ratio": f"{two / one:.1f}"}


def one_pass(weights, order, n_places):
    """Look up each place's weight and add it, four at a time: the least that a kernel can do."""
    array = numba.carray(weights, 1)
    total = 0 * lanes.gather(array, order, 0)
    for at in range(0, n_places, lanes.LANES):
        total += lanes.gather(array, order, at)
    return lanes.summed(total)


def kernel(_):
    table = losses(*CASES["large"])
    rankings, log_weights = to_rankings(lower_is_better(table)), np.linspace(0, -4, table.shape[1])
    order, weights = np.ascontiguousarray(rankings.order), np.exp(log_weights)
    compiled = numba.cfunc("f8(CPointer(f8), CPointer(i4), i8)")(one_pass).ctypes
    pointers = map(lambda x, kind: x.ctypes.data_as(kind), [weights, order], compiled.argtypes)
    work = {
        "Value and gradient": partial(total_log_likelihood(rankings), log_weights),
        "One compiled pass": partial(compiled, *pointers, order.size),
        "One pass in NumPy": lambda: weights.take(order).sum(),
    }
    times = {name: timed(function, repeats=501)[0] for name, function in work.items()}
    row = {f"{name}: ns per place": f"{s * 1e9 / order.size:.2f}" for name, s in times.items()}
    idata = quiet_fit(table, 1, higher_is_better=False).idata
    steps, ess = idata.sample_stats["n_steps"].values, least_ess(idata.posterior["weights"].values)
    yield {**row, "Gradients per effective draw": f"{steps.sum() / ess:.1f}"}


def release(folder):
    if not given.release:
        return
    repeats = {"paper": 9, "bakeoff": 5, "large": 1}
    cases = {name: (CASES[name], 1000, repeats[name]) for name in repeats}
    cases["huge, 4 x 250 draws"] = ((100_000, 20, 4), 250, 1)
    words, columns = [], (int(given.cpu), 2)
    for number, (case, draws, repeats) in enumerate(cases.values()):
        np.save(path := folder / f"{number}.npy", losses(*case))
        words += [path, draws, repeats]
    now, then = (
        np.loadtxt(python("-c", FIT_IN_PROCESS, *words, tree=tree).splitlines(), usecols=columns)
        for tree in (HERE.parent, given.release)
    )
    for (name, (case, *_)), *both in zip(cases.items(), now, then, strict=True):
        own, other = ((seconds, ess / seconds) for seconds, ess in both)
        yield {"Case": f"{name}: {case[0]:,} x {case[1]}", **compared(own, {"0a1af71": other})}


def paper_file(folder):
    table = pd.DataFrame(losses(*CASES["paper"])).add_prefix("a").add_prefix("p", axis=0)
    table.rename_axis("instance").to_csv(folder / "results.csv")
    return folder / "results.csv"


def first(folder):
    commands = {"rank": [], "report": ["-o", folder / "report.html"]}
    for name, more in commands.items():
        words, row = ["-m", "bayesrank", name, paper_file(folder), "--lower-is-better", *more], {}
        for tree in filter(None, [HERE.parent, given.release]):
            empty = tempfile.mkdtemp(dir=folder)
            caches = {"NUMBA_CACHE_DIR": empty, "PYTENSOR_FLAGS": f"base_compiledir={empty}"}
            row[tree], _ = timed(partial(python, *words, tree=tree, **caches))
        own, *then = row.values()
        beside = {"0a1af71: s": f"{then[0]:.1f}", "Ratio": f"{own / then[0]:.2f}"} if then else {}
        yield {"With empty caches": f"`bayesrank {name}`", "s": f"{own:.1f}", **beside}


def command(folder):
    seconds = []
    for words in [["-m", "bayesrank", "rank", "--lower-is-better"], [HERE / "hand_written.py"]]:
        python(*words, path := paper_file(folder))
        seconds.append(timed(python, *words, path, repeats=3)[0])
    yield {
        "`bayesrank rank`: s": f"{seconds[0]:.1f}",
        "PyMC script: s": f"{seconds[1]:.1f}",
        "Ratio": f"{seconds[0] / seconds[1]:.2f}",
    }


def scaling(_):
    ours(losses(*CASES["paper"]))
    for n_rankings, n_algorithms in [(20_000, 8), (1000, 20), (200, 50)]:
        tables = [losses(n, n_algorithms, 3) for n in (n_rankings, 10 * n_rankings)]
        small, large = (timed(ours, table)[0] for table in tables)
        yield {
            "Case": f"{n_rankings:,} x {n_algorithms}",
            "s": f"{small:.2f}",
            "Ten times the rankings: s": f"{large:.2f}",
            "Ratio": f"{large / small:.1f}",
        }


def peak_memory(shape):
    seconds, _ = timed(lambda: quiet_fit(losses(*shape, 4), 1, higher_is_better=False).summary())
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def memory(_):
    for shape in [(100_000, 20), (500, 300)]:
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
            seconds, peak = pool.submit(peak_memory, shape).result()
        yield {
            "Case": f"{shape[0]:,} x {shape[1]}",
            "s": f"{seconds:.0f}",
            "Peak GB": f"{peak:.2f}",
        }


if __name__ == "__main__":
    logging.getLogger("pymc").setLevel(logging.CRITICAL)
    every = (memory, flat, models, shapes, stages, kernel, release, first, command, scaling)
    parts, parser = {part.__name__: part for part in every}, argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    for flag in ["--data", "--release"]:
        parser.add_argument(flag, type=lambda text: Path(text).resolve())
    parser.add_argument("--cpu", action="store_true")
    parser.parse_args(namespace=given)
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in given.parts or parts:
            print_table(parts[chosen](Path(scratch)))
