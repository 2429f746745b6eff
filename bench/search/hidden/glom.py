# Model-written; see ../oracle.ts.
import copy

import pytest
from glom import Inspect, PathAccessError, core, glom


def test_23e71af():
    with pytest.raises(PathAccessError) as caught:
        glom({"p": {}}, "p.q")
    assert caught.value.part_idx == 1
    assert core.copy.copy is copy.copy


def test_c0284ba():
    spec = {"n": ("rows", ["v"], sum)}
    assert glom({"rows": [{"v": 2}, {"v": 5}]}, Inspect(spec, recursive=True, echo=False)) == {"n": 7}
    assert glom({"p": 1}, Inspect("p", echo=False)) == 1
