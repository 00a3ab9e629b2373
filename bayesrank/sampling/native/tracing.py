"""A PyTensor graph, with its data, written on a tape.

PyTensor's own backend would take half a minute to compile each kind of model. Here PyTensor works
out whatever depends on the data alone, and how elements are rearranged. The rest is arithmetic.
Ops are known by name, as the two generations do not have the same classes.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from itertools import accumulate
from math import prod

import numpy as np
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import toposort
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import CAReduce, Elemwise
from pytensor.tensor.subtensor import indices_from_subtensor

from bayesrank.sampling.native import machine
from bayesrank.sampling.native.linking import TotalLogp
from bayesrank.sampling.native.machine import (
    ADD,
    AT_MOST,
    DIV,
    EQUAL,
    EXP,
    LARGER,
    LESS,
    MAX,
    SUB,
    SUM,
)
from bayesrank.sampling.native.tape import MemoryCells, Product, Tape, Value, is_constant

_DIRECT = {
    "Sub": SUB,
    "TrueDiv": DIV,
    "Sqrt": machine.SQRT,
    "LT": LESS,
    "LE": AT_MOST,
    "EQ": EQUAL,
    "Exp": EXP,
    "Log": machine.LOG,
    "Log1p": machine.LOG1P,
    "Expm1": machine.EXPM1,
    "GammaLn": machine.LOG_GAMMA,
    "Psi": machine.DIGAMMA,
    "Erfc": machine.ERFC,
    "Erfcx": machine.ERFCX,
}
# Each of these rearranges its first input as its other inputs say.
_REARRANGING = {"DimShuffle", "Reshape", "Split", "Subtensor", "AdvancedSubtensor"}
_REARRANGING |= {"AdvancedSubtensor1", "Alloc", "Repeat", "Shape", "Shape_i"}
_UNCHANGING = {"SpecifyShape", "ViewOp", "ScalarFromTensor", "TensorFromScalar", "Assert"}


class UnknownOperation(NotImplementedError):
    """The graph holds something that the machine cannot do."""


def trace(tape: Tape, outputs: Sequence[Variable], given: Mapping[Variable, Value]) -> list[Value]:
    """The values of `outputs`, from those of the graph's inputs."""
    values = dict(given)

    def value_of(variable: Variable) -> Value:
        return variable.data if isinstance(variable, Constant) else values[variable]

    with np.errstate(all="ignore"):
        for node in toposort(outputs, blockers=given):
            results = _node(tape, node, [value_of(variable) for variable in node.inputs])
            values.update(zip(node.outputs, results, strict=True))
    return [value_of(output) for output in outputs]


def _node(tape: Tape, node: Apply, inputs: list[Value]) -> Sequence[Value]:
    op, name = node.op, type(node.op).__name__
    first: Value = inputs[0] if inputs else None
    if isinstance(op, OpFromGraph):
        return trace(tape, op.inner_outputs, dict(zip(op.inner_inputs, inputs, strict=True)))
    if name == "CheckParameterValue":
        holds = _multiply(inputs[1:])
        return [_switch(tape, holds, first, -np.inf) if op.can_be_replaced_by_ninf else first]
    if isinstance(op, TotalLogp):
        return tape.likelihood(first, *op.plan(np.shape(first), *inputs[1:]))
    if all(map(is_constant, inputs)):
        return _perform(node, inputs)
    if name in _UNCHANGING:
        return [first]
    if isinstance(op, Elemwise):
        return [_elementwise(tape, node, inputs)]
    if isinstance(op, CAReduce):
        return [_reduction(tape, type(op.scalar_op).__name__, first, op.axis)]
    if name in _REARRANGING and all(map(is_constant, inputs[1:])):
        results = _perform(node, [tape.cells(first).addresses, *inputs[1:]])
        return (
            results if name.startswith("Shape") else [MemoryCells(np.asarray(r)) for r in results]
        )
    if name == "MakeVector":
        return [MemoryCells(np.array([tape.cells(value).addresses for value in inputs]))]
    if name == "Join":
        axis = op.axis if np.ndim(node.inputs[0]) else int(inputs.pop(0))
        return [
            MemoryCells(np.concatenate([tape.cells(value).addresses for value in inputs], axis))
        ]
    if name.endswith(("IncSubtensor", "IncSubtensor1")) and all(map(is_constant, inputs[2:])):
        index = indices_from_subtensor(inputs[2:], getattr(op, "idx_list", None))
        return [_changed(tape, first, inputs[1], index, op.set_instead_of_inc)]
    if name == "CumOp" and op.mode == "add":
        return [_running_sum(tape, first, op.axis)]
    if name == "Dot" or (isinstance(op, Blockwise) and type(op.core_op).__name__ == "Dot"):
        return [_dot(tape, *inputs)]
    if name in {"Softmax", "LogSoftmax", "SoftmaxGrad"}:
        return [_softmax(tape, name, inputs, op.axis)]
    raise UnknownOperation(f"the model uses {op}")


