"""What the rules need from the machine, and Numba has no word for."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_GLOBAL_MEMORY = 1  # An address space of NVIDIA's.


def targets_gpu(builder: Any) -> bool:
    return bool(builder.module.triple.startswith("nvptx"))


def byte_table(name: str, values: Sequence[int]) -> Callable[[int], int]:
    """A compiled function from an index to its byte.

    Numba would put an array in a GPU's constant memory, where threads that read different entries take turns.
    """
    content = ir.Constant(ir.ArrayType(ir.IntType(8), len(values)), bytearray(values))

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        if (table := builder.module.globals.get(name)) is None:
            table = ir.GlobalVariable(builder.module, content.type, name, _GLOBAL_MEMORY * targets_gpu(builder))
            table.linkage, table.global_constant, table.initializer = "internal", True, content
        entry = builder.gep(table, [ir.IntType(64)(0), arguments[0]], inbounds=True)
        return builder.zext(builder.load(entry), ir.IntType(64))

    return cast(Callable[[int], int], intrinsic(lambda _context, _index: (types.int64(types.int64), generate)))


@intrinsic  # type: ignore[untyped-decorator]
def _select(_context: Any, _condition: Any, _if_true: Any, _if_false: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        if not targets_gpu(builder):  # Or LLVM might turn it back into a branch.
            chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


pick: Callable[[Any, int, int], int] = _select
"""`pick(condition, a, b)` is `a if condition else b` with no branch, for conditions that depend on the cards."""
