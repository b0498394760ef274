"""The decorators that compile and cache every Numba function in the project."""

import hashlib
import inspect
import multiprocessing
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

if numba.config.DISABLE_JIT:
    raise ImportError("belote-env's engine runs only as compiled code. Unset NUMBA_DISABLE_JIT.")

F = TypeVar("F", bound=Callable[..., Any])

_PROJECT_IMPORT = re.compile(r"^from (belote_[\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def _imported_files(source: Path) -> Iterator[Path]:
    for module, names in _PROJECT_IMPORT.findall(source.read_text(encoding="utf-8")):
        package, *parts = module.split(".")
        if package not in sys.modules:
            continue
        path = Path(sys.modules[package].__path__[0]).joinpath(*parts)
        submodules = [path / f"{name}.py" for name in re.findall(r"\w+", names)]
        yield from filter(Path.is_file, [path.with_suffix(".py"), path / "__init__.py", *submodules])


@cache
def source_fingerprint(source: Path) -> str:
    """Hash a file together with every project file that it imports, directly or not."""
    seen, waiting = {source}, [source]
    while waiting:
        found = set(_imported_files(waiting.pop())) - seen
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


class _SourceKeyedCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache watches one file, so it would keep code compiled from an edited callee."""

    def __init__(self, function: Callable[..., Any], form: str) -> None:
        super().__init__(function)
        stamp = source_fingerprint(Path(function.__code__.co_filename))
        self._cache_file = _NamedEntries(self._cache_path, self._impl.filename_base + form, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # An index that is damaged but readable may point anywhere.
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs a recompilation, not the run.
            super().save_overload(signature, compiled)


class _CompilingNotice(event.Listener):  # type: ignore[misc]
    """Explains the first wait to a person at a terminal. Logs and workers are left alone."""

    def __init__(self) -> None:
        self.is_cached: dict[Any, bool] = {}  # For each of our functions.
        self._said = False

    def on_start(self, compiling: Any) -> None:
        cached = self.is_cached.get(compiling.data["dispatcher"])
        if self._said or cached is None or multiprocessing.parent_process() is not None:
            return
        self._said = True
        with suppress(AttributeError, ValueError, OSError):  # Standard error may be closed, or any object that writes.
            if sys.stderr.isatty():
                often = "happens only once" if cached else "repeats until NUMBA_CACHE_DIR names a writable folder"
                print(f"belote-env is compiling its engine. This takes some seconds, and {often}.", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


_NOTICE = _CompilingNotice()
event.register("numba:compile", _NOTICE)


def _compile(function: F, form: str = "", **options: bool) -> F:
    # Without the runtime there is no reference counting, and no allocation: callers pass buffers in.
    dispatcher = numba.njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options)(function)
    _NOTICE.is_cached[dispatcher] = False
    with suppress(RuntimeError, OSError):  # No writable cache folder, or no source file.
        dispatcher._cache, _NOTICE.is_cached[dispatcher] = _SourceKeyedCache(function, form), True  # noqa: SLF001
    return cast(F, dispatcher)


def jit(function: F) -> F:
    """Compile a function that releases the GIL. It must not allocate or recurse."""
    return _compile(function)


class _Inline(CPUDispatcher):  # type: ignore[misc]
    """An entry from Python slows the compilation of a small function, so the few that need one get a twin."""

    @cached_property
    def twin(self) -> Any:
        return _compile(self.py_func)

    def __call__(self, *arguments: Any) -> Any:
        return self.twin(*arguments)


def inline(function: F) -> F:
    """Like `jit`, for a small function that LLVM should always fold into its callers."""
    dispatcher: Any = _compile(function, ".inline", forceinline=True, no_cpython_wrapper=True)
    dispatcher.__class__ = _Inline
    for_types = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: for_types(tuple(map(_widened, kinds)), named)
    return cast(F, dispatcher)


def _widened(kind: Any) -> Any:
    """Numba would compile a function again for each constant, and for each width of integer, that it is given."""
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.signed else kind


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
    dispatcher: Any = kernel.twin if isinstance(kernel, _Inline) else kernel
    return cast(Callable[..., Any], dispatcher.compile(tuple(map(numba.typeof, arguments))))