def _perform(node: Apply, inputs: list[Value]) -> list[Value]:
    outputs: list[list[Value]] = [[None] for _ in node.outputs]
    node.op.prepare_node(node, None, None, "py")
    node.op.perform(node, inputs, outputs)
    return [output for [output] in outputs]


def _elementwise(tape: Tape, node: Apply, inputs: list[Value]) -> Value:
    name, do = type(node.op.scalar_op).__name__, tape.apply
    if name in _DIRECT:
        return do(_DIRECT[name], *inputs)
    a, b, kind = inputs[0], inputs[-1], np.dtype(node.outputs[0].dtype).kind

    def absolute() -> Value:
        return do(LARGER, a, do(SUB, 0.0, a))

    def sigmoid(x: Value) -> Value:
        return do(DIV, 1.0, do(ADD, 1.0, do(EXP, do(SUB, 0.0, x))))

    def smaller(x: Value, y: Value) -> Value:
        return _switch(tape, do(LESS, y, x), y, x)

    rules: dict[str, Callable[[], Value]] = {
        "Add": lambda: _add(tape, inputs),
        "Mul": lambda: _multiply(inputs),
        "Neg": lambda: do(SUB, 0.0, a),
        "Sqr": lambda: Product(a, a),
        "Reciprocal": lambda: do(DIV, 1.0, a),
        "Pow": lambda: _power(tape, a, b),
        "Switch": lambda: _switch(tape, *inputs),
        "Second": lambda: _spread(tape, b, np.broadcast_shapes(np.shape(a), np.shape(b))),
        "Identity": lambda: a,
        "GT": lambda: do(LESS, b, a),
        "GE": lambda: do(AT_MOST, b, a),
        "NEQ": lambda: do(SUB, 1.0, do(EQUAL, a, b)),
        "IsNan": lambda: do(SUB, 1.0, do(EQUAL, a, a)),
        "IsInf": lambda: do(EQUAL, absolute(), np.inf),
        "Abs": absolute,
        "Sign": lambda: do(SUB, do(LESS, 0.0, a), do(LESS, a, 0.0)),
        "Maximum": lambda: reduce(partial(do, LARGER), inputs),
        "Minimum": lambda: reduce(smaller, inputs),
        "Clip": lambda: smaller(do(LARGER, a, inputs[1]), b),
        "Sigmoid": lambda: sigmoid(a),
        "Erf": lambda: do(SUB, 1.0, do(machine.ERFC, a)),
        "Log1mexp": lambda: do(machine.LOG, do(SUB, 0.0, do(machine.EXPM1, a))),
        "Tanh": lambda: do(SUB, Product(2.0, sigmoid(Product(2.0, a))), 1.0),
        "Softplus": lambda: do(
            ADD, do(LARGER, a, 0.0), do(machine.LOG1P, do(EXP, do(SUB, 0.0, absolute())))
        ),
    }
    if kind == "b":
        rules["AND"] = lambda: _multiply(inputs)
        rules["OR"] = rules["Maximum"]
        rules["Invert"] = lambda: do(SUB, 1.0, a)
    if kind == "f" or node.inputs[0].dtype == "bool":
        rules["Cast"] = rules["Identity"]
    if (name := name.removeprefix("Scalar")) not in rules:
        raise UnknownOperation(f"the model uses {node.op}")
    return rules[name]()


def _size(value: Value) -> int:
    return prod(np.shape(value))


def _is(number: float, value: Value) -> bool:
    return is_constant(value) and bool(np.all(np.equal(value, number)))


def _spread(tape: Tape, value: Value, shape: tuple[int, ...]) -> Value:
    if np.shape(value) == shape:
        return value
    if is_constant(value):
        return np.broadcast_to(value, shape)
    return MemoryCells(np.broadcast_to(tape.cells(value).addresses, shape))


def _add(tape: Tape, terms: list[Value]) -> Value:
    kept = sorted((term for term in terms if not _is(0, term)), key=_size)
    total = reduce(partial(tape.apply, ADD), kept)
    return _spread(tape, total, np.broadcast_shapes(*map(np.shape, terms)))


