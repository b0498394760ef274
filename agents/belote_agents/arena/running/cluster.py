"""Playing chunks on a Ray cluster."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import Any
from unittest import mock

from threadpoolctl import threadpool_limits

import belote_env
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.running.chunks import Chunk, play
from belote_agents.arena.running.workers import CHUNKS_PER_WORKER, Pending, Workers
from belote_env.extras import import_extra

_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
_QUIET = {"log_to_driver": False, "logging_level": "error"}
_MAX_RETRIES = 10


def _import_ray() -> ModuleType:
    return import_extra("ray", "ray", "Running a contest on Ray")


@contextmanager
def local_instance() -> Iterator[str]:
    """Run a private Ray instance on the loopback interface, and give its address."""
    with mock.patch.dict(os.environ, _LOOPBACK_ONLY):
        ray = _import_ray()
        if ray.is_initialized():
            raise ValueError('Ray is already running in this process. To use it, pass ray="auto".')
        # Ray has no settings for these. It reads the first on import. And with the dashboard and usage reporting
        # both off, it would still start the dashboard's process, which queries the cloud metadata addresses.
        with (
            mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
            mock.patch("ray._private.services.start_api_server", return_value=(None, None)),
        ):
            context = ray.init(address="local", include_dashboard=False, **_QUIET)
        try:
            yield context.address_info["gcs_address"]
        finally:
            ray.shutdown()


@contextmanager
def _joined(address: str) -> Iterator[None]:
    ray = _import_ray()
    if ray.is_initialized():
        yield
        return
    try:
        ray.init(address=address, **_QUIET)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise OSError(f"Cannot join the Ray cluster at {address!r}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


def _play(pairing: Pairing, start: int, keep_records: bool, version: str) -> Chunk:
    if belote_env.__version__ != version:
        raise ValueError(f"A Ray worker has belote-env {belote_env.__version__}. Install {version} on every node.")
    with threadpool_limits(1):
        return play(pairing, start, keep_records)


@contextmanager
def on_ray(address: str) -> Iterator[Workers]:
    """Ray plays a chunk again if its worker dies, and the second try gives the same result."""
    stored: dict[int, tuple[Pairing, Any]] = {}  # The pairing is kept, so that no other takes its id.
    out: set[Any] = set()

    def collect(chunk: Any) -> Chunk:
        try:
            played: Chunk = ray.get(chunk)
        except ray.exceptions.RayError as error:
            raise OSError(f"A chunk failed on Ray: {getattr(error, 'cause', error)}") from error
        out.remove(chunk)
        return played

    def submit(pairing: Pairing, start: int, keep_records: bool) -> Pending:
        if id(pairing) not in stored:
            stored[id(pairing)] = pairing, ray.put(pairing)  # With its policies' weights, once for each node.
        out.add(chunk := task.remote(stored[id(pairing)][1], start, keep_records, belote_env.__version__))
        return partial(collect, chunk)

    with local_instance() if address == "local" else _joined(address):
        ray = _import_ray()
        task = ray.remote(num_cpus=1, max_retries=_MAX_RETRIES)(_play)
        try:
            yield Workers(submit, lambda: max(1, int(ray.cluster_resources().get("CPU", 1))) * CHUNKS_PER_WORKER)
        finally:
            for chunk in out:
                ray.cancel(chunk)
