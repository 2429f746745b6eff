"""Runs a plain test script as `python SCRIPT` would, and reports how it came to its end."""

if __name__ == "__main__":
    import os
    import sys

    # PYTHONPATH puts the project ahead of the standard library. That is for the script's imports, and not for ours.
    search_path, loaded = sys.path[:], set(sys.modules)
    own = [path for path in sys.path[1:] if path in (os.getcwd(), os.path.join(os.getcwd(), "src"))]
    sys.path[:] = [path for path in search_path if path not in own]
    from inside.script import run

    own.append(os.path.dirname(sys.argv[1]))
    sys.path[:] = [own[-1], *search_path[1:]]
    for name in set(sys.modules) - loaded:
        stems = [os.path.join(folder, name.partition(".")[0]) for folder in own]
        if any(os.path.isfile(stem + ending) for stem in stems for ending in (".py", "/__init__.py")):
            del sys.modules[name]
    run()
