"""The protocol, spoken over the raw socket as another program would."""

import json
import os
import socket
from contextlib import asynccontextmanager

import pytest
import trio

from quire_protocol import limits, openrpc
from quire_protocol.address import socket_path
from quire_protocol.registry import METHODS
from quired.plugins import PLUGINS
from quired.server.listen import peer_uid

HELLO = {"jsonrpc": "2.0", "id": 1, "method": "v1.hello"}


class Line:
    def __init__(self, stream):
        self.stream = stream
        self.pending = b""

    async def send(self, request):
        data = request if isinstance(request, bytes) else json.dumps(request).encode()
        await self.stream.send_all(data + b"\n")

    async def receive(self):
        with trio.fail_after(60):
            while b"\n" not in self.pending:
                data = await self.stream.receive_some()
                assert data, "the daemon hung up"
                self.pending += data
        line, _, self.pending = self.pending.partition(b"\n")
        return json.loads(line)

    async def ask(self, request):
        await self.send(request)
        return await self.receive()


@asynccontextmanager
async def line_to(user):
    if user.pid is None:
        user.call("hello")
    async with await trio.open_unix_socket(socket_path(str(user.home))) as stream:
        yield Line(stream)


@pytest.mark.parametrize(
    ("sent", "number", "code"),
    [
        (b'{"jsonrpc": "2.0", "method"', -32700, "invalid_json"),
        (b'{"jsonrpc": "2.0", "id": NaN, "method": "v1.hello"}', -32700, "invalid_json"),
        (b"\xff\xfe\xfd", -32700, "invalid_json"),
        (b"[]", -32600, "invalid_request"),
        (b"7", -32600, "invalid_request"),
        (HELLO | {"jsonrpc": "1.0"}, -32600, "invalid_request"),
        (HELLO | {"method": 1}, -32600, "invalid_request"),
        (HELLO | {"id": {}}, -32600, "invalid_request"),
        (HELLO | {"params": "text"}, -32600, "invalid_request"),
        (HELLO | {"method": "v2.hello"}, -32601, "unknown_operation"),
        (HELLO | {"params": [1]}, -32602, "invalid_request"),
        (HELLO | {"params": {"colour": 1}}, -32602, "invalid_request"),
        (HELLO | {"method": "v1.search", "params": {"query": 5}}, -32602, "invalid_request"),
        (HELLO | {"method": "v1.daemon.stop"}, -32007, "permission_denied"),
        (b"[" * 100 + b"]" * 100, -32002, "input_too_large"),
        (b"[" * 100_000, -32002, "input_too_large"),
        ([HELLO] * (limits.BATCH_REQUESTS + 1), -32002, "input_too_large"),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_a_bad_request_gets_its_code_and_the_connection_goes_on(dev, sent, number, code):
    async with line_to(dev) as line:
        error = (await line.ask(sent))["error"]
        assert (error["code"], error["data"]["code"]) == (number, code)
        assert (await line.ask(HELLO))["result"]["pid"] == dev.pid


async def test_a_batch_answers_each_member_but_the_notifications(dev):
    notification = {"jsonrpc": "2.0", "method": "v1.hello"}
    batch = [HELLO | {"id": "a"}, notification, 1, HELLO | {"id": None, "method": "nothing"}]
    async with line_to(dev) as line:
        good, invalid, unknown = await line.ask(batch)
    assert good["id"] == "a" and "result" in good
    assert (invalid["id"], invalid["error"]["code"]) == (None, -32600)
    assert (unknown["id"], unknown["error"]["code"]) == (None, -32601)


async def test_a_notification_is_carried_out_and_never_answered(dev):
    params = {"title": "Said in passing", "caller": "human", "cwd": str(dev.cwd)}
    async with line_to(dev) as line:
        await line.send({"jsonrpc": "2.0", "method": "v1.records.add", "params": params})
        await line.send([{"jsonrpc": "2.0", "method": "nothing"}])
        assert (await line.ask(HELLO | {"id": 9}))["id"] == 9
    assert dev.titles("passing") == ["Said in passing"]


async def test_half_a_surrogate_pair_is_a_valid_query(dev):
    request = HELLO | {"method": "v1.search", "params": {"query": "cut \ud83d"}}
    async with line_to(dev) as line:
        assert (await line.ask(request))["result"]["hits"] == []


async def test_an_endless_request_is_refused_before_it_ends(dev):
    async with line_to(dev) as line:
        await line.stream.send_all(b"x" * (limits.REQUEST_BYTES + 1))
        assert (await line.receive())["error"]["data"]["code"] == "input_too_large"


async def test_silent_slow_deaf_and_vanished_clients_hold_up_nobody(dev):
    dev.add("Long", "word " * 100_000)
    listing = HELLO | {"method": "v1.records.list", "params": {"cwd": str(dev.cwd)}}
    async with line_to(dev), line_to(dev) as slow, line_to(dev) as deaf:
        await slow.stream.send_all(b'{"jsonrpc": "2.0", "id": 1,')
        await deaf.send([listing] * 8)
        async with line_to(dev) as vanished:
            await vanished.send(listing)
        assert dev.titles("long") == ["Long"]
        assert "result" in await slow.ask(b'"method": "v1.hello"}')


async def test_answers_that_overfill_the_socket_arrive_whole_and_in_order(dev):
    body = " ".join(map(str, range(80_000)))
    dev.add("Long", body)
    listing = HELLO | {"method": "v1.records.list", "params": {"cwd": str(dev.cwd)}}
    async with line_to(dev) as line:
        for number in range(3):
            await line.send(listing | {"id": number})
        answers = [await line.receive() for _ in range(3)]
    assert [each["id"] for each in answers] == [0, 1, 2]
    assert all(body in json.dumps(each["result"]) for each in answers)


def test_a_connection_beyond_the_limit_is_told_so(user):
    user.call("hello")
    held = [user.connect() for _ in range(limits.CONNECTIONS)]
    for connection in held:
        connection.call("v1.hello")
    with socket.socket(socket.AF_UNIX) as extra:
        extra.connect(socket_path(str(user.home)))
        assert "connections" in json.loads(extra.recv(4096))["error"]["message"]
    for connection in held:
        connection.close()


def test_the_peer_is_identified():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert peer_uid(ours) == os.getuid()


def test_every_method_has_one_handler_and_a_schema():
    assert PLUGINS.handlers.keys() == METHODS.keys()
    described = openrpc.document(list(METHODS.values()))["methods"]
    assert [method["name"] for method in described] == list(METHODS)


def test_the_schema_of_one_command(dev):
    document = dev.json("schema", "--command", "search")
    (method,) = document["methods"]
    assert [each["name"] for each in method["params"] if each["required"]] == ["query"]
    assert "Hit" in document["components"]["schemas"]
    assert "No method matches" in dev.run("schema", "--command", "dance", status=1).stderr


def test_a_wrong_choice_is_answered_with_the_right_ones(dev):
    error = dev.refusal("search", query="x", layers=["notes"])
    assert (
        error.message == "`layers[0]`: 'notes' is not one of records, graph, sessions, repository."
    )
