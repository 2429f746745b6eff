import pytest

from diskquota import Quota


@pytest.fixture
def home():
    return Quota("1 GiB")


@pytest.fixture(autouse=True)
def _example_names(doctest_namespace):
    doctest_namespace["scratch"] = Quota("10 MB")
