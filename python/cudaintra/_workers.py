"""Ray, and the actors that run a job's parts."""

import logging
import os
import zlib
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from . import _core
from ._errors import Error

Shares = Sequence[tuple[int, int, int]]
# A part that kills every worker must end the run. But Ray also spends retries on a lost machine,
# until it has noticed the loss.
_RETRIES = 30


class Result(NamedTuple):
    number: int
    fingerprint: str
    processor: str
    compressed: bytes


def job_of(options: Namespace, backend: str) -> _core.Job:
    return (_core.VerifyJob if options.command == "verify" else _core.TranscodeJob)(
        options, backend
    )


class Worker:
    """An actor. It keeps its decoder and its list of files from part to part."""

    def __init__(self, options: Namespace, backend: str, folder: Path, identity: str) -> None:
        self._options, self._backend, self._folder, self._identity = (
            options,
            backend,
            folder,
            identity,
        )
        self._job: _core.Job | None = None

    def run(self, number: int, shares: Shares) -> Result:
        if self._job is None:
            os.chdir(self._folder)
            job = job_of(self._options, self._backend)
            if job.identity() != self._identity:
                raise Error(f"{os.uname().nodename} does not see the same files", "unreadable")
            self._job = job
        fingerprint = self._job.fingerprint(shares)
        records, processor = self._job.run(shares)
        return Result(number, fingerprint, processor, zlib.compress(records, 1))


@contextmanager
def kept_to_this_machine(*, has_logs: bool = False) -> Iterator[None]:
    """For starting a Ray. It must come before `ray` is imported, which reads the variables."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Despite its name, this keeps a Ray on Linux to the loopback address too.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    # Even with the dashboard and the statistics off, Ray's API server asks the cloud providers'
    # metadata addresses where it runs, and no option stops that. The other two only cost time.
    helpers = ["start_api_server", "start_monitor"] + ([] if has_logs else ["start_log_monitor"])
    with mock.patch.multiple("ray._private.node.Node", **dict.fromkeys(helpers, mock.DEFAULT)):
        yield


def _start_local(options: Namespace, settings: dict[str, Any]) -> None:
    if options.device is not None:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        numbers = visible.split(",") if visible is not None else map(str, range(options.device + 1))
        os.environ["CUDA_VISIBLE_DEVICES"] = "".join(list(numbers)[options.device :][:1])
    with kept_to_this_machine(has_logs=options.verbose):
        import ray

        # Ray would start an idle process for each core, and take a third of the memory.
        ray.init(
            "local", include_dashboard=False, num_cpus=1, object_store_memory=256 << 20, **settings
        )


@contextmanager
def connected(options: Namespace) -> Iterator[Any]:
    """Gives the module `ray`."""
    settings = {"logging_level": logging.ERROR, "log_to_driver": options.verbose}
    if not options.address:
        _start_local(options, settings)
    import ray

    try:
        if options.address:
            ray.init(options.address, **settings)
        yield ray
    finally:
        ray.shutdown()


def start_actors(ray: Any, options: Namespace, identity: str) -> list[Any]:
    """One for each free GPU, or else one for each machine."""
    actor = ray.remote(max_restarts=-1, max_task_retries=_RETRIES)(Worker)
    gpus = 0 if options.backend == "cpu" else int(ray.available_resources().get("GPU", 0))
    if gpus > 0:
        return [
            actor.options(num_gpus=1, num_cpus=0).remote(
                options, options.backend, Path.cwd(), identity
            )
            for _ in range(gpus)
        ]
    if options.backend == "cuda":
        raise Error("cannot use the GPU: Ray has none that is free", "device")
    affinity = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy
    nodes = [
        node["NodeID"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")
    ]
    if not nodes:
        raise Error("Ray has no machine with a CPU to give", "device")
    return [
        actor.options(scheduling_strategy=affinity(node, soft=True)).remote(
            options, "cpu", Path.cwd(), identity
        )
        for node in nodes
    ]


def results_of(ray: Any, actors: list[Any], parts: dict[int, Shares]) -> Iterator[Result]:
    """As they finish."""
    # Listed twice, an actor has its next part waiting.
    pool = ray.util.ActorPool(actors * 2)
    try:
        yield from pool.map_unordered(
            lambda actor, part: actor.run.remote(*part), list(parts.items())
        )
    except ray.exceptions.RayError as error:
        raise Error(
            f"a worker has failed: {getattr(error, 'cause', None) or error}", "device"
        ) from None
