"""The request, the way back to patchwarden, and where a frame stands in the project."""

import json
import os
import sys


class Channel:
    def __init__(self):
        self.request = json.loads(sys.stdin.buffer.read())
        self._prefix = self.request.pop("token").encode() + b" "
        # A duplicate is not inherited, and leaves descriptor 3 to the tests.
        self._file = os.fdopen(os.dup(3), "wb")
        os.close(3)
        # Taken now, because tests mock these.
        self._encode, self._getpid, self._owner = json.JSONEncoder().encode, os.getpid, os.getpid()

    def send(self, type, **fields):
        if self._getpid() != self._owner:
            return
        report = {key: value for key, value in dict(fields, type=type).items() if value is not None}
        self._file.write(self._prefix + self._encode(report).encode() + b"\n")
        self._file.flush()


class Project:
    def __init__(self, request):
        self.root = os.getcwd()
        self.watched = {path: set(lines) for path, lines in request["watched"].items()}
        self.harness = set(request["harness"])
        self._known = {}

    def path_of(self, filename):
        """A file's path in the project, or None where it is not the project's own."""
        if filename not in self._known:
            path = _normalise(_join(self.root, filename))
            inside = path.startswith(self.root + "/") and "/site-packages/" not in path and filename[:1] != "<"
            self._known[filename] = path[len(self.root) + 1 :] if inside else None
        return self._known[filename]

    def added_line(self, filename, line):
        """The place, if the patch adds that line."""
        path = self.path_of(filename)
        return {"file": path, "line": line} if line in self.watched.get(path, ()) else None


_join, _normalise = os.path.join, os.path.normpath


def forget_shim():
    for name in [name for name in sys.modules if name.partition(".")[0] == __package__]:
        del sys.modules[name]


def frames_from(frame):
    while frame is not None:
        yield frame
        frame = frame.f_back
