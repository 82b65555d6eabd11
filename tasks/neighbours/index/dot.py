"""Dot products of the small integers that are packed into each lane's 32 bits, written in LLVM's instructions."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target

from nearkin.tasks.neighbours.index.lanes import as_lanes, intrinsic, vector
from nearkin.tasks.neighbours.index.layout import LANES

_INT32 = ir.IntType(32)


def _byte_instruction_bits() -> int:
    """The width of the instruction that multiplies bytes, or 0 where the processor has none."""
    features = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return 512 if "+avx512vnni" in features else 256 if "+avxvnni" in features else 0


def multiplies_bytes() -> bool:
    return _byte_instruction_bits() > 0


def _picked(builder: Any, first: Any, second: Any, places: range) -> Any:
    return builder.shuffle_vector(first, second, vector(_INT32, len(places))(list(places)))


@intrinsic
def add_pair_products(_: Any, sums: Any, words: Any, word: Any) -> Any:
    """Reads each word as two signed 16-bit integers, and adds each lane's dot product with `word` to `sums`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # LLVM knows this shape as one instruction.
        both, halves = (args[1], as_lanes(context, builder, args[2], word, word)), vector(ir.IntType(16), 2 * LANES)
        products = builder.mul(*(builder.sext(builder.bitcast(x, halves), vector(_INT32, 2 * LANES)) for x in both))
        evens, odds = (_picked(builder, products, products, range(i, 2 * LANES, 2)) for i in (0, 1))
        return builder.add(args[0], builder.add(evens, odds))

    return sums(sums, words, word), emit


@intrinsic
def add_byte_products(_: Any, sums: Any, words: Any, word: Any) -> Any:
    """The same for four unsigned bytes in each lane, and four signed ones in `word`. Only if `multiplies_bytes`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits, operands = _byte_instruction_bits(), (*args[:2], as_lanes(context, builder, args[2], word, word))
        count = bits // 32
        kinds = [vector(_INT32, count), *[vector(ir.IntType(8), 4 * count)] * 2]
        name = f"llvm.x86.avx512.vpdpbusd.{bits}"
        instruction = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kinds[0], kinds), name)
        parts = []
        for start in range(0, LANES, count):
            some = (_picked(builder, x, x, range(start, start + count)) for x in operands)
            parts.append(builder.call(instruction, list(map(builder.bitcast, some, kinds))))
        while len(parts) > 1:
            count *= 2
            parts = [_picked(builder, *two, range(count)) for two in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    return sums(sums, words, word), emit
