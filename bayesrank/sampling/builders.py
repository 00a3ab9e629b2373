"""The PyMC graph of a model's description."""

from typing import Any

import pymc as pm
import pytensor.tensor as pt
from pytensor.tensor.special import log_softmax

from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.description import Model
from bayesrank.models.evidence import Evidence
from bayesrank.models.graph_data import design_name, observation_data, rows_name, term_data
from bayesrank.models.parameters import Part, Variable
from bayesrank.models.terms import StrataTerm
from bayesrank.models.terms.strata import STRATUM
from bayesrank.sampling.dirichlet import StableDirichlet
from bayesrank.sampling.distribution import PlackettLuce
from bayesrank.sampling.observing import observe, record


def build(model: Model, rankings: Rankings) -> Any:
    """The `pm.Model`. Every shape follows from its data, so that one compilation serves all."""
    return _build(model, rankings)[0]


def build_for_user(evidence: Evidence) -> Any:
    """The same, with the record from which its draws can become a `Fit`."""
    graph, stages = _build(evidence.model, evidence.rankings)
    with graph:
        record("orderings", evidence, stages, evidence.model.groups.of_instance)
    return graph


def _build(model: Model, rankings: Rankings) -> tuple[Any, list[Any]]:
    with pm.Model(coords=model.coords) as graph:
        for name, values in term_data(model).items():
            pm.Data(name, values, dims="algorithm" if name == "prior" else None)
        for variable in model.variables:
            _declare(graph, variable, model.copies)
        stages = [_log_weights(graph, model, stage) for stage in range(len(model.family.stages))]
        _add_answers(graph, model, log_softmax(stages[0], axis=-1))
        data = observation_data(rankings, model.groups.of_instance)
        observe(PlackettLuce, "orderings", model.family, stages, data)
    return graph, stages


def coefficients(graph: Any, part: Part, stage: int) -> Any:
    """What a part adds to a stage, with the algorithms on the last axis."""
    product = graph[part.variable.recorded]
    for name in (part.scale, part.loadings[stage]):
        if isinstance(name, str):
            product = product * pt.shape_padright(graph[name], len(part.variable.dims))
    if part.along != "algorithm":
        product = (product[..., None] * graph[design_name((part.along,))]).sum(axis=-2)
    return product


def _declare(graph: Any, variable: Variable, copies: tuple[str, ...]) -> None:
    dims = (*copies, *variable.dims)
    sizes = [graph["prior"].shape[0] if d == "algorithm" else graph[f"n_{d}"] for d in dims]
    layout = {"dims": dims, "shape": tuple(sizes)} if dims else {}
    if variable.prior != "Dirichlet":
        getattr(pm, str(variable.prior))(variable.name, **dict(variable.arguments), **layout)
        return
    prior = graph["prior"]
    if variable.concentration:
        prior = prior * graph[variable.concentration][..., None]
    weights = StableDirichlet(variable.name, prior, **layout)
    pm.Deterministic(variable.recorded, pt.log(weights), dims=dims)


def _log_weights(graph: Any, model: Model, stage: int) -> Any:
    """Of shape (group, algorithm), up to a constant in each group."""
    summands = []
    for part in model.parts:
        if not part.loadings[stage]:
            continue
        values, rows = coefficients(graph, part, stage), model.term_of(part).rows
        copy = (graph[rows_name(model.copies)],) if model.copies else ()
        if rows:
            taken = values[(*copy, graph[rows_name(rows)])]
            summands.append((graph[design_name(rows)][:, :, None] * taken).sum(axis=1))
        else:
            summands.append(values[copy][:, 0] if copy else values[None])
    return sum(summands[1:], summands[0])


def _add_answers(graph: Any, model: Model, by_group: Any) -> None:
    """`weights` and `stratum_weights`, with their logarithms, unless they are sampled."""
    answers = {"weights": by_group[0]}
    if model.varies:
        answers["weights"] = pt.logsumexp(pt.log(graph["shares"])[:, None] + by_group, axis=0)
    if model.find(StrataTerm):
        stratum, sizes = graph[rows_name((STRATUM,))][:, 0], graph["group_sizes"][:, None]
        totals = pt.zeros((graph[f"n_{STRATUM}"], by_group.shape[1]))
        totals = pt.inc_subtensor(totals[stratum], sizes * pt.exp(by_group))
        answers["stratum_weights"] = pt.log(totals / totals.sum(axis=1, keepdims=True))
    for name, logs in answers.items():
        if name not in graph.named_vars:
            dims = (STRATUM, "algorithm")[-logs.ndim :]
            pm.Deterministic(name.replace("weights", "log_weights"), logs, dims=dims)
            pm.Deterministic(name, pt.exp(logs), dims=dims)