def _multiply(factors: list[Value]) -> Value:
    """The smallest first, so that as little as possible is broadcast."""
    known = reduce(operator.mul, filter(is_constant, factors), np.array(1.0))
    others = [factor for factor in factors if not is_constant(factor)]
    shapes = [np.shape(factor) for factor in others]
    if others and _is(1, known) and np.broadcast_shapes(*shapes, known.shape) in shapes:
        return reduce(Product, sorted(others, key=_size))
    return reduce(Product, sorted([known, *others], key=_size))


def _power(tape: Tape, base: Value, exponent: Value) -> Value:
    for whole in (1, 2, 3):
        if _is(whole, exponent) and _size(exponent) == 1:
            return reduce(Product, [base] * whole)
    return tape.apply(machine.POW, base, exponent)


def _switch(tape: Tape, condition: Value, chosen: Value, otherwise: Value) -> Value:
    if is_constant(condition) and np.all(condition):
        shape = np.broadcast_shapes(*map(np.shape, (condition, chosen, otherwise)))
        return _spread(tape, chosen, shape)
    return tape.apply(machine.SWITCH, condition, chosen, otherwise)


def _reduction(tape: Tape, name: str, value: Value, axes: Sequence[int] | int | None) -> Value:
    name = name.removeprefix("Scalar")
    if name in {"Minimum", "AND"}:
        return tape.apply(SUB, 0.0, _reduction(tape, "Maximum", tape.apply(SUB, 0.0, value), axes))
    if name not in {"Add", "Maximum", "OR"}:
        raise UnknownOperation(f"the model reduces by {name}")
    kept = _kept(np.shape(value), axes)
    target = np.arange(prod(kept)).reshape(kept)
    shape = target.squeeze(_as_axes(axes)).shape
    if kept == np.shape(value):
        return MemoryCells(tape.cells(value).addresses.reshape(shape))
    return tape.reduce(SUM if name == "Add" else MAX, value, target, shape)


def _as_axes(axes: Sequence[int] | int | None) -> tuple[int, ...] | None:
    return None if axes is None else tuple(np.atleast_1d(axes).astype(int))


def _kept(shape: tuple[int, ...], axes: Sequence[int] | int | None) -> tuple[int, ...]:
    """The shape after a reduction that keeps its axes."""
    return np.empty(shape, dtype=bool).any(_as_axes(axes), keepdims=True).shape


def _changed(
    tape: Tape, whole: Value, change: Value, index: tuple[Value, ...], sets: bool
) -> Value:
    shape = np.shape(whole)
    if sets:
        addresses = tape.cells(whole).addresses.copy()
        addresses[index] = tape.cells(change).addresses
        return MemoryCells(addresses)
    target = np.asarray(np.arange(prod(shape)).reshape(shape)[index])
    return _add(tape, [whole, tape.reduce(SUM, change, target, shape)])


def _dot(tape: Tape, left: Value, right: Value) -> Value:
    if len(np.shape(right)) == 1:
        return _reduction(tape, "Add", Product(left, right), -1)
    if len(np.shape(left)) > 1:
        right = _rearranged(tape, right, lambda array: array[..., None, :, :])
    upright = _rearranged(tape, left, lambda array: array[..., None])
    return _reduction(tape, "Add", Product(upright, right), -2)


def _rearranged(tape: Tape, value: Value, how: Callable[[np.ndarray], np.ndarray]) -> Value:
    return (
        how(np.asarray(value))
        if is_constant(value)
        else MemoryCells(how(tape.cells(value).addresses))
    )


def _running_sum(tape: Tape, value: Value, axis: int | None) -> Value:
    addresses = tape.cells(value).addresses
    along = addresses.ravel() if axis is None else np.moveaxis(addresses, axis, 0)
    sums = accumulate((MemoryCells(np.asarray(part)) for part in along), partial(tape.apply, ADD))
    return MemoryCells(np.stack([each.addresses for each in sums], axis or 0))


def _softmax(tape: Tape, name: str, inputs: list[Value], axis: int | None) -> Value:
    """PyTensor 2 has Ops for what PyTensor 3 spells out."""

    def along(operation: str, value: Value) -> Value:
        reduced, kept = _reduction(tape, operation, value, axis), _kept(np.shape(value), axis)
        return _rearranged(tape, reduced, lambda array: array.reshape(kept))

    if name == "SoftmaxGrad":
        seed, weights = inputs
        return Product(tape.apply(SUB, seed, along("Add", Product(seed, weights))), weights)
    shifted = tape.apply(SUB, inputs[0], along("Maximum", inputs[0]))
    total = along("Add", weights := tape.apply(EXP, shifted))
    if name == "Softmax":
        return tape.apply(DIV, weights, total)
    return tape.apply(SUB, shifted, tape.apply(machine.LOG, total))
