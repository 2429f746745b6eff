"""Runs one snippet inside the interpreter. The build runs this file once, and keeps the memory that results.

The rules here say what a snippet may do and still be verified. They confine nothing: the host does that.
"""

import builtins
import gc
import json
import os
import random
import sys
import traceback
import types

FILE, EPILOGUE = "snippet.py", "test.py"
REPORT, REQUEST = 3, 4

# Loaded ahead, since the library is source and slow to compile.
COMMON = """__future__ abc array bisect cmath collections collections.abc contextlib copy dataclasses datetime decimal
enum fractions functools heapq io itertools json math numbers operator random re statistics string sys textwrap time
typing""".split()
ALLOWED = {*COMMON, *"base64 calendar csv difflib graphlib hashlib keyword pprint queue struct unicodedata".split()}
OF_SYS = """argv byteorder exc_info exception exit float_info get_int_max_str_digits getrecursionlimit getsizeof intern
maxsize maxunicode platform set_int_max_str_digits setrecursionlimit stderr stdin stdout version version_info""".split()
INTERNALS = set(
    """__builtins__ __closure__ __code__ __globals__ __loader__ __self__ __spec__ __subclasses__ _getframe ag_frame
    cr_frame f_back f_builtins f_globals f_locals gi_frame tb_frame""".split()
)

lines_run = set()


def finish(**report):
    """The host ends the run at this write."""
    os.write(REPORT, json.dumps({**report, "lines": sorted(lines_run)}).encode())


def refuse(kind, name):
    frames = [line for frame, line in traceback.walk_stack(sys._getframe()) if frame.f_code.co_filename == FILE]
    finish(refusal={"kind": kind, "name": name[:200]}, frames=frames[:20])


class Facade(types.ModuleType):
    """A module's public names, which cannot be replaced."""

    def __getattr__(self, name):
        module = sys.modules[self.__name__]
        if not name.startswith("__") and hasattr(module, name):
            refuse("internals", f"{self.__name__}.{name}")
        return getattr(types.ModuleType(self.__name__), name)

    def __setattr__(self, name, _value=None):
        refuse("tampering", f"{self.__name__}.{name}")

    __delattr__ = __setattr__


facades = {}


def facade_of(name):
    if name not in facades:
        module = sys.modules[name]
        facades[name] = facade = Facade(name)
        for key in OF_SYS if module is sys else [key for key in dir(module) if not key.startswith("_")]:
            value = getattr(module, key)
            if not isinstance(value, types.ModuleType):
                vars(facade)[key] = value
        if hasattr(module, "__all__"):
            vars(facade)["__all__"] = [key for key in module.__all__ if key in vars(facade)]
        if name == "collections":
            vars(facade)["abc"] = facade_of("collections.abc")
    return facades[name]


def guarded_import(name, _globals=None, _locals=None, fromlist=(), level=0):
    # C code, such as `strptime`, loads its helpers through the caller's `__import__`, and has no use for the answer.
    if fromlist == [] and _globals is not None and name not in ALLOWED and name in sys.stdlib_module_names:
        __import__(name)
        return None
    if level or name not in ALLOWED:
        refuse("import", "." * level + name)
    __import__(name)
    return facade_of(name if fromlist else name.partition(".")[0])


def guarded_getattr(value, name, *default):
    if isinstance(name, str) and name in INTERNALS:
        refuse("internals", name)
    return getattr(value, name, *default)


def screen(code):
    texts = [value for value in code.co_consts if isinstance(value, str)]
    for name in INTERNALS.intersection([*code.co_names, *(part for text in texts for part in text.split("."))]):
        refuse("internals", name)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            screen(inner)


def audit(event, arguments):
    """Sees what the snippet does by a name that it has put together."""
    if event in ("open", "exec", "sys.settrace") or event.startswith(("os.", "ctypes.", "socket.")):
        caller = sys._getframe().f_back
        if caller is None or caller.f_builtins is not own_builtins:
            return
        if event == "exec":
            screen(arguments[0])
        elif event != "open" or arguments[0] != 0:
            refuse(*(("file", str(arguments[0])) if event == "open" else ("internals", event)))


def follow(frame, event, _argument):
    if frame.f_code.co_filename != FILE:
        return None
    if event == "line":
        lines_run.add(frame.f_lineno)
    return follow


def failure_of(error):
    frames = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE]
    if isinstance(error, SyntaxError) and error.filename == FILE and error.lineno:
        frames.append(error.lineno)
    told = traceback.TracebackException.from_exception(error, limit=0, lookup_lines=False)
    message = error.msg if isinstance(error, SyntaxError) else told._str
    return {"error": {"type": type(error).__name__[:200], "message": str(message)[:1000]}, "frames": frames[::-1][:20]}


def execute(code, may_exit):
    """A clean exit ends this code alone, or a program could pass a test's asserts by never coming to them."""
    try:
        exec(code, vars(program))
    except SystemExit as leaving:
        if leaving.code not in (None, 0) or not may_exit:
            raise


def run():
    request = json.loads(b"".join(iter(lambda: os.read(REQUEST, 65536), b"")))
    sys.modules.update(__main__=program, __driver__=sys.modules["__main__"])
    outcome = {}
    try:
        for name, source in ((FILE, request["code"]), (EPILOGUE, request.get("epilogue", ""))):
            code = compile(source, name, "exec", dont_inherit=True)
            screen(code)
            if request.get("traced"):
                sys.settrace(follow)
            execute(code, may_exit=name == FILE or "assert" not in source)
    except BaseException as error:
        sys.settrace(None)
        sys.setrecursionlimit(1000)
        outcome = failure_of(error)
    finish(**outcome)


for name in [*COMMON, "_strptime", "ast", "warnings", "encodings.ascii", "encodings.latin_1"]:
    __import__(name)
sys.argv = [FILE]
for name in COMMON:
    facade_of(name)
own_builtins = {**vars(builtins), "__import__": guarded_import, "getattr": guarded_getattr}
program = types.ModuleType("__main__")
vars(program).update(__builtins__=own_builtins, __file__=FILE)
random.seed(0)
sys.addaudithook(audit)
gc.collect()
gc.freeze()
