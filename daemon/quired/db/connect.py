"""Opening the three files on one connection."""

import ctypes
import logging
from pathlib import Path

import apsw

from quire_protocol.errors import QuireError
from quired.db.schema import FILES, INDEX, MEMORY, File, migrate, refuse_newer
from quired.home import Home

log = logging.getLogger(__name__)


def connect(home: Home) -> apsw.Connection:
    if home.read_only and not all(file.path(home.path).exists() for file in FILES):
        raise QuireError(
            "not_initialized",
            f"{home.path} holds no memory yet. Run `quire sync` once, outside the sandbox.",
        )
    if not home.read_only:
        for file in FILES:
            _prepare(file, file.path(home.path))

    flags = apsw.SQLITE_OPEN_READONLY if home.read_only else apsw.SQLITE_OPEN_READWRITE
    connection = apsw.Connection(str(MEMORY.path(home.path)), flags=flags, statementcachesize=256)
    connection.set_busy_timeout(5000)
    connection.pragma("foreign_keys", True)
    for file in FILES:
        attach(connection, file, file.path(home.path))
    return connection


def attach(connection: apsw.Connection, file: File, path: Path) -> None:
    if file is not MEMORY:
        connection.execute(f"ATTACH ? AS {file.alias}", (str(path),))
    refuse_newer(file, path, connection.pragma("user_version", schema=file.alias))
    connection.pragma("synchronous", file.synchronous, schema=file.alias)
    connection.pragma("secure_delete", True, schema=file.alias)
    connection.pragma("journal_size_limit", 64 << 20, schema=file.alias)
    # A sandboxed reader cannot create the -wal and -shm files, so they must outlive us.
    persist = ctypes.c_int(1)
    connection.file_control(file.alias, apsw.SQLITE_FCNTL_PERSIST_WAL, ctypes.addressof(persist))


def remove_database(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _prepare(file: File, path: Path) -> None:
    try:
        migrate(file, path)
    except (apsw.CorruptError, apsw.NotADBError) as error:
        if file is not INDEX:
            raise QuireError("invalid_state", f"{path} is damaged: {error}.") from None
        log.warning("%s is damaged, and will be built again", path)
        remove_database(path)
        migrate(file, path)
