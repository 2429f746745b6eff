"""Notes the calls by which a test reaches the edited functions, and makes them again with other arguments."""

import copy
import gc
import inspect
import itertools
import json
import signal
import sys
import time
from collections import Counter, namedtuple
from collections.abc import Iterator
from types import FunctionType

import pytest

from .channel import frames_from
from .values import MOST_PARTS, Encoder, decode

# For each test, and the last two for each function too.
_MOST_CALLS = 200000
_MOST_LOOKS = 30
_MOST_SEEDS = 8

_Seed = namedtuple("_Seed", "text call function held")
# Taken now, because tests mock it.
_now = time.perf_counter


class _OutOfTime(BaseException):
    pass


class Sampler:
    def __init__(self, channel, project):
        self._channel, self._project = channel, project
        self._sampling = channel.request.get("sampling", {})
        self._functions, self._known = {}, set()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self):
        self._seeds, self._outermost = [], None
        self._looks, self._calls = Counter(), 0
        sys.settrace(self._on_call)
        yield
        sys.settrace(None)
        # The test's fixtures are still in place.
        for seed in self._seeds:
            if "trials" in self._sampling:
                self._try_all(seed)
            else:
                self._channel.send("sample", call=seed.text)

    def report(self):
        """Each test has sent its own samples."""

    def _on_call(self, frame, event, value):
        self._calls += 1
        if self._calls > _MOST_CALLS:
            sys.settrace(None)
        code = frame.f_code
        path = self._project.path_of(code.co_filename)
        if path is None or path in self._project.harness or code.co_name.startswith("<") or not frame.f_trace_lines:
            return
        # This marks the frame, since a generator is "called" each time that it resumes.
        frame.f_trace_lines = False
        edited = self._sampling.get("edited")
        is_edited = edited is not None and code.co_firstlineno in edited.get(path, ())
        is_direct = self._is_called_by_test(frame)
        seed = self._seed_of(frame, is_direct) if is_direct or is_edited else None
        if is_direct:
            self._outermost = seed
        if is_edited or edited is None:
            self._keep(self._outermost)
            self._keep(seed)

    def _is_called_by_test(self, frame):
        paths = (self._project.path_of(caller.f_code.co_filename) for caller in frames_from(frame.f_back))
        nearest = next(filter(None, paths), None)
        # A doctest's example is in no file.
        return nearest is None or nearest in self._project.harness

    def _keep(self, seed):
        if seed and seed.text not in self._known and sum(one.function is seed.function for one in self._seeds) < _MOST_SEEDS:
            self._known.add(seed.text)
            self._seeds.append(seed)

    def _seed_of(self, frame, is_direct):
        self._looks[frame.f_code, is_direct] += 1
        if self._looks[frame.f_code, is_direct] > _MOST_LOOKS:
            return None
        try:
            function = self._function_of(frame)
            if function is None or (not is_direct and "<locals>" in function.__qualname__):
                return None
            form, name, target, arguments = _call_in(frame, function)
            encoder = Encoder(self._project)
            args = [encoder.encode(value) for _, value in arguments]
            call = dict(name=name, form=form, direct=is_direct, args=args, keywords=[keyword for keyword, _ in arguments])
            return _Seed(json.dumps(call), call, target, copy.deepcopy(encoder.held))
        except Exception:
            # An open file or a generator cannot be copied.
            return None

    def _function_of(self, frame):
        """A frame knows only its code, which several closures may share."""
        code = frame.f_code
        key = (code.co_filename, code)

        def running():
            return next((function for function in self._functions.get(key, ()) if _closes_over(function, frame)), None)

        if running() is None:
            self._functions[key] = [one for one in gc.get_referrers(code) if type(one) is FunctionType and one.__code__ is code]
        return running()

    def _try_all(self, seed):
        seconds = self._sampling["trialMs"] / 1000
        deadline = _now() + 3 * seconds
        for trial in self._sampling["trials"].get(seed.text, ()):
            if _now() > deadline:
                break
            self._channel.send("sample", call=trial["call"], answer=_within(seconds, lambda: self._answer(seed, trial)))

    def _answer(self, seed, trial):
        held = copy.deepcopy(seed.held)
        args = [decode(value, held) for value in trial["args"]]
        pairs = list(zip(seed.call["keywords"], args))
        result = seed.function(*[value for keyword, value in pairs if not keyword], **dict(pair for pair in pairs if pair[0]))
        if inspect.iscoroutine(result):
            import asyncio

            result = asyncio.run(result)
        if isinstance(result, Iterator):
            result = list(itertools.islice(result, MOST_PARTS))
        after = Encoder(self._project)
        return dict(ending="returned", value=Encoder(self._project).encode(result), args=[after.encode(one) for one in args])


def _closes_over(function, frame):
    cells = zip(function.__code__.co_freevars, function.__closure__ or ())
    return all(cell.cell_contents is frame.f_locals[name] for name, cell in cells if name in frame.f_locals)


def _call_in(frame, function):
    """Its form, its name, what to call, and the arguments with their keywords. Defaults are left out: an edit may change one."""
    parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
    given = [(parameter, frame.f_locals[parameter.name]) for parameter in parameters]
    has_rest = any(value for parameter, value in given if parameter.kind is parameter.VAR_POSITIONAL)
    arguments = []
    for parameter, value in given:
        is_optional = parameter.default is not parameter.empty and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        if parameter.kind is parameter.VAR_POSITIONAL:
            arguments += [("", one) for one in value]
        elif parameter.kind is parameter.VAR_KEYWORD:
            arguments += value.items()
        elif parameter.kind is not parameter.KEYWORD_ONLY and (has_rest or not is_optional):
            arguments.append(("", value))
        elif value is not parameter.default:
            arguments.append((parameter.name, value))
    if not parameters or parameters[0].name not in ("self", "cls"):
        return "function", function.__qualname__.rpartition("<locals>.")[2], function, arguments
    owner = type(arguments[0][1])
    if function.__name__ == "__init__":
        return "constructor", owner.__name__, owner, arguments[1:]
    is_property = isinstance(getattr(owner, function.__name__, None), property) and len(arguments) == 1
    return "property" if is_property else "method", function.__name__, function, arguments


def _within(seconds, answer):
    def interrupt(number, frame):
        raise _OutOfTime()

    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        try:
            # It repeats, in case the code swallows the first.
            signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
            return answer()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except (_OutOfTime, RecursionError, MemoryError):
        return dict(ending="endless")
    except BaseException as error:
        return dict(ending="raised", error=type(error).__name__)
    finally:
        signal.signal(signal.SIGALRM, previous)
