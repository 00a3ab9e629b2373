"""Coordinates that suit any amount of data, for the parts that have a learned scale.

Sampling `z` works where a stratum has little data, and sampling its log-weights where it has much.
Here the likelihood of each row of such a part is approximated by a normal one, and the sampler
moves in the standardised distance from the conditional mean that follows. This changes the
coordinates and not the posterior, so a poor approximation costs only time.
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from scipy.linalg import helmert

from bayesrank._core.arrays import Floats
from bayesrank._core.parallel import repeatable_algebra
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.description import Model
from bayesrank.models.parameters import Part
from bayesrank.models.surface import Mode, Surface
from bayesrank.sampling.builders import coefficients
from bayesrank.sampling.problem import Substitution

_ROUNDS, _STEP, _MOST_ROTATED = 6, 1e-5, 32


def centred(graph: Any, model: Model) -> list[Substitution]:
    """Write parts in terms of the others and of standard normal coordinates.

    That is each scaled part, and each with a design, whose width follows its residual's scale.
    """
    parts = [part for part in model.parts if part.scale or part.along in model.designs]
    return [_substitution(graph, model, part) for part in parts]


def is_wide(part: Part, n_algorithms: int) -> bool:
    """Whether the part's values are so many and so loosely tied that each can be its own axis."""
    return part.variable.prior == "StudentT" and n_algorithms > _MOST_ROTATED


def normal_approximation(model: Model, rankings: Rankings, prior: Floats) -> dict[str, Floats]:
    """The log-likelihood of each row of a scaled part as sum(pull * x - curvature * x**2 / 2).

    Here x = axes @ (the row plus what it is centred on). It is taken near the posterior mode.
    """
    surface = _surface(model, rankings)
    mode, priors = _mode_and_priors(model, surface, prior)
    log_weights, data = surface.log_weights(mode), {}
    for position, part in enumerate(model.parts):
        if not part.scale or part.along in model.designs:  # that follows from its residual, below
            continue
        basis, name, own = surface.bases[position], part.variable.name, mode.coefficients[position]
        gradient, curvature, axes = _curvature(surface, log_weights, part, basis)
        curvature = surface.discounted(position, curvature, priors)
        for other in _centred_on(model, part):
            values = model.by_algorithm(other, mode.coefficients[at := model.parts.index(other)])
            if other.term != part.term:
                sized = basis.T * model.groups.sizes
                means = (sized @ surface.bases[at]) / sized.sum(axis=1)[:, None]
                data[f"{name} means of {other.term}"], values = means, means @ values
            own = own + values
        if is_wide(part, own.shape[-1]):
            own = _levelled(own, curvature)
        along = np.einsum("rai,nri->nra", axes, np.array([gradient, own]))
        pull = along[0] + curvature * along[1]
        data |= {f"{name} axes": axes, f"{name} curvature": curvature, f"{name} pull": pull}
        for other in _centred_on(model, part):
            if other.along in model.designs and part is _residual(model, other):
                design, name = model.designs[other.along], other.variable.name
                data |= _through_design(name, design, axes[0], curvature[0], pull[0])
    return data


def log_weights_at_mode(model: Model, rankings: Rankings, prior: Floats) -> Floats:
    """Of shape (stage, group, algorithm)."""
    surface = _surface(model, rankings)
    return surface.log_weights(_mode_and_priors(model, surface, prior)[0])


def _surface(model: Model, rankings: Rankings) -> Surface:
    loadings = [np.array([[[bool(x)]] for x in part.loadings]) for part in model.parts]
    return Surface(model, rankings, loadings)


def _levelled(values: Any, curvature: Any) -> Any:
    """Arrays or tensors without their common shift, which rotated axes would ignore."""
    total = curvature.sum(-1, keepdims=True) + 1e-9
    return values - (curvature * values).sum(-1, keepdims=True) / total


def _residual(model: Model, part: Part) -> Part:
    """The part along the algorithms that can stand in for one with a design."""
    return next(p for p in model.parts if p.term == part.term and p.along == "algorithm")


def _through_design(
    name: str, design: Floats, axes: Floats, curvature: Floats, pull: Floats
) -> dict[str, Floats]:
    """The residual's approximation, along the axes of a part that has a design.

    `lever` turns what the part is centred on into pull. `slack` times the residual's variance is
    how much of the data's precision the residual takes away.
    """
    with repeatable_algebra():
        inside = design @ axes.T
        own, rotation = np.linalg.eigh(inside * curvature @ inside.T)
        inside = rotation.T @ inside
        found = {
            "axes": rotation.T,
            "curvature": np.maximum(own, 0),
            "pull": inside @ pull,
            "lever": inside * curvature @ axes,
            "slack": np.maximum(own, 0) / np.maximum((inside**2).sum(axis=1), 1e-9),
        }
    return {f"{name} {key}": values[None] for key, values in found.items()}


