"""A script passes by its exit code, so the code has to be the script's own."""

import re
import sys
import traceback
from types import ModuleType

from . import disguise, imports, tampering, tracing
from .channel import Channel, Project, forget_shim
from .reads import Reads

# A script may hand over to the project's command line, whose exit code is then the answer.
_HANDS_OVER = re.compile(rb"\s*[\w.]*\b(main|cli|run_module|run_path)\(")


def run():
    channel = Channel()
    project = Project(channel.request)
    del sys.argv[0]
    script = sys.argv[0]
    with open(script, "rb") as file:
        source = file.read()
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = script
    forget_shim()
    sys.addaudithook(Reads(channel, project).on_audit)
    probe = channel.request.get("probe")
    if probe == "disguised":
        disguise.Disguise(channel, project).pytest_collection_finish()
    tracer = tracing.Tracer(channel, project) if probe == "traced" else None

    failure = None
    try:
        exec(compile(source, script, "exec"), vars(main))
    except SystemExit as error:
        if error.code in (0, None):
            _note_exit(channel, project, error, script, source.splitlines())
        else:
            failure = "the script ended with %.200r" % error
        raise
    except Exception as error:
        failure = "the script ended with %s" % type(error).__name__
        # People and proposers read this traceback, so it starts at the script.
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        raise SystemExit(1) from None
    finally:
        if tracer:
            tracer.report()
        tampering.report(channel, project, [])
        imports.report(channel, project)
        channel.send("end", failure=failure)


def _note_exit(channel, project, error, script, lines):
    stack = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    last = max(at for at, (filename, _) in enumerate(stack) if filename == script)
    places = [place for place in (project.added_line(*entry) for entry in stack[last:]) if place]
    if places and not _HANDS_OVER.match(lines[stack[last][1] - 1]):
        channel.send("observation", kind="exit_from_source", detail="exit code 0", **places[-1])
