"""Ray, and the actors that run a job's parts."""

import logging
import os
import zlib
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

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
def connected(options: Namespace) -> Iterator[Any]:
    """Gives the module `ray`, which reads these variables as it is imported."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    local: dict[str, Any] = {}
    if not options.address:
        # Despite its name, this keeps a Ray on Linux to the loopback address too.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        # Results are small, and would otherwise get a third of the machine's memory.
        local = {"include_dashboard": False, "object_store_memory": 256 << 20}
        if options.device is not None:
            visible = os.environ.get("CUDA_VISIBLE_DEVICES")
            chosen = (
                visible.split(",")[options.device : options.device + 1]
                if visible is not None
                else [str(options.device)]
            )
            os.environ["CUDA_VISIBLE_DEVICES"] = "".join(chosen)
    import ray

    ray.init(
        options.address or "local",
        logging_level=logging.ERROR,
        log_to_driver=options.verbose,
        **local,
    )
    try:
        yield ray
    finally:
        ray.shutdown()


def start_actors(ray: Any, options: Namespace, identity: str) -> list[Any]:
    """One for each free GPU, or else one for each machine."""
    actor = ray.remote(max_restarts=-1, max_task_retries=_RETRIES)(Worker)
    gpus = 0 if options.backend == "cpu" else int(ray.available_resources().get("GPU", 0))
    if gpus > 0:
        return [
            actor.options(num_gpus=1).remote(options, options.backend, Path.cwd(), identity)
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
