import json
import warnings

import pytest

import bayesrank as br
from bayesrank.data.units.cells import summarise_runs
from bayesrank.readers.formats import read_files
from bayesrank.readers.options import checked_options
from bayesrank.readers.parsing.files import Files

COCO_HEADER = "% f evaluations | g evaluations | best noise-free fitness - Fopt (7.9e+01) | x1\n"


@pytest.fixture(scope="session")
def read_texts():
    """Read a mapping of paths to their text, as if it were a folder."""

    def read(texts, higher_is_better=None, **options):
        loaders = {
            path: (text.encode() if isinstance(text, str) else text).__bytes__
            for path, text in texts.items()
        }
        options = checked_options({"higher_is_better": higher_is_better, **options})
        return read_files(Files("study", loaders), options)

    return read


@pytest.fixture(scope="session")
def read():
    """`br.read`, without its report of what it assumed."""

    def quietly(source, **options):
        with warnings.catch_warnings(action="ignore", category=br.DataWarning):
            return br.read(source, **options)

    return quietly


@pytest.fixture(scope="session")
def scores_of():
    """The scores by instance, algorithm and run."""
    return lambda results: {tuple(row[:3]): row[3] for row in results.to_frame().values.tolist()}


@pytest.fixture(scope="session")
def mean_ranks():
    return lambda results: dict(
        zip(results.algorithms, summarise_runs(results).mean_ranks().round(4), strict=True)
    )


@pytest.fixture(scope="session")
def ioh_folder():
    """The files of one algorithm and function; a run is (instance, evaluations, rows)."""

    def write(folder, name, runs, maximise=False, function=1, **index):
        def best(rows):
            at, value = (max if maximise else min)(rows, key=lambda row: row[1])
            return {"evals": at, "y": value, "x": [0, 0]}

        path = f"data_f{function}/IOHprofiler_f{function}_DIM2.dat"
        listed = [{"instance": i, "evals": evals, "best": best(rows)} for i, evals, rows in runs]
        index = {
            "suite": "unknown_suite",
            "function_id": function,
            "function_name": "Sphere",
            "maximization": maximise,
            "algorithm": {"name": name, "info": "algorithm_info"},
            "scenarios": [{"dimension": 2, "path": path, "runs": listed}],
            **index,
        }
        blocks = ["".join(f"{at} {y:.10f} 0.5\n" for at, y in rows) for _, _, rows in runs]
        return {
            f"{folder}/IOHprofiler_f{function}.json": json.dumps(index),
            f"{folder}/{path}": "".join(f"evaluations raw_y x0\n{block}" for block in blocks),
        }

    return write


@pytest.fixture(scope="session")
def coco_folder():
    """As `ioh_folder`."""

    def write(name, runs, dimension=2):
        path = f"data_f1/bbobexp_f1_DIM{dimension}.dat"
        listed = ", ".join(f"{i}:{evals}|{rows[-1][1]:.1e}" for i, evals, rows in runs)
        blocks = ["".join(f"{at} 0 {y:+.9e} 0.5\n" for at, y in rows) for _, _, rows in runs]
        return {
            f"{name}/bbobexp_f1_{dimension}.info": (
                f"suite = 'bbob', funcId = 1, DIM = {dimension}, Precision = 1.000e-08, "
                f"algId = '{name}', data_format = 'bbob-new2'\n% a comment\n{path}, {listed}"
            ),
            f"{name}/{path}": "".join(COCO_HEADER + block for block in blocks),
        }

    return write
