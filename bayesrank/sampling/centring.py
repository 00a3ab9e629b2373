"""Coordinates for the strata that suit any amount of data.

Sampling `z` works where a stratum has little data, and sampling its log-weights where it has much.
Here each stratum's likelihood is approximated by a normal one, and the sampler moves in the
standardised distance from the conditional mean that follows. This changes the coordinates and
not the posterior, so a poor approximation costs only time.
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from scipy.linalg import helmert
from scipy.special import softmax

from bayesrank._core.arrays import Floats
from bayesrank.models.evidence import Evidence
from bayesrank.models.kernels import total_log_likelihood
from bayesrank.sampling.problem import Substitution
from bayesrank.sampling.whitening import repeatable_algebra

_ROUNDS, _STEP, _LONGEST_MOVE = 20, 1e-5, 2.0


def centred_strata(model: Any) -> Substitution:
    """Write `z` in terms of the population's weights, the scale and standard normal coordinates."""
    axes = pt.dtensor3("axes")
    curvature, pull = pt.dmatrix("curvature"), pt.dmatrix("pull")
    population, tau = model.replace_rvs_by_values([model["population_log_weights"], model["tau"]])
    standard = model.rvs_to_values[model["z"]]
    shrinkage = 1 / (1 + curvature * tau**2)
    mean = (pull - curvature * (axes * population).sum(axis=-1)) * tau * shrinkage
    z = (axes * (mean + pt.sqrt(shrinkage) * standard)[:, :, None]).sum(axis=1)
    return Substitution(
        values={standard: model.rvs_to_transforms[model["z"]].forward(z, *model["z"].owner.inputs)},
        log_jacobian=pt.log(shrinkage).sum() / 2,
        inputs=[axes, curvature, pull],
    )


def normal_approximation(evidence: Evidence, prior: Floats) -> dict[str, Floats]:
    """Each stratum's log-likelihood as sum(pull * x - curvature * x**2 / 2).

    Here x = axes @ log-weights. It is taken near the posterior mode, which rounds of Newton's
    method and EM approach.
    """
    rankings, n_strata, n_algorithms = evidence.rankings, len(evidence.shares), len(prior)
    likelihood = total_log_likelihood(
        rankings, evidence.instance_group[rankings.instance_index], n_strata
    )
    basis = helmert(n_algorithms)
    population, strata, variance = np.zeros(n_algorithms), np.zeros((n_strata, n_algorithms)), 1.0
    with repeatable_algebra():
        for _ in range(_ROUNDS):
            gradient = likelihood(strata)[1]
            # Strata do not interact, so one shift of them all gives a column of every Hessian.
            changes = [gradient - likelihood(strata + _STEP * axis)[1] for axis in basis]
            curvature, rotation = np.linalg.eigh(np.stack(changes, axis=1) @ basis.T / _STEP)
            curvature, axes = np.maximum(curvature, 0), rotation.transpose(0, 2, 1) @ basis
            pull = _along(axes, gradient) + curvature * _along(axes, strata)

            shrinkage = 1 / (1 + curvature * variance)
            weights = softmax(population)
            precision = np.einsum(
                "sa,sai,saj->ij", curvature * shrinkage, axes, axes, optimize=True
            )
            precision += prior.sum() * (
                np.diag(weights) - np.outer(weights, weights)
            ) + 1e-3 * np.eye(n_algorithms)
            slope = _combined(axes, (pull - curvature * (axes @ population)) * shrinkage).sum(
                axis=0
            )
            population += _limited(
                np.linalg.solve(precision, slope + prior - prior.sum() * weights)
            )
            offsets = (pull - curvature * (axes @ population)) * shrinkage * variance
            strata += _limited(population + _combined(axes, offsets) - strata)
            variance = float(np.mean(offsets**2 + variance * shrinkage))
    return {"axes": axes, "curvature": curvature, "pull": pull}


def _along(axes: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("sai,si->sa", axes, vectors))


def _combined(axes: Floats, coordinates: Floats) -> Floats:
    return np.asarray(np.einsum("sai,sa->si", axes, coordinates))


def _limited(step: Floats) -> Floats:
    return np.asarray(
        step / np.maximum(np.abs(step).max(axis=-1, keepdims=True) / _LONGEST_MOVE, 1)
    )
