"""`Results` as datasets that netCDF can hold, and back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import xarray as xr

from bayesrank.data.reading import reading_from_json, reading_to_json
from bayesrank.data.results import Results
from bayesrank.posterior.storage.tables import table_from_dataset, table_to_dataset


def results_to_datasets(results: Results) -> dict[str, xr.Dataset]:
    """One dataset per part of the results. No name of the user's becomes a variable's name."""
    datasets = {
        "results": results.data.assign_attrs(reading=reading_to_json(results.reading)),
        "descriptors": table_to_dataset(results.descriptors),
        "run_descriptors": table_to_dataset(results.run_descriptors),
    }
    if len(results.factors.columns):
        datasets["factors"] = table_to_dataset(results.factors)
    if results.traces is not None:
        datasets["traces"] = results.traces.to_dataset()
    if results.normalisation is not None:
        datasets["normalisation"] = results.normalisation.to_dataset()
    return datasets


def results_from_datasets(datasets: Mapping[str, xr.Dataset]) -> Results:
    """The inverse of `results_to_datasets`."""
    data = datasets["results"].copy()
    reading = reading_from_json(data.attrs.pop("reading"))
    results = Results(
        data=data,
        descriptors=table_from_dataset(datasets["descriptors"], data.indexes["instance"]),
        run_descriptors=table_from_dataset(datasets["run_descriptors"], data.indexes["run"]),
        factors=(
            table_from_dataset(datasets["factors"], data.indexes["algorithm"])
            if "factors" in datasets
            else pd.DataFrame(index=data.indexes["algorithm"])
        ),
        reading=reading,
    )
    if "traces" in datasets:
        from bayesrank.data.traces.best_so_far import Traces

        results = replace(results, traces=Traces.from_dataset(datasets["traces"]))
    if "normalisation" in datasets:
        from bayesrank.data.scores import Normalisation

        normalisation = Normalisation.from_dataset(datasets["normalisation"])
        results = replace(results, normalisation=normalisation)
    return results


def with_tuples(entries: Mapping[str, Any]) -> dict[str, Any]:
    """A frozen record's fields from JSON, which turned its tuples into lists."""
    return {key: tuple(v) if isinstance(v, list) else v for key, v in entries.items()}
