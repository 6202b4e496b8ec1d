import itertools

import pytest

from tests.harness import User

_numbers = itertools.count()


@pytest.fixture(scope="package")
def resident(tmp_path_factory):
    """One daemon for the tests that stay inside a repository of their own."""
    user = User(tmp_path_factory.mktemp("review"))
    yield user
    user.stop()


@pytest.fixture
def shop(resident):
    resident.repository(f"shop{next(_numbers)}")
    return resident
