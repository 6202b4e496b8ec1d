import socket
from contextlib import closing

import pytest

from quire.channels import SocketChannel, Unsent


def test_nothing_is_sent_after_a_farewell_that_came_with_an_answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    with (
        socket.create_server("socket", family=socket.AF_UNIX) as listener,
        closing(SocketChannel("socket", 5)) as channel,
        listener.accept()[0] as daemon,
    ):
        daemon.sendall(b"answer\nfarewell\n")
        assert channel.exchange(b"first\n", 5) == b"answer"
        with pytest.raises(Unsent):
            channel.exchange(b"second\n", 5)
        assert daemon.recv(100) == b"first\n"
