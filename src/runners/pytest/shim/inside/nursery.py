"""The fork server. It takes pytest as far as the first line of the project's code; `sandbox/nursery.ts` has the orders."""

import binascii
import gc
import importlib
import json
import os
import select
import signal
import sys
import traceback

from .descriptors import Inherited, identity_of
from .namespaces import Confinement, become_server


class Nursery:
    def __init__(self, channel, project, on_birth):
        self._channel, self._project, self._on_birth = channel, project, on_birth
        self._limits = json.loads(channel.read_line(0))
        self._orders, self._answers = os.dup(0), os.dup(channel.descriptor)
        self._streams = [identity_of(descriptor) for descriptor in (self._orders, 1, self._answers)]
        # A `sitecustomize` or a `.pth` file may have imported the project before anything here could see it.
        loaded = [getattr(module, "__file__", None) for module in sys.modules.values()]
        self._state, self._opened = "starting", {project.path_of(file) for file in loaded if isinstance(file, str)}
        become_server()
        # The inits of living forks, and the exit codes of forks whose inits are still dying.
        self._init_of, self._exit_codes = {}, {}

    def on_audit(self, event, args):
        if self._state == "forked":
            return
        if event == "open" and isinstance(args[0], (str, os.PathLike)) and not args[2] & os.O_WRONLY:
            self._opened.add(self._project.path_of(os.fspath(args[0])))
        elif event == "exec" and self._project.path_of(getattr(args[0], "co_filename", "<")):
            self._opened.add(self._project.path_of(args[0].co_filename))
            self.serve()

    def serve(self):
        """Returns in each fork, and never in the server."""
        if self._state == "forked":
            return
        try:
            if self._state != "starting":
                raise RuntimeError("a library imports the project")
            self._state = "loading"
            self._prepare()
            self._take_orders()
        except BaseException:
            traceback.print_exc(file=open(self._log_descriptor(), "w", buffering=1))
            os._exit(1)
        self._state = "forked"
        self._on_birth()

    def _log_descriptor(self):
        return next(d for d in range(1, 256) if os.path.exists("/proc/self/fd/%d" % d) and identity_of(d) == self._streams[1])

    def _prepare(self):
        provisions = json.loads(self._channel.read_line(self._orders))
        for path, content in provisions["bytecode"].items():
            _keep(os.path.join(self._project.root, path), binascii.a2b_base64(content))
        for name in provisions["libraries"]:
            try:
                importlib.import_module(name)
            except Exception:
                # It needs what the project sets up first, and is imported then.
                pass
        if len(os.listdir("/proc/self/task")) > 1 or _read("/proc/thread-self/children"):
            raise RuntimeError("start-up left a thread or a process running")
        if " rw-s " in _read("/proc/self/maps"):
            raise RuntimeError("start-up left shared memory")
        self._inherited = Inherited(self._streams)
        self._confinement = Confinement(**self._limits)
        # The collector would otherwise write to every page, and each fork would have to copy them all.
        gc.freeze()
        self._say("ready", json.dumps(sorted(filter(None, self._opened))))

    def _take_orders(self):
        alarm, bell = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        handler = signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(bell)
        unread = self._channel.unread
        while True:
            *orders, unread = unread.split(b"\n")
            for order in orders:
                if order != b"fork":
                    self._kill(int(order.split()[1]))
                elif self._fork():
                    signal.set_wakeup_fd(-1)
                    signal.signal(signal.SIGCHLD, handler)
                    return self._leave_server([alarm, bell])
            self._reap()
            for ready in select.select([self._orders, alarm], [], [])[0]:
                heard = os.read(ready, 65536)
                if ready == self._orders:
                    unread += heard or os._exit(0)

    def _fork(self):
        self._init, pid = self._confinement.fork()
        self._init_of[pid] = self._init
        return pid == 0

    def _leave_server(self, own):
        pid = os.readlink("/proc/self")
        self._confinement.close_in()
        (request, inlet), (output_outlet, output), (reports_outlet, reports) = os.pipe(), os.pipe(), os.pipe()
        self._say("born", self._init, pid, inlet, output_outlet, reports_outlet)
        self._inherited.replace([os.dup(request), output, reports])
        self._channel.listen(request)
        for descriptor in [*own, request, inlet, output_outlet, reports_outlet, self._orders, self._answers]:
            os.close(descriptor)

    def _kill(self, init):
        """When a process namespace's init dies, the kernel kills all the rest."""
        if init in self._init_of.values():
            os.kill(init, signal.SIGKILL)

    def _reap(self):
        for pid, init in list(self._init_of.items()):
            code = _exit_code_of(pid)
            if code is not None:
                self._kill(init)
                self._exit_codes[self._init_of.pop(pid)] = code
        for init in list(self._exit_codes):
            if _exit_code_of(init) is not None:
                self._say("died", init, self._exit_codes.pop(init))

    def _say(self, *words):
        os.write(self._answers, (" ".join(map(str, words)) + "\n").encode())


def _exit_code_of(pid):
    try:
        ended, status = os.waitpid(pid, os.WNOHANG)
    except ChildProcessError:
        # It ended in the moment when the signal was ignored.
        return 0
    return None if not ended else os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)


def _keep(path, bytecode):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path + ".new", "wb") as file:
        file.write(bytecode)
    os.replace(path + ".new", path)


def _read(path):
    with open(path) as file:
        return file.read()
