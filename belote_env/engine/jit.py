"""The decorators that compile and cache every Numba function in the project. No other file uses Numba's internals."""

import builtins
import copy
import gc
import hashlib
import inspect
import multiprocessing
import pickle
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, cast

import numba
from llvmlite import binding as llvm
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing import make_concrete_template
from numba.extending import intrinsic

if numba.config.DISABLE_JIT:
    raise ImportError("belote-env's engine runs only as compiled code. Unset NUMBA_DISABLE_JIT.")

F = TypeVar("F", bound=Callable[..., Any])

_PROJECT_IMPORT = re.compile(r"^from (belote_[\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _imported_files(source: Path) -> set[Path]:
    found: set[Path] = set()
    for module, names in _PROJECT_IMPORT.findall(source.read_text(encoding="utf-8")):
        package, *parts = module.split(".")
        if package in sys.modules:
            path = Path(sys.modules[package].__path__[0]).joinpath(*parts)
            submodules = [path / f"{name}.py" for name in re.findall(r"\w+", names)]
            found.update(filter(Path.is_file, [path.with_suffix(".py"), path / "__init__.py", *submodules]))
    return found


@cache
def source_fingerprint(source: Path) -> str:
    """Hash a file together with every project file that it imports, directly or not."""
    seen, waiting = {source}, [source]
    while waiting:
        found = _imported_files(waiting.pop()) - seen
        seen |= found
        waiting += found
    return hashlib.sha256(b"".join(sorted(path.read_bytes() for path in seen))).hexdigest()


class _NamedEntries(IndexDataCacheFile):  # type: ignore[misc]
    """Numba numbers its entries, so two processes that compile different signatures at once can swap them."""

    def save(self, key: Any, data: Any) -> None:
        name = self._data_name(int(hashlib.sha256(repr(key).encode()).hexdigest()[:12], 16))
        self._save_data(name, data)
        self._save_index({**self._load_index(), key: name})

    # A file that a crash or a full disk has damaged counts as missing, so the function is compiled again.

    def _load_index(self) -> Any:
        try:
            return dict(super()._load_index())
        except Exception:
            return {}

    def _save_data(self, name: str, data: Any) -> None:
        content = self._dump(data)
        with self._open_for_write(self._data_path(name)) as file:
            file.write(hashlib.sha256(content).digest() + content)

    def _load_data(self, name: str) -> Any:
        stored = Path(self._data_path(name)).read_bytes()
        return pickle.loads(stored[32:]) if hashlib.sha256(stored[32:]).digest() == stored[:32] else None


class _Part(NamedTuple):
    """A function as compiled callers take it, with no machine code."""

    signature: Any
    descriptor: Any
    modules: list[bytes]  # LLVM bitcode: its own first, and each callee's after all its callers'.


class _SourceKeyedCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache watches one file, so it would keep code compiled from an edited callee."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = source_fingerprint(Path(function.__code__.co_filename))
        self._cache_file = _NamedEntries(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # An index that is damaged but readable may point anywhere.
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs a recompilation, not the run.
            super().save_overload(signature, compiled)

    def part(self, kinds: tuple[Any, ...], compiled: Callable[[tuple[Any, ...]], _Part]) -> _Part:
        key = "part", self._index_key(kinds, _codegen())
        with suppress(Exception):
            if isinstance(part := self._cache_file.load(key), _Part):
                return part
        part = compiled(kinds)
        with suppress(OSError):
            self._impl.locator.ensure_cache_path()
            self._cache_file.save(key, part)
        return part


class _Wait:
    """Knows whether this process is compiling, and explains each long wait in a terminal or a notebook."""

    SAID_AFTER, OVER_AFTER = 1.0, 5.0  # Seconds of compiling, and seconds without it.

    def __init__(self) -> None:
        self.depth, self.is_cached = 0, True
        self._say_at = self._ended = -float("inf")

    @contextmanager
    def compiling(self) -> Iterator[None]:
        if not self.depth and time.monotonic() > self._ended + self.OVER_AFTER:
            self._say_at = time.monotonic() + self.SAID_AFTER
        if time.monotonic() >= self._say_at:
            self._say_at = float("inf")
            self._say()
        thresholds, self.depth = gc.get_threshold(), self.depth + 1
        gc.set_threshold(thresholds[0] and 100_000)  # Numba makes so many objects that collecting took a tenth.
        try:
            yield
        finally:
            gc.set_threshold(*thresholds)
            self.depth, self._ended = self.depth - 1, time.monotonic()

    def _say(self) -> None:
        with suppress(AttributeError, ValueError, OSError):  # Standard error may be closed, or any object that writes.
            is_watched = hasattr(builtins, "__IPYTHON__") or sys.stderr.isatty()
            if is_watched and multiprocessing.parent_process() is None:
                often = "is done once" if self.is_cached else "repeats until NUMBA_CACHE_DIR names a writable folder"
                print(
                    f"belote-env is compiling the code for this. That takes some seconds, and {often}.", file=sys.stderr
                )


_WAIT = _Wait()


def is_compiling() -> bool:
    """Whether any thread of this process is compiling. Loading from the cache does not count."""
    return _WAIT.depth > 0


def _codegen() -> Any:
    return cpu_target.target_context.codegen()


def processor_has(feature: Literal["f16c", "fma"]) -> bool:
    """Whether compiled code can read half-precision floats, or multiply and add with one rounding."""
    triple, _, features = _codegen().magic_tuple()
    return bool(f"+{feature}" in features or triple.startswith(("aarch64", "arm64")))


def _set_linkage(module: Any, old: str, new: str) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage.name == old:
            function.linkage = new


def _callees(libraries: list[Any]) -> list[bytes]:
    last_first: list[bytes] = []
    for library in dict.fromkeys(libraries):
        if isinstance(library, _PartLibrary):
            last_first += reversed(library.modules)
        else:  # One of Numba's own functions, such as `max`.
            last_first.append(library._get_module_for_linking().as_bitcode())
    return [*dict.fromkeys(last_first)][::-1]


class _PartLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Numba would optimise a function with all its callees, emit machine code, and do both again in every caller."""

    modules: list[bytes]

    def finalize(self) -> None:
        _set_linkage(self._final_module, "external", "linkonce_odr")
        self.modules, self._finalized = [self._final_module.as_bitcode(), *_callees(self._linking_libraries)], True

    def _get_module_for_linking(self) -> Any:
        """For a caller that Numba compiles in its own way."""
        return _linked(llvm.parse_bitcode(self.modules[0]), self.modules[1:])


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    def finalize(self) -> None:
        _set_linkage(_linked(self._final_module, _callees(self._linking_libraries)), "linkonce_odr", "internal")
        self._linking_libraries: list[Any] = []
        super().finalize()


def _linked(module: Any, callees: list[bytes]) -> Any:
    for callee in callees:
        module.link_in(llvm.parse_bitcode(callee))
    return module


@cache
def _typing_context() -> Any:
    """Numba's own works out the type of `a + b` afresh each time."""
    context = copy.copy(cpu_target.typing_context)
    afresh = context.resolve_function_type
    remembered = cache(lambda function, *kinds: afresh(function, kinds, {}))
    context.resolve_function_type = lambda function, kinds, named: (
        afresh(function, kinds, named) if named or isinstance(function, str) else remembered(function, *kinds)
    )
    return context


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    """Only those of Numba's passes that code needs if it makes no closure, list or array, and counts no references."""

    PASSES = (
        untyped_passes.TranslateByteCode,
        untyped_passes.FixupArgs,
        untyped_passes.IRProcessing,
        untyped_passes.RewriteSemanticConstants,
        untyped_passes.DeadBranchPrune,
        untyped_passes.GenericRewrites,
        untyped_passes.InlineInlinables,
        untyped_passes.ReconstructSSA,
        typed_passes.NopythonTypeInference,
        typed_passes.PreLowerStripPhis,
        typed_passes.NativeLowering,
        typed_passes.NoPythonBackend,
    )

    def _compile_core(self) -> Any:
        state = self.state
        state.typingctx = _typing_context()
        state.library = (_PartLibrary if state.flags.no_compile else _EntryLibrary)(_codegen(), state.func_id.func_name)
        state.library.enable_object_caching()
        with _WAIT.compiling(), ConfigStack().enter(state.flags.copy()):
            for kind in self.PASSES:
                step = kind()
                step.analysis = {kind: None}
                step.run_pass(state)
        return state.cr


class _Function(CPUDispatcher):  # type: ignore[misc]
    """A call from Python makes machine code, as usual. A call from compiled code makes only a `_Part`."""

    def __init__(self, function: Callable[..., Any], *, is_inline: bool) -> None:
        # Without the runtime there is no reference counting, and no allocation: callers pass buffers in.
        options = {"nopython": True, "nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
        super().__init__(function, targetoptions=options | {"forceinline": is_inline}, pipeline_class=_Compiler)
        self._signatures_of_parts: dict[tuple[Any, ...], Any] = {}
        try:
            self._cache: Any = _SourceKeyedCache(function)
        except (RuntimeError, OSError):  # No writable cache folder, or no source file.
            _WAIT.is_cached = False

    def __reduce__(self) -> str:
        return str(self.py_func.__qualname__)

    def get_call_template(self, kinds: tuple[Any, ...], named: dict[str, Any]) -> Any:
        parameters, kinds = self.fold_argument_types(tuple(map(_widened, kinds)), named)
        if (kinds := tuple(kinds)) not in self._signatures_of_parts:
            is_cached = isinstance(self._cache, _SourceKeyedCache)
            part = self._cache.part(kinds, self._compiled_part) if is_cached else self._compiled_part(kinds)
            library = _PartLibrary(_codegen(), self.__name__)
            library.modules, library._finalized = part.modules, True
            self.targetctx.insert_user_function(self, part.descriptor, [library])
            self._signatures_of_parts[kinds] = part.signature
        return make_concrete_template(self.__name__, self, [self._signatures_of_parts[kinds]]), parameters, kinds, {}

    def get_overload(self, _kinds: tuple[Any, ...]) -> Any:
        return self

    def _compiled_part(self, kinds: tuple[Any, ...]) -> _Part:
        flags = self.targetdescr.options.parse_as_flags(compiler.Flags(), self.targetoptions)
        flags.no_compile = flags.no_cpython_wrapper = True
        done = _Compiler(self.typingctx, self.targetctx, None, kinds, None, flags, {}).compile_extra(self.py_func)
        done.library.finalize()
        done.fndesc.typemap = done.fndesc.calltypes = None
        return _Part(done.signature, done.fndesc, done.library.modules)


def _widened(kind: Any) -> Any:
    """Numba would compile a function again for each constant, and for each width of integer, that it is given."""
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.signed else kind


def jit(function: F) -> F:
    """Compile a function that releases the GIL. It must not allocate or recurse."""
    return cast(F, _Function(function, is_inline=False))


def inline(function: F) -> F:
    """Like `jit`, for a small function that LLVM should always fold into its callers."""
    return cast(F, _Function(function, is_inline=True))


def template(function: F) -> F:
    """For a function that takes a compiled function, or gives an array. It is pasted into its callers."""
    return cast(F, numba.njit(inline="always")(function))


def by_record(functions: Mapping[Any, F]) -> F:
    """For compiled callers only: of functions by record type, the one for its first argument, chosen when compiling."""
    by_type = {numba.from_dtype(record): function for record, function in functions.items()}
    return _chosen_by_type(by_type.__getitem__, next(iter(functions.values())))


def by_class(functions: Mapping[type, Callable[..., Any]]) -> Callable[..., Any]:
    """The same, for a first argument that is a named tuple."""
    return _chosen_by_type(lambda kind: functions[kind.instance_class], next(iter(functions.values())))


def _chosen_by_type(function_for: Callable[[Any], F], example: F) -> F:
    def choose(typing: Any, *kinds: Any) -> Any:
        callee = typing.resolve_value_type(function_for(kinds[0]))
        signature = typing.resolve_function_type(callee, kinds, {})
        return signature.replace(pysig=None), lambda context, builder, _, values: context.get_function(
            callee, signature
        )(builder, values)

    own = inspect.signature(example).parameters.values()
    vars(choose)["__signature__"] = inspect.Signature([inspect.signature(choose).parameters["typing"], *own])
    return cast(F, intrinsic(choose))


def entry_point(kernel: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """A kernel's code for arguments of these types. It saves a microsecond a call, by checking none of them."""
    return cast(Callable[..., Any], cast(Any, kernel).compile(tuple(map(numba.typeof, arguments))))
