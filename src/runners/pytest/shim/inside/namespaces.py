"""Gives a fork what bubblewrap gives a cold run: namespaces, a layer and temporary folders of its own."""

import ctypes
import fcntl
import os
import resource
import signal
import socket
import struct

_NS, _UTS, _IPC, _USER, _PID, _NET = 0x20000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000
_BIND_TREE, _NO_SUID, _NO_DEV, _NO_EXEC = 0x5000, 2, 4, 8
_SET_INTERFACE_FLAGS, _UP_AND_RUNNING = 0x8914, 0x41
_CAPABILITIES_V3 = 0x20080522
# Each fork's disk is mounted here first, and its own `shm` folder then covers it.
_STAGE = "/dev/shm"
_TEMPORARY = {"tmp": "/tmp", "var": "/var/tmp", "shm": _STAGE}

_libc = ctypes.CDLL(None, use_errno=True)
_unshare, _setns, _capset, _raw_mount = _libc.unshare, _libc.setns, _libc.capset, _libc.mount
_raw_mount.argtypes = [ctypes.c_char_p] * 3 + [ctypes.c_ulong, ctypes.c_char_p]


def _check(result, what):
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), what)


def _mount(source, target, kind="", flags=_NO_SUID | _NO_DEV, options=""):
    _check(_raw_mount(*map(os.fsencode, (source, target, kind)), flags, options.encode()), target)


def _enter_user_namespace(also=0):
    """With the same ids. The mounts made before are locked from here on."""
    uid, gid = os.getuid(), os.getgid()
    _check(_unshare(_USER | also), "unshare")
    for name, text in [("setgroups", "deny"), ("uid_map", "%d %d 1" % (uid, uid)), ("gid_map", "%d %d 1" % (gid, gid))]:
        file = os.open("/proc/self/" + name, os.O_WRONLY)
        os.write(file, text.encode())
        os.close(file)


def become_server():
    """Only the owner of a process namespace can come back to it after starting another. Any test could do the same."""
    _enter_user_namespace(_PID)
    if os.fork():
        os.wait()
        os._exit(1)


class Confinement:
    def __init__(self, root, bareRoot, inProject, diskBytes, tasks):
        self._bare_root, self._in_project = bareRoot, inProject
        self._root, self._tasks, self._cwd = root, tasks, os.getcwd()
        self._disk = "size=%d,nr_inodes=%d" % (diskBytes, diskBytes // 4096 + 1024)
        self._home = os.open("/proc/self/ns/pid", os.O_RDONLY)
        # The project and the toolchain may themselves lie in a temporary folder.
        self._kept = [entry for name, folder in _TEMPORARY.items() for entry in _contents(folder, name)]

    def fork(self):
        """The ids of a new namespace's init and of the fork inside it; the second is 0 in the fork."""
        _check(_unshare(_PID), "unshare")
        # An init that ignores this signal reaps orphans by doing nothing.
        handler = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        init = os.posix_spawn("/bin/sleep", ["sleep", "2147483647"], {})
        signal.signal(signal.SIGCHLD, handler)
        pid = os.fork()
        if pid:
            _check(_setns(self._home, _PID), "setns")
        return init, pid

    def close_in(self):
        os.close(self._home)
        os.setsid()
        _check(_unshare(_NS | _UTS | _IPC | _NET), "unshare")
        project = os.open(self._bare_root, os.O_PATH)
        mounts = [os.open(path, os.O_PATH) for path in self._in_project]
        sources = [os.open(path, os.O_PATH) if kind == "mount" else path for kind, path, _ in self._kept]
        _mount("tmpfs", _STAGE, "tmpfs", options=self._disk)
        os.chdir(_STAGE)
        for name in ["upper", "work", *_TEMPORARY]:
            os.mkdir(name)
            os.chmod(name, 0o1777 if name in _TEMPORARY else 0o755)
        for (kind, path, place), source in zip(self._kept, sources):
            _recreate(kind, path, place, source)
        for name, folder in _TEMPORARY.items():
            _mount(name, folder, flags=_BIND_TREE)
        _mount("overlay", self._root, "overlay", options="userxattr,lowerdir=/proc/self/fd/%d,upperdir=upper,workdir=work" % project)
        for path, mount in zip(self._in_project, mounts):
            _mount("/proc/self/fd/%d" % mount, path, flags=_BIND_TREE)
        for handle in [project, *mounts, *(source for source in sources if isinstance(source, int))]:
            os.close(handle)
        _mount("proc", "/proc", "proc", _NO_SUID | _NO_DEV | _NO_EXEC)
        _mount("devpts", "/dev/pts", "devpts", _NO_SUID | _NO_EXEC, "newinstance,ptmxmode=0666,mode=620")
        os.chdir(self._cwd)
        with socket.socket() as probe:
            fcntl.ioctl(probe, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_RUNNING))
        _enter_user_namespace()
        resource.setrlimit(resource.RLIMIT_NPROC, (self._tasks, self._tasks))
        _check(_capset(struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24)), "capset")


def _contents(folder, place):
    for entry in os.scandir(folder):
        inside = place + "/" + entry.name
        if entry.is_symlink():
            yield "link", entry.path, inside
        elif os.path.ismount(entry.path):
            yield "mount", entry.path, inside
        elif entry.is_dir():
            yield "folder", entry.path, inside
            yield from _contents(entry.path, inside)
        else:
            raise RuntimeError("start-up left the file %s, which every fork would need" % entry.path)


def _recreate(kind, path, place, source):
    if kind == "link":
        return os.symlink(os.readlink(path), place)
    if kind == "folder" or os.path.isdir(source):
        os.mkdir(place)
    else:
        os.mknod(place)
    if kind == "mount":
        _mount("/proc/self/fd/%d" % source, place, flags=_BIND_TREE)