def _centred_on(model: Model, part: Part) -> list[Part]:
    """The parts that say the same as `part`, so that data tell of their sum alone."""
    earlier = model.parts[: model.parts.index(part)]
    partitions = model.term_of(part).partitions
    return [p for p in earlier if p.loadings[part.stage] and (partitions or p.term == part.term)]


def _substitution(graph: Any, model: Model, part: Part) -> Substitution:
    variable, name = graph[part.variable.name], part.variable.name
    axes = pt.dtensor3(f"{name} axes")
    curvature, pull = pt.dmatrix(f"{name} curvature"), pt.dmatrix(f"{name} pull")
    means: dict[str, Any] = {}
    centre = pt.zeros((1, 1))
    for other in _centred_on(model, part):
        values = pt.atleast_2d(coefficients(graph, other, part.stage))
        if other.term != part.term and model.term_of(other).rows:
            matrix = means.setdefault(other.term, pt.dmatrix(f"{name} means of {other.term}"))
            values = (matrix[:, :, None] * values).sum(axis=1)
        centre = centre + values
    sigma = dict(part.variable.arguments).get("sigma", 1.0)
    scale = graph[part.scale] if part.scale else pt.constant(sigma, dtype="float64")
    centre, tau = graph.replace_rvs_by_values([centre, scale])
    standard = graph.rvs_to_values[variable]
    inputs = [axes, curvature, pull, *means.values()]
    if part.along in model.designs:
        lever, slack = pt.dtensor3(f"{name} lever"), pt.dmatrix(f"{name} slack")
        [loose] = graph.replace_rvs_by_values([graph[_residual(model, part).scale]])
        kept, inputs = 1 / (1 + slack * loose**2), [*inputs, lever, slack]
        curvature, pull = curvature * kept, (pull - (lever * centre[:, None]).sum(axis=-1)) * kept
    else:
        if is_wide(part, len(model.algorithms)):
            centre = _levelled(centre, curvature)
        pull = pull - curvature * (axes @ centre[:, :, None])[:, :, 0]
    shrinkage = 1 / (1 + curvature * tau**2)
    mean = pull * tau * shrinkage
    # As a sum of products, its gradient would be rewritten into many operations of the axes' size.
    z = ((mean + pt.sqrt(shrinkage) * standard)[:, None] @ axes)[:, 0]
    z = z if variable.ndim == 2 else z[0]
    if not part.scale:
        z, shrinkage = z * sigma, shrinkage * sigma**2
    if transform := graph.rvs_to_transforms[variable]:
        z = transform.forward(z, *variable.owner.inputs)
    return Substitution(
        values={standard: z},
        log_jacobian=pt.log(shrinkage).sum() / 2,
        inputs=inputs,
    )


def _mode_and_priors(model: Model, surface: Surface, prior: Floats) -> tuple[Mode, list[Floats]]:
    """The mode, with the spread of each scaled part found by rounds of EM."""
    priors = [
        prior[None]
        if part.variable.prior == "Dirichlet"
        else np.array(dict(part.variable.arguments).get("sigma", 1.0) ** -2)
        for part in model.parts
    ]
    mode = Mode(coefficients=[np.zeros_like(each) for each in surface.information])
    for _ in range(_ROUNDS):
        mode = surface.mode(priors, mode)
        for position, part in enumerate(model.parts):
            if part.scale:
                known = surface.discounted(position, surface.information[position], priors)
                variance = mode.coefficients[position] ** 2 + 1 / (known + priors[position])
                priors[position] = np.array(1 / variance.mean())
    return mode, priors


def _curvature(
    surface: Surface, log_weights: Floats, part: Part, basis: Any
) -> tuple[Floats, Floats, Floats]:
    """Per row: the gradient, and the Hessian's eigenvalues and their axes."""
    n_algorithms = log_weights.shape[-1]
    directions = helmert(n_algorithms, full=part.variable.prior != "ZeroSumNormal")

    def gradient(move: Floats) -> Floats:
        # Rows hardly interact, so one move of them all gives a column of every Hessian.
        moved = log_weights.copy()
        moved[part.stage] += move
        return np.asarray(surface.likelihood(moved)[1][part.stage])

    here = gradient(np.zeros(n_algorithms))
    squared = (basis * basis).T
    changes = [squared @ (here - gradient(_STEP * direction)) for direction in directions]
    with repeatable_algebra():
        hessian = np.stack(changes, axis=1) @ directions.T / _STEP
        if is_wide(part, n_algorithms):
            own = np.einsum("rai,ai->ri", hessian @ directions, directions)
            axes = np.broadcast_to(np.eye(n_algorithms), hessian.shape)
            return basis.T @ here, np.maximum(own, 0), axes
        curvature, rotation = np.linalg.eigh(hessian)
        return basis.T @ here, np.maximum(curvature, 0), rotation.transpose(0, 2, 1) @ directions
