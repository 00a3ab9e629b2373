"""What differs between PyMC 5 (Python 3.11) and PyMC 6, with their PyTensor."""

from collections.abc import Sequence
from typing import TypeAlias

import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.graph.op import Op

Variables: TypeAlias = Sequence[Variable]

_HAS_PULLBACK = hasattr(Op, "pullback")


class DifferentiableOp(Op):
    """An Op that states its gradient once, in `pull_back`."""

    def pull_back(self, inputs: Variables, outputs: Variables, seeds: Variables) -> Variables:
        raise NotImplementedError

    def _gradient(self, inputs: Variables, outputs: Variables, seeds: Variables) -> Variables:
        return self.pull_back(inputs, outputs, seeds)

    if _HAS_PULLBACK:
        pullback = _gradient
    else:
        L_op = _gradient


def draw_gumbel(shape: Variables, rng: Variable) -> tuple[Variable, Variable]:
    """The next generator, and standard Gumbel noise."""
    if _HAS_PULLBACK:
        next_rng, noise = pt.random.gumbel(0.0, 1.0, size=shape, rng=rng, return_next_rng=True)
    else:
        next_rng, noise = pt.random.gumbel(0.0, 1.0, size=shape, rng=rng).owner.outputs
    return next_rng, noise
