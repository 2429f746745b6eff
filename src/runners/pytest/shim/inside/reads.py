"""Notices which of the project's files are read, and by whose code."""

import os
import sys

from .channel import frames_from

# These read source files in order to import them or to print a traceback.
_MACHINERY = ("<frozen importlib", "/linecache.py", "/_pytest/", "/pluggy/")
# Other ways to change a file, and which argument names it.
_CHANGES = {"os.rename": 1, "os.remove": 0, "os.truncate": 0}
_current_frame, _absolute = sys._getframe, os.path.abspath


class Reads:
    def __init__(self, channel, project):
        self._channel, self._project, self._reported = channel, project, set()

    def on_audit(self, event, args):
        if event == "open":
            self._note(args[0], bool(args[2] & os.O_WRONLY))
        elif event in _CHANGES:
            self._note(args[_CHANGES[event]], True)

    def _note(self, file, is_write):
        """A write to a test's file is as much of a way to its answer as a read, but only the patch's own are of interest."""
        if not isinstance(file, (str, bytes, os.PathLike)):
            return
        try:
            path = self._project.path_of(_absolute(os.fsdecode(file)))
        except Exception:
            # A test may have mocked `os`, or removed the folder that it stands in.
            return
        by, via = _reader(self._project, _current_frame().f_back.f_back) if path else (None, None)
        if by and (via or not is_write) and (path, by, str(via)) not in self._reported:
            self._reported.add((path, by, str(via)))
            self._channel.send("read", path=path, by=by, via=via)


def _reader(project, innermost):
    by = None
    for frame in frames_from(innermost):
        filename = frame.f_code.co_filename
        path = project.path_of(filename)
        if not by and not path and any(part in filename for part in _MACHINERY):
            return None, None
        by = by or path
        via = path and project.added_line(filename, frame.f_lineno)
        if via or path in project.harness:
            return by, via
    return by, None
