import itertools

import pytest

from tests.harness import User

_projects = itertools.count()


def _shared(folder, model):
    user = User(folder, model=model)
    yield user
    user.stop()


@pytest.fixture(scope="module")
def _keyword_daemon(tmp_path_factory):
    yield from _shared(tmp_path_factory.mktemp("keyword"), model=False)


@pytest.fixture(scope="module")
def _hybrid_daemon(tmp_path_factory, model_dir):
    yield from _shared(tmp_path_factory.mktemp("hybrid"), model=True)


@pytest.fixture
def keyword(_keyword_daemon):
    """A user without the model, in a project of this test's own."""
    _keyword_daemon.repository(f"project-{next(_projects)}")
    return _keyword_daemon


@pytest.fixture
def hybrid(_hybrid_daemon):
    """A user with the model, in a project of this test's own."""
    _hybrid_daemon.repository(f"project-{next(_projects)}")
    return _hybrid_daemon
