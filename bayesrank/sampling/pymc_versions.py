"""What differs between PyMC 5 (Python 3.11) and PyMC 6, with their PyTensor and nutpie."""

import secrets
from collections.abc import Sequence
from dataclasses import MISSING, fields
from typing import Any

import pytensor.tensor as pt
from numba.core.bytecode import FunctionIdentity
from nutpie.compile_pymc import CompiledPyMCModel
from pytensor.graph.op import Op

_HAS_PULLBACK = hasattr(Op, "pullback")

if not _HAS_PULLBACK:
    # numba tells same-named functions apart by a counter that starts anew in each process. Ops that
    # PyTensor 2 cached in two processes can thus share a symbol, and run in place of each other.
    FunctionIdentity._unique_ids = iter(lambda: secrets.randbits(62), None)


class DifferentiableOp(Op):
    """An Op that states its gradient once, in `pull_back`."""

    def pull_back(self, inputs: Sequence[Any], outputs: Sequence[Any], seeds: Sequence[Any]) -> Any:
        raise NotImplementedError

    def _gradient(self, inputs: Sequence[Any], outputs: Sequence[Any], seeds: Sequence[Any]) -> Any:
        return self.pull_back(inputs, outputs, seeds)

    if _HAS_PULLBACK:
        pullback = _gradient
    else:
        L_op = _gradient


def draw_gumbel(shape: Any, rng: Any) -> tuple[Any, Any]:
    """The next generator, and standard Gumbel noise."""
    if _HAS_PULLBACK:
        next_rng, noise = pt.random.gumbel(0.0, 1.0, size=shape, rng=rng, return_next_rng=True)
    else:
        next_rng, noise = pt.random.gumbel(0.0, 1.0, size=shape, rng=rng).owner.outputs
    return next_rng, noise


def nutpie_model(**given: Any) -> Any:
    """nutpie's wrapper of native callbacks. Its other fields serve only to replace data."""
    required = [field.name for field in fields(CompiledPyMCModel) if field.default is MISSING]
    return CompiledPyMCModel(**{**dict.fromkeys(required), **given})
