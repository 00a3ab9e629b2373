"""The PyMC graph of a model's description."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.tensor.special import log_softmax

from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.description import Model
from bayesrank.models.kernels import rows_of
from bayesrank.models.parameters import Part, Variable
from bayesrank.models.terms import Intercept, StrataTerm
from bayesrank.models.terms.strata import STRATUM
from bayesrank.sampling.dirichlet import StableDirichlet
from bayesrank.sampling.distribution import PlackettLuce

_PATTERN = ("group", "entrants", "tied", "depth", "count")


def model_data(model: Model, rankings: Rankings) -> dict[str, NDArray[Any]]:
    """The values of the graph's `pm.Data`, by name."""
    groups, intercept = model.groups, model.find(Intercept)
    rows = rows_of(rankings, groups.of_instance[rankings.instance_index])
    entrants = np.sort(rows.order.view(np.uint32), axis=1).view(np.int32)  # the padding sorts last
    fixed = intercept.prior if intercept and intercept.prior != "learned" else None
    data = {
        "prior": np.array(fixed) if fixed else np.ones(len(model.algorithms)),
        "observed_order": rows.order,
        "entrants": entrants,
        "tied": rows.tied.astype(np.int32),
        "depth": rows.n_placed,
        "count": rows.count,
        "group": rows.group,
    }
    if model.varies:
        data |= {"shares": groups.shares, "group_sizes": groups.sizes}
    for term in model.terms:
        if term.rows:
            basis = term.basis(groups)
            data[_rows_name(term.rows)] = basis.rows.astype(np.int32)
            data[_design_name(term.rows)] = basis.values
            data[f"n_{term.rows[0]}"] = np.array(model.shape(term.rows)[0], dtype=np.int32)
    for dim, design in model.designs.items():
        data |= {_design_name((dim,)): design, f"n_{dim}": np.array(len(design), dtype=np.int32)}
    return data


def build(model: Model, rankings: Rankings) -> Any:
    """The `pm.Model`. Every shape follows from its data, so that one compilation serves all."""
    with pm.Model(coords=model.coords) as graph:
        for name, values in model_data(model, rankings).items():
            pm.Data(name, values, dims="algorithm" if name == "prior" else None)
        for variable in model.variables:
            _declare(graph, variable, model.copies)
        stages = [_log_weights(graph, model, stage) for stage in range(len(model.family.stages))]
        _add_answers(graph, model, log_softmax(stages[0], axis=-1))
        PlackettLuce(
            "orderings",
            **dict(zip(model.family.stages, stages, strict=True)),
            **asdict(model.family),
            **{name: graph[name] for name in _PATTERN},
            observed=graph["observed_order"],
        )
    return graph


def coefficients(graph: Any, part: Part, stage: int) -> Any:
    """What a part adds to a stage, with the algorithms on the last axis."""
    product = graph[part.variable.recorded]
    for name in (part.scale, part.loadings[stage]):
        if isinstance(name, str):
            product = product * pt.shape_padright(graph[name], len(part.variable.dims))
    if part.along != "algorithm":
        product = (product[..., None] * graph[_design_name((part.along,))]).sum(axis=-2)
    return product


def _declare(graph: Any, variable: Variable, copies: tuple[str, ...]) -> None:
    dims = (*copies, *variable.dims)
    sizes = [graph["prior"].shape[0] if d == "algorithm" else graph[f"n_{d}"] for d in dims]
    layout = {"dims": dims, "shape": tuple(sizes)} if dims else {}
    if variable.prior != "Dirichlet":
        getattr(pm, variable.prior)(variable.name, **dict(variable.arguments), **layout)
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
        copy = (graph[_rows_name(model.copies)],) if model.copies else ()
        if rows:
            taken = values[(*copy, graph[_rows_name(rows)])]
            summands.append((graph[_design_name(rows)][:, :, None] * taken).sum(axis=1))
        else:
            summands.append(values[copy][:, 0] if copy else values[None])
    return sum(summands[1:], summands[0])


def _add_answers(graph: Any, model: Model, by_group: Any) -> None:
    """`weights` and `stratum_weights`, with their logarithms, unless they are sampled."""
    answers = {"weights": by_group[0]}
    if model.varies:
        answers["weights"] = pt.logsumexp(pt.log(graph["shares"])[:, None] + by_group, axis=0)
    if model.find(StrataTerm):
        stratum, sizes = graph[_rows_name((STRATUM,))][:, 0], graph["group_sizes"][:, None]
        totals = pt.zeros((graph[f"n_{STRATUM}"], by_group.shape[1]))
        totals = pt.inc_subtensor(totals[stratum], sizes * pt.exp(by_group))
        answers["stratum_weights"] = pt.log(totals / totals.sum(axis=1, keepdims=True))
    for name, logs in answers.items():
        if name not in graph.named_vars:
            dims = (STRATUM, "algorithm")[-logs.ndim :]
            pm.Deterministic(name.replace("weights", "log_weights"), logs, dims=dims)
            pm.Deterministic(name, pt.exp(logs), dims=dims)


def _rows_name(rows: tuple[str, ...]) -> str:
    return f"{rows[0]}_rows"


def _design_name(rows: tuple[str, ...]) -> str:
    return "design" if rows == ("covariate",) else f"{rows[0]}_design"
