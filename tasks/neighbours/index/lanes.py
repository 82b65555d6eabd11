"""SIMD vectors for Numba: LANES numbers of one type that are worked on at once.

Only this module and dot.py touch LLVM or Numba's internals. LLVM turns each operation into whatever vector
instructions the processor has. An operator takes lanes or a plain number on either side. A comparison gives an
integer with one bit for each lane.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from nearkin.tasks.neighbours.index.layout import LANES

Lanes = Any
intrinsic: Callable[[Any], Any] = extending.intrinsic
_INT32, _INT64 = map(ir.IntType, (32, 64))


class _LanesType(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, vector(manager.lookup(kind.element).get_value_type()))


def vector(element: Any, count: int = LANES) -> Any:
    return ir.VectorType(element, count)


def as_lanes(context: Any, builder: Any, value: Any, kind: Any, element: Any) -> Any:
    if isinstance(kind, _LanesType):
        return value
    value = context.cast(builder, value, kind, element)
    first = builder.insert_element(vector(value.type)(None), value, _INT32(0))
    return builder.shuffle_vector(first, first, vector(_INT32)(None))


def _llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    """Calls one of LLVM's built-in functions, which are named after the type of their first argument."""
    first, kind = arguments[0].type, ir.FunctionType(result, [argument.type for argument in arguments])
    name = f"llvm.{name}.v{LANES}{first.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Of the lanes in the array that is the first argument, from the place that is the second."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    for lane in (0, LANES - 1) if context.enable_boundscheck else ():
        cgutils.do_boundscheck(context, builder, builder.add(args[1], _INT64(lane)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [args[1]]), vector(array.data.type.pointee).as_pointer())


def _define(function: Any, on_floats: Any, on_integers: Any = None, result: Any = None) -> None:
    """Defines a function of two operands, given what to emit for each type of lanes."""

    def lanes_in(*kinds: Any) -> Any:
        return next((kind for kind in kinds if isinstance(kind, _LanesType)), None)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = lanes_in(*signature.args).element
        operands = (as_lanes(context, builder, *given, element) for given in zip(args, signature.args, strict=True))
        return (on_floats if element == types.float64 else on_integers)(builder, *operands)

    type_callable(function)(lambda _: lambda a, b: lanes_in(a, b) and (result or lanes_in(a, b)))
    for pair in [(_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)]:
        lower_builtin(function, *pair)(emit)


def _compare(sign: str, builder: Any, a: Any, b: Any) -> Any:
    flags = (builder.icmp_unsigned if isinstance(a.type.element, ir.IntType) else builder.fcmp_ordered)(sign, a, b)
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _INT64)


def _choose(sign: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _call(name: str, builder: Any, a: Any, b: Any) -> Any:
    return _llvm(builder, name, a.type, a, b)


def _high_product(builder: Any, a: Any, b: Any) -> Any:
    wide = vector(_INT32)
    product = builder.mul(builder.zext(a, wide), builder.zext(b, wide))
    return builder.trunc(builder.lshr(product, wide([16] * LANES)), a.type)


def larger(a: Lanes, b: Lanes) -> Lanes:
    """The greater of the two, and `b` where `a` is NaN."""


def smaller(a: Lanes, b: Lanes) -> Lanes:
    """The lesser of the two, and `b` where `a` is NaN."""


def saturating_sum(a: Lanes, b: Lanes) -> Lanes:
    """The sum of unsigned integers, or the greatest that they can hold."""


def high_product(a: Lanes, b: Lanes) -> Lanes:
    """The upper half of the product of unsigned 16-bit integers."""


_Builder = ir.IRBuilder
_define(operator.add, partial(_Builder.fadd, flags=["contract"]), _Builder.add)
_define(operator.sub, partial(_Builder.fsub, flags=["contract"]), _Builder.sub)
_define(operator.mul, partial(_Builder.fmul, flags=["contract"]), _Builder.mul)
_define(operator.truediv, _Builder.fdiv)
_define(operator.pow, partial(_call, "pow"))
_define(operator.and_, None, _Builder.and_)
_define(operator.or_, None, _Builder.or_)
_define(operator.xor, None, _Builder.xor)
_define(operator.lshift, None, _Builder.shl)
_define(operator.rshift, None, _Builder.lshr)
for _function, _sign in {operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="}.items():
    _define(_function, partial(_compare, _sign), partial(_compare, _sign), types.int64)
_define(larger, partial(_choose, ">"), partial(_call, "umax"))
_define(smaller, partial(_choose, "<"), partial(_call, "umin"))
_define(saturating_sum, None, partial(_call, "uadd.sat"))
_define(high_product, None, _high_product)


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _LanesType(number)(number), lambda context, builder, _, args: as_lanes(
        context, builder, args[0], number, number
    )


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=1)

    return _LanesType(array.dtype)(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=1)

    return types.void(array, types.int64, _LanesType(array.dtype)), emit


@intrinsic
def converted(_: Any, value: Any, kind: Any) -> Any:
    """Unsigned integers as doubles, or as integers of another width."""
    to = kind.instance_type

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if to == value.element:
            return args[0]
        resize = builder.zext if to.bitwidth > value.element.bitwidth else builder.trunc
        return (builder.uitofp if to == types.float64 else resize)(args[0], vector(context.get_value_type(to)))

    return _LanesType(to)(value, kind), emit


@intrinsic
def where(_: Any, chosen: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes whose bit is set in `chosen`, and `no` in the others."""
    result = next((kind for kind in (yes, no) if isinstance(kind, _LanesType)), _LanesType(types.float64))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.bitcast(builder.trunc(args[0], ir.IntType(LANES)), vector(ir.IntType(1)))
        options = (as_lanes(context, builder, args[i], signature.args[i], result.element) for i in (1, 2))
        return builder.select(flags, *options)

    return result(types.int64, yes, no), emit


def _each_lane(name: str) -> Any:
    return intrinsic(lambda _, a: (a(a), lambda _, builder, __, args: _llvm(builder, name, args[0].type, *args)))


def _across_lanes(name: str) -> Any:
    """Of lanes of which none is NaN."""

    def emit(_: Any, builder: Any, signature: Any, args: Any) -> Any:
        if signature.return_type == types.float64:
            return _llvm(builder, f"vector.reduce.f{name}", ir.DoubleType(), *args, fastmath=("nnan", "nsz"))
        return _llvm(builder, f"vector.reduce.u{name}", args[0].type.element, *args)

    return intrinsic(lambda _, a: (a.element(a), emit))


root, bit_count = _each_lane("sqrt"), _each_lane("ctpop")
least, greatest = _across_lanes("min"), _across_lanes("max")


@intrinsic
def first_bit(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(1))
