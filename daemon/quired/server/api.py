"""Methods about the daemon itself."""

import os

from quire_protocol import VERSION
from quire_protocol.address import socket_path
from quire_protocol.methods import daemon
from quire_protocol.methods.daemon import DaemonStatus, Hello, HelloParams, Stopping
from quired.home import Home
from quired.server.lifetime import Lifetime
from quired.sessions.importer import Importer
from quired.wiring import handles


@handles(daemon.HELLO)
def hello(params: HelloParams, home: Home, importer: Importer) -> Hello:
    if home.read_only:
        return Hello(VERSION, os.getpid(), [])
    importer.learn_roots(params.environment)
    return Hello(VERSION, os.getpid(), importer.first_notice() if params.caller == "human" else [])


@handles(daemon.STATUS)
def status(home: Home, lifetime: Lifetime) -> DaemonStatus:
    return DaemonStatus(
        running=True,
        version=VERSION,
        pid=os.getpid(),
        socket=socket_path(str(home.path)),
        home=str(home.path),
        started_at=lifetime.started_at,
        workers=list(lifetime.workers.values()),
    )


@handles(daemon.STOP)
def stop(lifetime: Lifetime) -> Stopping:
    lifetime.stopping.set()
    return Stopping(os.getpid())
