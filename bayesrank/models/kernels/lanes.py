"""Four floats that the processor works on at once, as a type for the kernels.

numba vectorises only plain loops, and not those that look weights up by position. `Lanes` take
+, -, * and / with each other and with numbers. An array holds them as rows of `LANES` floats. The
functions here take plain floats and flat arrays too, so that one kernel can serve both.
No position is checked.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import create_struct_proxy
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 4
# A float, or `LANES` of them.
Numbers: TypeAlias = Any
_Typed: TypeAlias = tuple[object, Callable[..., ir.Value | None]]
_VECTOR, _BITS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(64), LANES)
_POSITIONS = [ir.IntType(32)(lane) for lane in range(LANES)]


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(instruction: str, *operations: Callable[..., object]) -> None:
    def result(left: types.Type, right: types.Type) -> types.Type | None:
        return _LANES if _LANES in (left, right) else None

    def generate(context: Any, builder: ir.IRBuilder, call: Any, given: list[ir.Value]) -> ir.Value:
        left, right = (
            value
            if kind == _LANES
            else _joined(builder, [context.cast(builder, value, kind, types.float64)] * LANES)
            for value, kind in zip(given, call.args, strict=True)
        )
        return getattr(builder, instruction)(left, right)

    for operation in operations:
        type_callable(operation)(lambda context: result)
        for kinds in [(_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)]:
            lower_builtin(operation, *kinds)(generate)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)


@intrinsic
def load(typing: object, array: types.Array, row: types.Integer) -> _Typed:
    """`array[row]`."""

    def generate(context: Any, builder: ir.IRBuilder, _: object, given: list[ir.Value]) -> ir.Value:
        return builder.load(_row(context, builder, array, *given), align=8)

    return (_LANES if array.ndim == 2 else types.float64)(array, types.int64), generate


@intrinsic
def store(typing: object, array: types.Array, row: types.Integer, value: types.Type) -> _Typed:
    """`array[row] = value`."""

    def generate(context: Any, builder: ir.IRBuilder, _: object, given: list[ir.Value]) -> None:
        builder.store(given[2], _row(context, builder, array, *given[:2]), align=8)

    return types.void(array, types.int64, _LANES if array.ndim == 2 else types.float64), generate


@intrinsic
def gather(typing: object, array: types.Array, cells: types.CPointer, at: types.Integer) -> _Typed:
    """The elements of the flattened array whose positions stand in `cells` from `at` on."""

    def generate(context: Any, builder: ir.IRBuilder, _: object, given: list[ir.Value]) -> ir.Value:
        return _joined(builder, [*map(builder.load, _elements(context, builder, array, *given))])

    return _LANES(array, cells, types.int64), generate


@intrinsic
def scatter(
    typing: object, array: types.Array, cells: types.CPointer, at: types.Integer, value: types.Type
) -> _Typed:
    """Add `value` to the elements that `gather` takes."""

    def generate(context: Any, builder: ir.IRBuilder, _: object, given: list[ir.Value]) -> None:
        elements = _elements(context, builder, array, *given[:3])
        for element, lane in zip(elements, _POSITIONS, strict=True):
            change = builder.extract_element(given[3], lane)
            builder.store(builder.fadd(builder.load(element), change), element)

    return types.void(array, cells, types.int64, _LANES), generate


@intrinsic
def summed(typing: object, value: types.Type) -> _Typed:
    """The sum of the lanes."""

    def generate(_: object, builder: ir.IRBuilder, __: object, given: list[ir.Value]) -> ir.Value:
        a, b, c, d = (builder.extract_element(given[0], lane) for lane in _POSITIONS)
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_LANES), generate


@intrinsic
def any_below(typing: object, value: types.Type, bound: types.Float) -> _Typed:
    """Whether `value`, or any of its lanes, is below `bound`."""

    def generate(_: object, builder: ir.IRBuilder, __: object, given: list[ir.Value]) -> ir.Value:
        if value != _LANES:
            return builder.fcmp_ordered("<", *given)
        below = builder.fcmp_ordered("<", given[0], _joined(builder, [given[1]] * LANES))
        mask = ir.IntType(LANES)
        return builder.icmp_unsigned("!=", builder.bitcast(below, mask), mask(0))

    return types.boolean(value, types.float64), generate


@intrinsic
def log(typing: object, value: types.Type) -> _Typed:
    """The logarithm. Lanes must be finite and above 1e-307."""

    def generate(_: object, builder: ir.IRBuilder, __: object, given: list[ir.Value]) -> ir.Value:
        if value != _LANES:
            return builder.call(
                builder.module.declare_intrinsic("llvm.log", [_VECTOR.element]), given
            )
        # x = 2**e * m with m**2 between 1/2 and 2, and log m = 2 artanh((m - 1) / (m + 1)).
        bits, least = builder.bitcast(given[0], _BITS), int(np.sqrt(0.5).view(np.int64))
        e = builder.ashr(builder.sub(bits, _BITS(least)), _BITS(52))
        m = builder.bitcast(builder.sub(bits, builder.shl(e, _BITS(52))), _VECTOR)
        ratio = builder.fdiv(builder.fsub(m, _VECTOR(1.0)), builder.fadd(m, _VECTOR(1.0)))
        square, series = builder.fmul(ratio, ratio), _VECTOR(2 / 17)
        for power in range(15, 0, -2):
            series = builder.fadd(builder.fmul(series, square), _VECTOR(2 / power))
        e = builder.sitofp(builder.trunc(e, ir.VectorType(ir.IntType(32), LANES)), _VECTOR)
        return builder.fadd(builder.fmul(e, _VECTOR(np.log(2))), builder.fmul(series, ratio))

    return value(value), generate


def _joined(builder: ir.IRBuilder, values: list[ir.Value]) -> ir.Value:
    vector = _VECTOR(0.0)
    for value, lane in zip(values, _POSITIONS, strict=True):
        vector = builder.insert_element(vector, value, lane)
    return vector


def _row(
    context: Any, builder: ir.IRBuilder, kind: types.Array, array: ir.Value, row: ir.Value
) -> ir.Value:
    data = create_struct_proxy(kind)(context, builder, value=array).data
    return builder.gep(
        builder.bitcast(data, _VECTOR.as_pointer()) if kind.ndim == 2 else data, [row]
    )


def _elements(
    context: Any, builder: ir.IRBuilder, kind: types.Array, array: ir.Value, *where: ir.Value
) -> list[ir.Value]:
    data, cells = create_struct_proxy(kind)(context, builder, value=array).data, where[0]
    first = builder.gep(cells, where[1:])
    return [builder.gep(data, [builder.load(builder.gep(first, [lane]))]) for lane in _POSITIONS]
