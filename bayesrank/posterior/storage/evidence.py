"""The model's description and the rankings, as they were fitted, in datasets and JSON."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import xarray as xr

from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.description import Model
from bayesrank.models.families import FAMILIES
from bayesrank.models.groups import Groups
from bayesrank.models.terms import TERMS


class UnknownFeature(Exception):
    """The file uses an option, a family or a term that only a later version has."""


def as_json(value: object) -> str:
    """JSON that may hold NumPy's numbers."""
    return json.dumps(value, default=lambda numpy_value: numpy_value.tolist())


def known(kind: Any, saved: Mapping[str, Any]) -> Mapping[str, Any]:
    """The saved fields of a dataclass. Those that the file lacks will take their defaults."""
    for name in saved.keys() - {own.name for own in fields(kind)}:
        raise UnknownFeature(name)
    return saved


def model_to_dataset(model: Model) -> xr.Dataset:
    """The groups as variables, and the family and the terms as an attribute."""
    groups = model.groups
    variables = {"share": groups.shares, "size": groups.sizes, **groups.columns}
    family = {"name": model.family.name, **asdict(model.family)}
    terms = [{"name": term.name, **asdict(term)} for term in model.terms]
    return xr.Dataset(
        {
            **{name: ("group", values) for name, values in variables.items()},
            "instance_group": ("instance", groups.of_instance),
        },
        attrs={"family": as_json(family), "terms": as_json(terms)},
    )


def model_from_dataset(dataset: xr.Dataset, algorithms: tuple[str, ...]) -> Model:
    """The inverse of `model_to_dataset`."""

    def registered(registry: Mapping[str, Any], saved: dict[str, Any]) -> Any:
        if (name := saved.pop("name")) not in registry:
            raise UnknownFeature(name)
        return registry[name], known(registry[name], saved)

    family, options = registered(FAMILIES, json.loads(dataset.attrs["family"]))
    terms = [registered(TERMS, saved) for saved in json.loads(dataset.attrs["terms"])]
    columns = {str(name): variable.values for name, variable in dataset.variables.items()}
    shares, sizes, of_instance = map(columns.pop, ("share", "size", "instance_group"))
    return Model(
        algorithms=algorithms,
        family=family(**options),
        terms=tuple(kind.restored(saved) for kind, saved in terms),
        groups=Groups(columns=columns, shares=shares, sizes=sizes, of_instance=of_instance),
    )


def rankings_to_dataset(rankings: Rankings) -> xr.Dataset:
    """Each array as a variable, and the other fields as an attribute."""
    variables, others = {}, {}
    for name in (own.name for own in fields(Rankings) if own.name != "algorithms"):
        if isinstance(values := getattr(rankings, name), np.ndarray):
            per_unit = name.startswith("unit_") and name != "unit_index"
            variables[name] = (
                ("unit",) if per_unit else ("ranking", "place")[: values.ndim],
                values,
            )
        else:
            others[name] = values
    return xr.Dataset(variables, attrs={"rules": as_json(others)})


def rankings_from_dataset(dataset: xr.Dataset, algorithms: tuple[str, ...]) -> Rankings:
    """The inverse of `rankings_to_dataset`."""
    saved = {str(name): variable.values for name, variable in dataset.variables.items()}
    saved |= json.loads(dataset.attrs["rules"]) | {"tied": saved["tied"].astype(bool)}
    return Rankings(algorithms=algorithms, **known(Rankings, saved))
