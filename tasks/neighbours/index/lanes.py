"""Lanes: a Numba type of LANES doubles that are worked on at once.

LLVM turns each operation into whatever vector instructions the processor has. Arithmetic mixes lanes with plain
numbers. A comparison gives an integer with one bit for each lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from nearkin.tasks.neighbours.index.layout import LANES

Lanes = Any
intrinsic: Callable[[Any], Any] = extending.intrinsic
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _DOUBLES)


_lanes = _LanesType()


def broadcast(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, LANES)(None))


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _INT64)


def address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the lanes in the array that is the first argument, from the place that is the second."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    kind = ir.VectorType(context.get_data_type(signature.args[0].dtype), LANES)
    return builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())


def llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments, **options)


def _operation(function: Callable[..., Any], result: Any, emit: Callable[..., Any]) -> None:
    operands = [(_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)]
    type_callable(function)(lambda _: lambda a, b: result if (a, b) in operands else None)
    for pair in operands:
        lower_builtin(function, *pair)(
            lambda _, builder, __, args: emit(builder, *(broadcast(builder, a) for a in args))
        )


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: _bits(builder, builder.fcmp_ordered(sign, a, b))


def larger(a: Lanes, b: Lanes) -> Lanes:
    """`b` where `a` is NaN."""


def smaller(a: Lanes, b: Lanes) -> Lanes:
    """`b` where `a` is NaN."""


_operation(operator.add, _lanes, _arithmetic("fadd"))
_operation(operator.sub, _lanes, _arithmetic("fsub"))
_operation(operator.mul, _lanes, _arithmetic("fmul"))
_operation(operator.truediv, _lanes, _arithmetic("fdiv"))
_operation(operator.pow, _lanes, lambda builder, a, b: llvm(builder, f"pow.v{LANES}f64", _DOUBLES, a, b))
_operation(operator.lt, types.int64, _comparison("<"))
_operation(operator.le, types.int64, _comparison("<="))
_operation(operator.gt, types.int64, _comparison(">"))
_operation(operator.ge, types.int64, _comparison(">="))
_operation(larger, _lanes, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_operation(smaller, _lanes, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _lanes(types.float64), lambda _, builder, __, args: broadcast(builder, args[0])


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """From a flat array of doubles or unsigned integers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        numbers = builder.load(address(context, builder, signature, args), align=1)
        return numbers if array.dtype == types.float64 else builder.uitofp(numbers, _DOUBLES)

    return _lanes(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], address(context, builder, signature, args), align=8)

    return types.void(array, types.int64, _lanes), emit


def _shared_bits(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.and_(builder.load(address(context, builder, signature, args), align=8), broadcast(builder, args[2]))


@intrinsic
def have_any(_: Any, words: Any, start: Any, wanted: Any) -> Any:
    """Which of the LANES words from `start` have any of the wanted bits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shared = _shared_bits(context, builder, signature, args)
        return _bits(builder, builder.icmp_unsigned("!=", shared, shared.type(None)))

    return types.int64(words, types.int64, types.uint64), emit


@intrinsic
def count_of(_: Any, words: Any, start: Any, wanted: Any) -> Any:
    """How many of the wanted bits each of the LANES words from `start` has."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shared = _shared_bits(context, builder, signature, args)
        return builder.sitofp(llvm(builder, f"ctpop.v{LANES}i64", shared.type, shared), _DOUBLES)

    return _lanes(words, types.int64, types.uint64), emit


@intrinsic
def where(_: Any, chosen: Any, yes: Any, no: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        flags = builder.bitcast(builder.trunc(args[0], ir.IntType(LANES)), _FLAGS)
        return builder.select(flags, broadcast(builder, args[1]), broadcast(builder, args[2]))

    return _lanes(types.int64, yes, no), emit


@intrinsic
def root(_: Any, value: Any) -> Any:
    return _lanes(_lanes), lambda _, builder, __, args: llvm(builder, f"sqrt.v{LANES}f64", _DOUBLES, *args)


def _reduction(name: str) -> Any:
    """Of lanes of which none is NaN."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return llvm(builder, f"vector.reduce.{name}.v{LANES}f64", ir.DoubleType(), *args, fastmath=("nnan", "nsz"))

    return intrinsic(lambda _, value: (types.float64(_lanes), emit))


least, greatest = _reduction("fmin"), _reduction("fmax")


@intrinsic
def first_bit(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(1))
