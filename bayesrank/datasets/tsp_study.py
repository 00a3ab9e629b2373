"""The results of `scripts/run_tsp_study.py`."""

from pathlib import Path

import pandas as pd

from bayesrank.data.logs.results import results_from_traces
from bayesrank.data.reading import Reading
from bayesrank.data.results import Results

_ROLES = {
    "algorithm": "algorithm",
    "instance": "instance",
    "size": "descriptor",
    "kind": "descriptor",
    "run": "run",
    "evaluations": "effort",
    "seconds": "effort",
    "tour_length": "score",
}


def tsp() -> Results:
    """Six heuristics on 48 travelling salesman instances, five runs each. Lower is better.

    Returns
    -------
    Results
        The scores are tour lengths after 320,000 evaluations. Instances have the descriptors
        `size` and `kind`, and the traces run along `evaluations` and `seconds`.

    Examples
    --------
    >>> tsp().algorithms
    ('NearestNeighbour', 'Insertion', '2-opt', 'Or-opt', 'Annealing', 'ILS')
    """
    rows = pd.read_csv(tsp_path(traces=True))
    return results_from_traces(
        algorithm=rows["algorithm"],
        instance=rows["instance"],
        run=rows["run"],
        score=rows["tour_length"],
        efforts={unit: rows[unit] for unit in ("evaluations", "seconds")},
        higher_is_better=False,
        descriptors=rows.drop_duplicates("instance")[["size", "kind"]],
        reading=Reading(
            source="the bundled TSP study",
            layout="long table of traces",
            score_name="tour_length",
            roles=dict(_ROLES),
        ),
        after_end="unknown",
    )


def tsp_path(*, traces: bool = False) -> Path:
    """The file behind `tsp`, for the command line or as a model for a table of your own.

    Parameters
    ----------
    traces : bool
        Whether to give the best-so-far traces (gzipped CSV) in place of the final results (CSV).

    Examples
    --------
    >>> tsp_path().name, tsp_path(traces=True).name
    ('tsp.csv', 'tsp_traces.csv.gz')
    """
    return Path(__file__).with_name("tsp_traces.csv.gz" if traces else "tsp.csv")
