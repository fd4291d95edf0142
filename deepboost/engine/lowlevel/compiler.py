"""How the engine's functions are compiled.

Kernels allocate nothing and hold no lock: Python hands them every array, so numba's reference counting
(which threads would fight over) is off, and any number of threads may be inside one at once.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

from numba import njit, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SOURCE_DIGEST = crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))))


class _Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is only ever linked into a kernel's, and is optimised and turned into machine code there.

    numba would do both for each function, and for all that it calls over again.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InnerCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.library = _Unoptimised(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        name: Any = {}.update  # callers look a function up by its entry point: any built-in of its own will do
        context.insert_user_function(name, result.fndesc, [result.library])
        return result._replace(entry_point=name)


def _compiled(function: Function, **options: Any) -> Function:
    dispatcher = njit(**_OPTIONS, **options)(function)
    # numba would compile a function afresh for each constant that a kernel passes to it.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, named: resolve(tuple(map(types.unliteral, arguments)), named)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile on the first call, and keep the result on disk."""
    # numba watches only a function's own file, and would miss a change in one that it calls.
    function.__qualname__ += f"_{_SOURCE_DIGEST:x}"
    try:
        return _compiled(function, cache=True)
    except RuntimeError:  # no folder can be written to, as in a read-only container
        return _compiled(function)


def inner(function: Function) -> Function:
    """Compile for other kernels only, which is much quicker. Python cannot call the result."""
    return _compiled(function, no_cpython_wrapper=True, pipeline_class=_InnerCompiler)


def inlined(function: Function) -> Function:
    """Paste into its one caller: each compiled function optimises all that it calls over again."""
    return _compiled(function, inline="always")


def formula(function: Function) -> Function:
    """Leave a function as it is for NumPy's arrays, and let kernels call it on numbers and vectors."""
    return cast(Function, register_jitable(**_OPTIONS)(function))
