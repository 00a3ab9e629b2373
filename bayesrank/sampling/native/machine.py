"""The one compiled function that runs every model's program.

A program is a list of instructions on flat arrays, each of which fills a new stretch of memory.
An operand is the start of a stretch: in memory, or if it is negative among the constants.
"""

import math

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank.models.kernels.jit import inner_kernel
from bayesrank.models.kernels.total import total_terms

# These take their operands element by element.
ADD, SUB, MUL, DIV, SQRT, SWITCH, LESS, AT_MOST, EQUAL, LARGER = range(10)
EXP, LOG, LOG1P, EXPM1, POW, LOG_GAMMA, DIGAMMA, ERFC, ERFCX = range(10, 19)
# These find what they take in a stretch of the program's integers: positions, which for the
# reductions follow the end of each result's share of them. LIKELIHOOD finds its shape and plan.
GATHER, SUM, SUM_OF_PRODUCTS, MAX, LIKELIHOOD = range(19, 24)
# The columns of an instruction.
OPERATION, RESULT, SIZE, FIRST, SECOND, THIRD, WIDTH = range(7)


@inner_kernel
def run(program: Ints, ints: Ints, constants: Floats, memory: Floats) -> None:
    """Carry out `program`. Memory starts with its input."""
    for step in range(len(program)):
        operation, size = program[step, OPERATION], np.uint64(program[step, SIZE])
        first, second, third = program[step, FIRST], program[step, SECOND], program[step, THIRD]
        out = memory[program[step, RESULT] :]
        a = memory[first:] if first >= 0 else constants[~first:]
        b = memory[second:] if second >= 0 else constants[~second:]
        if operation == MUL:
            for i in range(size):
                out[i] = a[i] * b[i]
        elif operation <= SUB:
            sign = 1.0 if operation == ADD else -1.0
            for i in range(size):
                out[i] = a[i] + sign * b[i]
        elif operation == DIV:
            for i in range(size):
                out[i] = a[i] / b[i]
        elif operation < GATHER:
            c = memory[third:] if third >= 0 else constants[~third:]
            for i in range(size):
                out[i] = _element(operation, a[i], b[i], c[i])
        elif operation == GATHER:
            at = np.uint64(third)
            for i in range(size):
                out[i] = a[np.uint32(ints[at + i])]
        elif operation == LIKELIHOOD:
            n_groups, n_algorithms = np.int64(ints[third]), np.int64(ints[third + 1])
            log_weights = a[: n_groups * n_algorithms].reshape((n_groups, n_algorithms))
            out[0], gradient = total_terms(log_weights, ints[third + 2 :], b)
            for group in range(n_groups):
                for algorithm in range(n_algorithms):
                    out[1 + group * n_algorithms + algorithm] = gradient[group, algorithm]
        else:
            ends, one = np.uint64(third), np.uint64(1)
            at = ends + size
            for i in range(size):
                end, total = np.uint64(third + ints[ends + i]), -np.inf if operation == MAX else 0.0
                while at < end and operation == SUM_OF_PRODUCTS:
                    total += a[np.uint32(ints[at])] * b[np.uint32(ints[at + one])]
                    at += one + one
                while at < end and operation == SUM:
                    total, at = total + a[np.uint32(ints[at])], at + one
                while at < end:
                    total, at = np.maximum(total, a[np.uint32(ints[at])]), at + one
                out[i] = total


@inner_kernel
def _element(operation: int, a: float, b: float, c: float) -> float:
    if operation == EXP:
        return np.exp(a)
    if operation == LOG:
        return np.log(a)
    if operation == SQRT:
        return np.sqrt(a)
    if operation == SWITCH:
        return b if a else c
    if operation == LESS:
        return 1.0 if a < b else 0.0
    if operation == AT_MOST:
        return 1.0 if a <= b else 0.0
    if operation == EQUAL:
        return 1.0 if a == b else 0.0
    if operation == LARGER:
        return np.maximum(a, b)
    if operation == LOG1P:
        return np.log1p(a)
    if operation == EXPM1:
        return np.expm1(a)
    if operation == POW:
        return a**b
    if operation == LOG_GAMMA:
        return math.lgamma(a)
    if operation == ERFC:
        return math.erfc(a)
    if operation == ERFCX:  # far out, by its asymptotic series
        r = 0.5 / (a * a)
        far = (1 - r * (1 - 3 * r * (1 - 5 * r * (1 - 7 * r)))) / (a * np.sqrt(np.pi))
        return far if a > 25 else np.exp(a * a) * math.erfc(a)
    # The digamma function of a positive number, by its recurrence and then its asymptotic series.
    value = 0.0 if a > 0 else np.nan
    while 0 < a < 12:
        value, a = value - 1 / a, a + 1
    r = 1 / (a * a)
    return value + np.log(a) - 0.5 / a - r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r / 240)))
