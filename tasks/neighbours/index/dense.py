"""Bounds the cosines of a batch of sources with all targets, by a blocked matrix product in 16-bit integers.

Those multiply about twice as fast as floats do, and their rounding only adds a few candidates.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from nearkin.tasks.common.compiled import compiled, inlined, kernel
from nearkin.tasks.neighbours.index.lanes import Lanes, address, broadcast, intrinsic, llvm
from nearkin.tasks.neighbours.index.layout import LANES, TILE
from nearkin.tasks.neighbours.index.split import Shape

UNIT = 32000
"""A component of 1. Two unit vectors' product then fits 31 bits, whatever their rounding."""
SHIFT, ZERO = 15, 32768
STEPS = UNIT**2 / 2**SHIFT
"""A cosine is stored in 16 bits as ZERO + cosine × STEPS, rounded down."""

_INT32 = ir.IntType(32)
_SUMS, _STORED = ir.VectorType(_INT32, LANES), ir.VectorType(ir.IntType(16), LANES)
_PAIRS, _WIDE_PAIRS = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(_INT32, 2 * LANES)


@inlined
def most(stored: Lanes, length: int) -> Lanes:
    """The greatest cosine that a stored one can stand for."""
    rounding = np.sqrt(length) / 2 / UNIT
    return stored * (1 / STEPS) + ((1.01 - ZERO) / STEPS + 2 * rounding + rounding**2)


@compiled
def pack(unit: np.ndarray, places: np.ndarray, width: int, blocks: int) -> np.ndarray:
    """Vectors in blocks of `width`. A block holds its vectors' first two components, then their next two, and so on."""
    packed = np.zeros((blocks, (unit.shape[1] + 1) // 2, width, 2), np.int16)
    for row in range(len(unit)):
        block, lane = divmod(places[row], width)
        for i in range(unit.shape[1]):
            packed[block, i >> 1, lane, i & 1] = np.rint(unit[row, i] * UNIT)
    return packed


def _add_products(builder: Any, sums: Any, targets: Any, pair: Any) -> Any:
    """In the shape that LLVM turns into one multiply-and-add of pairs."""
    source = builder.sext(builder.bitcast(broadcast(builder, pair), _PAIRS), _WIDE_PAIRS)
    products = builder.mul(builder.sext(targets, _WIDE_PAIRS), source)
    even, odd = (builder.shuffle_vector(products, products, _SUMS(list(range(i, 2 * LANES, 2)))) for i in (0, 1))
    return builder.add(sums, builder.add(even, odd))


@intrinsic
def _tile(_: Any, leaf: Any, sources: Any, cosines: Any, pairs: Any, used: Any, start: Any, stride: Any) -> Any:
    """Stores the cosines of TILE sources with the first `used` targets of a leaf, and 0 for its other lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        leaf, sources, cosines = (
            context.make_array(signature.args[i])(context, builder, args[i]).data for i in range(3)
        )
        leaf, sources = builder.bitcast(leaf, _PAIRS.as_pointer()), builder.bitcast(sources, _INT32.as_pointer())
        pairs, used, place, stride = args[3:]
        totals = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in range(TILE)]
        with cgutils.for_range(builder, pairs) as loop:
            targets = builder.load(builder.gep(leaf, [loop.index]), align=2)
            tile = builder.gep(sources, [builder.mul(loop.index, pairs.type(TILE))])
            for i, total in enumerate(totals):
                pair = builder.load(builder.gep(tile, [_INT32(i)]))
                builder.store(_add_products(builder, builder.load(total), targets, pair), total)
        is_used = builder.icmp_signed("<", _SUMS(list(range(LANES))), broadcast(builder, builder.trunc(used, _INT32)))
        for total in totals:
            stored = builder.add(builder.ashr(builder.load(total), _SUMS([SHIFT] * LANES)), _SUMS([ZERO] * LANES))
            stored = builder.select(is_used, builder.trunc(stored, _STORED), _STORED(None))
            builder.store(stored, builder.bitcast(builder.gep(cosines, [place]), _STORED.as_pointer()), align=2)
            place = builder.add(place, stride)

    return types.void(leaf, sources, cosines, *[types.int64] * 4), emit


@intrinsic
def _greatest(_: Any, cosines: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored = builder.load(address(context, builder, signature, args), align=2)
        return llvm(builder, f"vector.reduce.umax.v{LANES}i16", _STORED.element, stored)

    return types.uint16(cosines, types.int64), emit


@kernel
def multiply(shape: Shape, targets: np.ndarray, sources: np.ndarray, cosines: np.ndarray) -> None:
    """Fills a row of `cosines` for each source: at each place, the greatest cosine of the targets at or below it."""
    stride = cosines.shape[1]
    for block in range(len(shape.sizes) - 1, 0, -1):
        for tile in range(len(sources)):
            if block >= shape.nodes:
                start = tile * TILE * stride + block * LANES
                _tile(targets[block], sources[tile], cosines, targets.shape[1], shape.sizes[block], start, stride)
            for row in range(tile * TILE, (tile + 1) * TILE):
                cosines[row, shape.above[block]] = _greatest(cosines, row * stride + block * LANES)
