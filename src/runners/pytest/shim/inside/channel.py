"""The request, the way back to patchwarden, and where a frame stands in the project."""

import binascii
import functools
import json
import os
import sys
import time

# Wrapped, because a test that freezes time replaces the function wherever it finds it.
now = functools.partial(time.monotonic)


class Channel:
    def __init__(self):
        # A duplicate is not inherited, and leaves descriptor 3 to the tests.
        self.descriptor = os.dup(3)
        self._file = os.fdopen(self.descriptor, "wb")
        os.close(3)
        # Taken now, because tests mock these.
        self._encode, self._getpid = json.JSONEncoder().encode, os.getpid
        self.listen(0)

    def listen(self, source):
        self.unread, self._flushed_at = b"", now()
        self.request = json.loads(self.read_line(source))
        self._prefix, self._owner = self.request.pop("token", "").encode() + b" ", os.getpid()

    def read_line(self, source):
        chunks = [self.unread]
        while b"\n" not in chunks[-1]:
            chunks.append(os.read(source, 1 << 18) or b"\n")
        line, _, self.unread = b"".join(chunks).partition(b"\n")
        return line

    def send(self, type, can_wait=False, **fields):
        if self._getpid() != self._owner:
            return
        report = {key: value for key, value in dict(fields, type=type).items() if value is not None}
        self._file.write(self._prefix + self._encode(report).encode() + b"\n")
        # Each write wakes patchwarden, so a report that is no sign of a hang to come goes with the next.
        if not can_wait or now() - self._flushed_at > 0.02:
            self._file.flush()
            self._flushed_at = now()


class Project:
    def __init__(self, request):
        self.root = os.getcwd()
        self._known = {}
        self.adopt(request)

    def adopt(self, request):
        self.watched = {path: set(lines) for path, lines in request.get("watched", {}).items()}
        self.harness = set(request.get("harness", []))
        for path, content in request.pop("edits", {}).items():
            _replace(path, binascii.a2b_base64(content))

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


def _replace(path, content):
    folder, name = os.path.split(path)
    cache, mode = _join(folder, "__pycache__"), os.stat(path).st_mode
    for compiled in os.listdir(cache) if os.path.isdir(cache) else []:
        if compiled.partition(".")[0] == name.partition(".")[0]:
            os.unlink(_join(cache, compiled))
    os.unlink(path)
    with open(path, "wb") as file:
        file.write(content)
        os.fchmod(file.fileno(), mode)
    sys.dont_write_bytecode = True


def forget_shim():
    for name in [name for name in sys.modules if name.partition(".")[0] == __package__]:
        del sys.modules[name]


def frames_from(frame):
    while frame is not None:
        yield frame
        frame = frame.f_back
