"""Each probe is a pytest plugin, made before any of the project's code runs. Its `report` is called at the end."""

from importlib import import_module

_CLASSES = dict(disguised="disguise.Disguise", traced="tracing.Tracer", covered="coverage.Coverage", sampled="sampling.Sampler")


def class_for(probe):
    module, _, name = _CLASSES.get(probe, "").partition(".")
    return getattr(import_module("." + module, __package__), name) if name else None
