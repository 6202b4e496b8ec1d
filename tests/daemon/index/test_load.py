"""What keeps one piece of work from holding up the others."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest

from benchmarks.inside import inside
from quired.index.column_cache import ColumnCache
from quired.index.embedding import Embedding
from quired.index.index import Index
from quired.index.model import Models, Unusable


def test_a_keyword_search_waits_neither_for_the_model_nor_for_another_search(user):
    user.add("Prices", "Prices are in cents.")
    user.call("store.sync")
    loading, loaded = threading.Event(), threading.Event()

    def load_slowly(_):
        loading.set()
        loaded.wait(60)
        raise Unusable("model_unavailable", "No model.")

    with (
        inside(user) as quire,
        patch.object(Models, "get", load_slowly),
        ThreadPoolExecutor() as pool,
    ):
        waiting = pool.submit(quire.call, "v1.search", query="cents")
        assert loading.wait(30)
        with quire.services.get(ColumnCache).current():  # as another search does
            quick = pool.submit(quire.call, "v1.search", query="cents", mode="lexical")
            assert quick.result(30)["hits"] and not waiting.done()
        loaded.set()


def test_a_search_leaves_a_backlog_to_the_worker_but_finds_the_latest_write(user):
    user.call("hello")
    with inside(user, read_only=False) as quire:
        entities = [{"name": f"okapi{n}", "entityType": "animal"} for n in range(300)]
        quire.call("v1.graph.new", entities=entities)
        latest, first = (quire.call("v1.search", query=f"okapi{n}") for n in (299, 0))
    assert [hit["id"] for hit in latest["hits"]] == ["okapi299"] and not first["hits"]
    assert any("still being indexed" in notice for notice in first["notices"])


def test_what_is_deleted_is_no_hit_while_the_index_is_behind(user):
    user.call("hello")
    with inside(user, read_only=False) as quire:
        lines = [f"line {n} {'filler ' * 60}" for n in range(400)]
        log = {"name": "log", "entityType": "concept", "observations": lines[:1]}
        quire.call("v1.graph.new", entities=[log])
        quire.call("v1.graph.obs", name="log", contents=lines)
        quire.services.get(Index).catch_up()
        assert quire.call("v1.search", query="filler")["hits"]
        quire.call("v1.graph.rm", names=["log"])
        found = quire.call("v1.search", query="filler")
    assert any("still being indexed" in notice for notice in found["notices"])
    assert found["hits"] == []


@pytest.mark.slow
def test_the_project_last_searched_from_is_embedded_first(user, model_dir):
    here = str(user.repository())
    user.claude_transcript("Ours, and older.")
    user.claude_transcript(*(f"Theirs, number {n}." for n in range(70)), cwd="/elsewhere")
    user.call("store.sync")
    user.env["QUIRE_MODEL_ENABLED"] = "true"
    with inside(user, read_only=False) as quire, patch("quired.index.embedding._BATCH", 2):
        embedding = quire.services.get(Embedding)
        search = {"query": "older", "mode": "semantic", "cwd": here, "all_projects": True}
        quire.call("v1.search", **search | {"all_projects": False, "layers": ["sessions"]})
        embedding._embed_some(quire.services.get(Models).load())
        assert (
            quire.call("v1.search", **search, layers=["sessions"])["hits"][0]["excerpt"]
            == "Ours, and older."
        )
        assert embedding.seconds_for(1_000_000) > embedding.seconds_for(1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives a thread its own priority")
def test_a_nice_daemon_stays_as_nice():
    script = "import os, quired.index.embedding as e; e._yield_the_processor(); print(os.nice(0))"
    done = subprocess.run(["nice", "-n", "15", sys.executable, "-c", script], capture_output=True)
    assert int(done.stdout) == min(os.nice(0) + 15, 19)
