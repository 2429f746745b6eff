"""Each probe is a pytest plugin, made before any of the project's code runs. Its `report` is called at the end."""

from importlib import import_module

NAMES = dict(disguised="disguise.Disguise", traced="tracing.Tracer", covered="coverage.Coverage", sampled="sampling.Sampler")


def classes(probes):
    places = {probe: NAMES[probe].split(".") for probe in probes if probe in NAMES}
    return {probe: getattr(import_module("." + module, __package__), name) for probe, (module, name) in places.items()}
