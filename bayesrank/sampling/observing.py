"""Observing a study in a PyMC model, ours or the user's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.compile.mode import Mode
from pytensor.tensor import TensorVariable

from bayesrank._core.arrays import Ints
from bayesrank._core.errors import InputError, listing, warn
from bayesrank.data.results import Results
from bayesrank.models.caveats import data_warnings
from bayesrank.models.evidence import Evidence
from bayesrank.models.families import Family
from bayesrank.models.families.two_stage import TwoStage
from bayesrank.models.graph_data import OBSERVED, observation_data
from bayesrank.models.observation import NOT_OBSERVED, SAMPLING, Observation
from bayesrank.models.options import checked_evidence
from bayesrank.models.own import stratum_labels
from bayesrank.models.terms.strata import STRATUM

# `PlackettLuce`, which itself builds on this module.
Distribution = Callable[..., TensorVariable]


def observe(
    distribution: Distribution,
    name: str,
    family: Family,
    stages: Sequence[TensorVariable],
    data: Mapping[str, np.ndarray],
    prefix: str = "",
) -> TensorVariable:
    """Add `observation_data` and the orderings, which follow log-weights (group, algorithm)."""
    given = {key: pm.Data(prefix + key, values) for key, values in data.items()}
    return distribution(
        name,
        observed=given.pop(OBSERVED),
        **dict(zip(family.stages, stages, strict=True)),
        **asdict(family),
        **given,
    )


def record(name: str, evidence: Evidence, stages: Sequence[TensorVariable], rows: Ints) -> None:
    """Keep in the model, and so in its draws, all that a `Fit` needs to know."""
    graph = pm.modelcontext(None)
    observation = Observation.of(graph.name_for(name), evidence, rows)
    for key, values in observation.as_data().items():
        pm.Data(graph.name_of(key), values)
    graph.add_coord(observation.row_dim, np.arange(rows.max() + 1))
    for stage, values in zip(evidence.model.family.stages, stages, strict=True):
        own_name = graph.name_of(observation.variable(stage))
        pm.Deterministic(own_name, values, dims=(observation.row_dim, "algorithm"))


def coords_of(results: Results, by: object) -> dict[str, list[str]]:
    """See `PlackettLuce.coords`."""
    coords = checked_evidence(_checked(results), {"by": by}).model.coords
    return {**coords, "algorithm": list(results.algorithms), "instance": list(results.instances)}


def observe_results(
    distribution: Distribution,
    name: str,
    results: Results,
    stages: Sequence[TensorVariable],
    options: Mapping[str, object],
) -> TensorVariable:
    """See `PlackettLuce.from_results`."""
    for option in options.keys() & {*NOT_OBSERVED, *SAMPLING, "model"}:
        raise InputError(f"`{option}=` does not concern what is observed. Leave it out.")
    graph, family = pm.modelcontext(None), {"model": TwoStage.name} if len(stages) > 1 else {}
    evidence = checked_evidence(_checked(results), {**options, **family})
    algorithms = _algorithms(graph, results, evidence)
    kinds = [_rows(graph, evidence, stage, len(algorithms)) for stage in stages]
    # Where the stages differ, both get the finer rows.
    rows = max(kinds, key=np.max)
    first = np.unique(rows, return_index=True)[1]
    tables = [
        pt.atleast_2d(stage) if own is rows else pt.atleast_2d(stage)[own[first]]
        for stage, own in zip(stages, kinds, strict=True)
    ]
    for doubt in data_warnings(evidence):
        warn(doubt.args[0], type(doubt))
    record(name, evidence, tables, rows)
    if algorithms != list(evidence.results.algorithms):
        ran = np.flatnonzero(np.isin(algorithms, evidence.results.algorithms))
        tables = [table[:, ran] for table in tables]
    data = observation_data(evidence.rankings, rows)
    return observe(distribution, name, evidence.model.family, tables, data, f"{name}_")


def _checked(results: object) -> Results:
    if not isinstance(results, Results):
        raise InputError(f"Got a {type(results).__name__}. Give the result of `bayesrank.read`.")
    return results


def _algorithms(graph: pm.Model, results: Results, evidence: Evidence) -> list[str]:
    """The model's, among which may be some that never ran."""
    if "algorithm" not in graph.coords:
        graph.add_coord("algorithm", results.algorithms)
    labels = [str(label) for label in graph.coords["algorithm"] or ()]
    if labels != list(evidence.results.algorithms):
        _check_order("algorithm", labels, results.algorithms)
    return labels


def _rows(graph: pm.Model, evidence: Evidence, stage: TensorVariable, n_algorithms: int) -> Ints:
    """The row of these log-weights that each instance follows."""
    model, instances = evidence.model, evidence.results.instances
    shape = tuple(stage.shape.eval(mode=Mode("py", "fast_run")).tolist())
    strata = model.coords.get(STRATUM)
    if shape == (n_algorithms,):
        return np.zeros(len(instances), dtype=int)
    if strata and shape == (len(strata), n_algorithms):
        for dim in (STRATUM, *evidence.settings.by[:1] * (len(evidence.settings.by) == 1)):
            if labels := graph.coords.get(dim):
                _check_order(dim, stratum_labels(evidence, list(labels)), strata)
        return model.stratum_of_instance
    if shape == (len(instances), n_algorithms):
        if labels := graph.coords.get("instance"):
            _check_order("instance", [str(label) for label in labels], instances)
        return np.arange(len(instances))
    per_stratum = f"{(len(strata), n_algorithms)}" if strata else "a row each and `by=`"
    raise InputError(
        f"The log-weights have the shape {shape}. Give ({n_algorithms},) for all instances, "
        f"{(len(instances), n_algorithms)} for each instance, or {per_stratum} for strata."
    )


def _check_order(dim: str, labels: list[str], expected: Sequence[str]) -> None:
    if labels != list(expected):
        raise InputError(
            f"The model's dimension `{dim}` is {listing(labels, 5)}, where the results have "
            f"{listing(expected, 5)}, in that order. Take it from `PlackettLuce.coords`."
        )
