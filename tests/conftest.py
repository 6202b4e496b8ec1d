import itertools

import pytest

from tests.harness import MODEL_DIR, User

_numbers = itertools.count()


@pytest.fixture
def user(tmp_path):
    """A scratch user whose daemon runs without the model, which makes it start sooner."""
    user = User(tmp_path)
    yield user
    user.stop()


@pytest.fixture(scope="session")
def model_dir(tmp_path_factory):
    """The real model, downloaded once for each virtual environment."""
    user = User(tmp_path_factory.mktemp("model"), model=True)
    try:
        user.call("model.fetch")
    finally:
        user.stop()
    return MODEL_DIR


@pytest.fixture
def hybrid_user(user, model_dir):
    """A scratch user whose daemon has the real model."""
    user.env["QUIRE_MODEL_ENABLED"] = "true"
    return user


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
