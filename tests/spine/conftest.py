import itertools

import pytest

from tests.harness import User

_numbers = itertools.count()


@pytest.fixture(scope="module")
def _module_user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("user"))
    yield user
    user.stop()


@pytest.fixture
def dev(_module_user):
    """A user in a new repository, whose daemon the module's other tests share."""
    _module_user.repository(f"shop-{next(_numbers)}")
    return _module_user
