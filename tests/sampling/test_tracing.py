"""The machine computes what PyTensor does."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.tensor.special import log_softmax, softmax

from bayesrank.sampling.native.callbacks import evaluator
from bayesrank.sampling.native.sampler import target_of
from bayesrank.sampling.native.tape import MemoryCells, Tape
from bayesrank.sampling.native.tracing import UnknownOperation, trace
from bayesrank.sampling.problem import Problem, Tuning

MATRIX = np.random.default_rng(0).normal(size=(4, 3))
EXPRESSIONS = {
    "arithmetic": lambda x: (x + x[0] + 1) * x[:, 0, None] * 3 / (2 + x**2) - x**3 + pt.sqr(-x),
    "broadcast constants": lambda x: x[0] * np.ones((2, 4)) + np.zeros((3, 1, 1)),
    "powers": lambda x: abs(x) ** 1.7 + 2**x + pt.sqrt(abs(x)) + pt.reciprocal(x) + x**1,
    "logarithms": lambda x: pt.log(abs(x)) + pt.log1p(pt.exp(x)) + pt.expm1(x),
    "sigmoids": lambda x: pt.sigmoid(x) + pt.softplus(400 * x) + pt.tanh(x),
    "special": lambda x: pt.gammaln(30 * x**2) + pt.erfc(x) + pt.erf(x) + pt.erfcx(x),
    "log1mexp": lambda x: pt.log1mexp(-(x**2)) + pt.log1mexp(-1e-9 * x**2),
    "comparisons": lambda x: ((x > 0) & (x <= 1) | ~(x >= -1)) * x + (x < 0.3) * pt.neq(x, 0),
    "choices": lambda x: pt.switch(x > 0, x, x[0]) + pt.clip(x, -0.5, 0.5) * pt.sign(x),
    "extremes": lambda x: pt.maximum(x, 0.1) * pt.minimum(x, x[1] / 2) + x.max(0) + x.min(),
    "not finite": lambda x: pt.isnan(pt.log(x)) * x + pt.isinf(pt.switch(x > 0, -np.inf, x)),
    "sums": lambda x: (x * x[0]).sum(0) + x.mean() + x[:1].sum(0) + x.sum((0, 1)) + x[:0].sum(),
    "all and any": lambda x: (x > -1).all(0) * x + (x > 1).any(1)[:, None],
    "cumulative": lambda x: x.cumsum(1) + x.cumsum(0) * x.cumsum()[4:8],
    "slices": lambda x: x[::-1, 1:3].T.reshape((-1,))[1:] * x[2, -1],
    "indices": lambda x: x[[0, 2, 0]][:, [1, 1, 3]] * x[[1, 1, 0], [0, 0, 2]],
    "joins": lambda x: pt.concatenate([x, MATRIX.T, x], axis=1) * pt.stack([x[0, 0], 2.0]).sum(),
    "changes": lambda x: pt.set_subtensor(x[1:, 0], 2.0) * pt.inc_subtensor(x[[0, 0]], x[1]),
    "products": lambda x: (x @ MATRIX) @ x[:, 0] + x[0] @ MATRIX + x[1] @ x[2] + MATRIX.T @ x[0],
    "softmax": lambda x: softmax(x, axis=0) + log_softmax(x, axis=-1) + pt.logsumexp(x, axis=0),
}


@pytest.fixture(autouse=True)
def interpreted():
    with pytensor.config.change_flags(mode="FAST_COMPILE", cxx=""):
        yield


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_values_and_gradients_are_pytensors(name):
    x, point = pt.dmatrix(), np.random.default_rng(1).normal(size=(3, 4))
    value = EXPRESSIONS[name](x)
    outputs = [value, pytensor.grad((value**2).sum(), x)]
    tape = Tape(point.size)
    [program] = tape.programs(
        trace(tape, outputs, {x: MemoryCells(tape.inputs.addresses.reshape(3, 4))})
    )
    with np.errstate(all="ignore"):
        expected = pytensor.function([x], outputs)(point)
    assert evaluator(program, point.size)(point.ravel()) == pytest.approx(
        np.concatenate([part.ravel() for part in expected]), rel=1e-9, nan_ok=True
    )


def test_a_model_of_common_distributions_has_its_density():
    with pm.Model() as model:
        a, b = pm.Gamma("a", 2, 1), pm.Exponential("b", 1)
        share = pm.Beta("share", a, b)
        pm.Dirichlet("weights", a * np.ones(3))
        middle = pm.StudentT("middle", nu=a + 1, mu=pm.Uniform("edge", -1, 2), sigma=b, shape=2)
        pm.Laplace("laplace", middle, pm.HalfCauchy("cauchy", 1))
        pm.TruncatedNormal("truncated", a, b, lower=0)
        pm.GaussianRandomWalk("walk", sigma=b, init_dist=pm.Normal.dist(), steps=3)
        pm.Bernoulli("coin", logit_p=middle, observed=[0, 1])
        pm.Binomial("wins", n=5, p=share, observed=3)
        pm.Potential("penalty", -(middle**4).sum())
    tuning = Tuning(warm_up=1, target_accept=0.8)
    rng, shapes = np.random.default_rng(2), model.initial_point()
    point = {name: rng.normal(size=value.shape) for name, value in shapes.items()}
    problem = Problem(key=None, build=lambda: model, start=point, recorded={}, tuning=tuning)
    target = target_of(problem)
    density, at = evaluator(target.density, len(target.start)), target.start
    assert density(at)[0] == pytest.approx(model.compile_logp()(point))
    slopes = [(density(at + h)[0] - density(at - h)[0]) / 2e-5 for h in 1e-5 * np.eye(len(at))]
    assert density(at)[1:] == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize("expression", [pt.sin, pt.sort, pt.prod, lambda x: x.astype("int64")])
def test_what_the_machine_cannot_do_is_refused(expression):
    x, tape = pt.dvector(), Tape(3)
    with pytest.raises(UnknownOperation):
        trace(tape, [expression(x)], {x: tape.inputs})
