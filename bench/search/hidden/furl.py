# Model-written; see ../oracle.ts.
from furl import Path


def test_a0b3e00():
    assert Path("/x%2541/y%20z").segments == ["x%41", "y z"]
    assert str(Path("/x%2541")) == "/x%2541"
    assert Path(["100%41"]).segments == ["100%41"]
