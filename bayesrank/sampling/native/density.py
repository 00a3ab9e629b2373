"""A PyMC model's own log-density and its gradient, derived once for any data of the same kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.pytensorf import rewrite_pregrad
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph import rewrite_graph
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.replace import clone_replace
from pytensor.graph.traversal import graph_inputs
from pytensor.tensor.basic import Alloc

from bayesrank._core.arrays import Floats
from bayesrank.sampling.native.linking import TotalLogp
from bayesrank.sampling.native.tape import MemoryCells, Program, Tape, Value
from bayesrank.sampling.native.tracing import trace
from bayesrank.sampling.ops import OrderingLogp
from bayesrank.sampling.problem import Arrays, Problem


@dataclass(frozen=True, kw_only=True)
class Target:
    """A density with its data, as programs that take a position.

    `density` gives the log-density followed by its gradient, and `records` the recorded variables.
    """

    density: Program
    records: Program
    start: Floats


class Density:
    """The log-density of `model` on the unconstrained scale, with its gradient and records.

    Observed `PlackettLuce` variables are summed by the kernel for merged rankings.
    """

    def __init__(self, model: pm.Model, problem: Problem) -> None:
        # The whitening spans the leading coordinates.
        self._values = sorted(model.value_vars, key=lambda v: v.name in problem.standardised)
        if any(value.dtype != "float64" for value in self._values):
            raise NotImplementedError("the model has variables that are not of type float64")
        recorded = model.replace_rvs_by_values([model[name] for name in problem.recorded])
        outputs = [pt.add(*map(_total, model.logp(sum=False))), *recorded]
        for substitution in reversed(problem.substitutions(model)):
            outputs = _replace(outputs, substitution.values)
            outputs[0] += substitution.log_jacobian
        # Stabilise before taking the gradient, or it would divide by weights that underflow.
        logp, *records = rewrite_pregrad(outputs)
        outputs = [logp, *pytensor.grad(logp, self._values), *records]
        self._outputs = rewrite_graph(outputs, include=("canonicalize", "stabilize"), clone=False)
        inputs = [v for v in graph_inputs(self._outputs) if not isinstance(v, Constant)]
        self._data = [variable for variable in inputs if variable not in self._values]

    def bind(self, start: Arrays, data: Arrays) -> Target:
        """`start` gives each value variable's shape too. `data` replaces the model's, by name."""
        arrays = [np.asarray(start[value.name], dtype=np.float64) for value in self._values]
        position = np.concatenate([array.ravel() for array in arrays])
        tape = Tape(len(position))
        pieces = np.split(tape.inputs.addresses, np.cumsum([array.size for array in arrays])[:-1])
        given: dict[Variable, Value] = {
            value: MemoryCells(piece.reshape(array.shape))
            for value, piece, array in zip(self._values, pieces, arrays, strict=True)
        }
        for variable in self._data:
            own = isinstance(variable, SharedVariable) and variable.name not in data
            current = variable.get_value() if own else data[variable.name]
            given[variable] = np.asarray(current, dtype=variable.dtype)
        outputs, n_first = trace(tape, self._outputs, given), 1 + len(self._values)
        density, records = tape.programs(outputs[:n_first], outputs[n_first:])
        return Target(density=density, records=records, start=position)


def _total(term: Variable) -> Variable:
    inner = term
    if term.owner and isinstance(term.owner.op, Alloc) and term.ndim == 1:
        inner = term.owner.inputs[0]  # PyMC broadcasts a term to the shape that it already has
    if inner.owner and isinstance(inner.owner.op, OrderingLogp):
        return TotalLogp(inner.owner.op.ties)(*inner.owner.inputs)[0]
    return term.sum()


def _replace(outputs: Sequence[Variable], new: Mapping[Variable, Variable]) -> list[Variable]:
    return list(clone_replace(list(outputs), dict(new)))
