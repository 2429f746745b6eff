"""An open file that forks shared would be a line from one candidate to the next, so each gets its own."""

import os
import stat


def identity_of(descriptor):
    found = os.fstat(descriptor)
    return found.st_dev, found.st_ino


class Inherited:
    def __init__(self, streams):
        """`streams`: the identities of the server's input, output and reports."""
        self._streams, self._groups = streams, {}
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            try:
                found = os.fstat(descriptor)
            except OSError:
                continue
            identity = identity_of(descriptor)
            # pytest captures output in nameless files.
            is_capture = stat.S_ISREG(found.st_mode) and found.st_nlink == 0
            if identity in streams or is_capture:
                self._groups.setdefault(identity, []).append(descriptor)
            elif not stat.S_ISCHR(found.st_mode):
                raise RuntimeError("start-up left %s open" % os.readlink("/proc/self/fd/%d" % descriptor))

    def replace(self, streams):
        own = dict(zip(self._streams, streams))
        for identity, descriptors in self._groups.items():
            replacement = own[identity] if identity in own else os.open("/tmp", os.O_TMPFILE | os.O_RDWR, 0o600)
            for descriptor in descriptors:
                os.dup2(replacement, descriptor, os.get_inheritable(descriptor))
            os.close(replacement)
