import itertools

import pytest

from tests.harness import User
from tests.receipts.shop import CART, Shop

_numbers = itertools.count()


@pytest.fixture(scope="session")
def shop_user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("receipts"))
    yield user
    user.stop()


@pytest.fixture
def shop(shop_user):
    """A new repository with a committed `src/cart.py`, served by a daemon that tests share."""
    shop = Shop(shop_user, f"shop{next(_numbers)}")
    shop.write("src/cart.py", CART)
    shop.commit()
    return shop
