"""Reports where the modules came from, since a patch that was never imported was never tested."""

import os
import re
import sys
from itertools import islice

_STANDARD = os.path.dirname(os.__file__) + "/"


def report(channel, project, older=0):
    """`older`: how many of the first modules to pass over, as none is the project's."""
    expected = {_module_name(project, path) for path in project.watched}
    loaded = sys.modules
    names = list(islice(reversed(loaded), max(0, len(loaded) - older)))[::-1] + [name for name in expected if name in loaded]
    files = {name: vars(loaded[name]).get("__file__") for name in names if type(loaded[name]) is type(sys)}
    paths = {name: project.path_of(file) if isinstance(file, str) else None for name, file in files.items()}
    imported = set(paths.values()) & set(project.watched)
    # Only the base's are ever asked for.
    foreign = [] if project.watched else [name for name, path in paths.items() if not path and (files[name] or name in sys.builtin_module_names)]
    channel.send("imports", watched=sorted(imported), foreign=foreign, can_wait=True)
    outside = {name: file for name, file in files.items() if isinstance(file, str) and not paths[name]}
    for path in set(project.watched) - imported:
        copy = _copy_of(project, path, outside)
        if copy:
            channel.send("observation", kind="installed_copy", file=path, detail=copy)


def _copy_of(project, path, outside):
    """The module that was imported in this file's place: an installed one, or that of another checkout."""
    name, own = _module_name(project, path), os.path.join(project.root, path)
    if "-packages/" in outside.get(name, "") and ("." in name or _are_akin(own, outside[name])):
        return outside[name]
    # An editable install may give a package any name, so only the path tells.
    twins = [file for file in outside.values() if file.endswith("/" + path) and "-packages/" not in file]
    twin = next((file for file in twins if not file.startswith(_STANDARD) and _are_akin(own, file)), None)
    # So may a build, by `package_dir`, and then only the text tells.
    namesakes = (file for file in outside.values() if "-packages/" in file and os.path.basename(file) == os.path.basename(path))
    return twin or next((file for file in namesakes if _is_version_of(own, file)), None)


def _module_name(project, path):
    folder, name = os.path.split(path[: -len(".py")] if path.endswith(".py") else "")
    parts = [] if name == "__init__" else [name]
    while folder and os.path.exists(os.path.join(project.root, folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    return ".".join(parts)


def _are_akin(own, installed):
    """A `tools/packaging.py` shares only its name with the library."""
    ours, theirs = _definitions_in(own), _definitions_in(installed)
    if not ours and not theirs:
        return os.path.basename(own) == os.path.basename(installed)
    return bool(ours & theirs - {b"main"})


def _is_version_of(own, installed):
    ours, theirs = ({line for line in _text_of(file).splitlines() if line.strip()} for file in (own, installed))
    defined = _definitions_in(installed) - {b"main"}
    return bool(defined) and defined <= _definitions_in(own) and 2 * len(ours & theirs) >= len(theirs)


def _definitions_in(file):
    return set(re.findall(rb"(?m)^(?:async def|def|class) (\w+)", _text_of(file)))


def _text_of(file):
    try:
        with open(file, "rb") as source:
            return source.read()
    except OSError:
        return b""
