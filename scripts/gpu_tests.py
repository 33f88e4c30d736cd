"""Runs the tests that need a GPU, side by side: the set to run after each change.

It needs only the test programs and the plugin, so it also runs on a machine with no build tools.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from run_tests import Case, cases_of, summarize

ON_GPU = (
    "*/cudaj2kdec:*/cudajxrdec:*/cudahtj2kenc:CudaMemory.*:Nvcodec.*:Plugin.*:JxrAutoplugging.*"
)


@dataclass(frozen=True)
class Part:
    program: str
    cases: str = "*"
    # Each shard is a process, with CUDA contexts of its own.
    shards: int = 1


SIDE_BY_SIDE = [
    Part("gst_test", ON_GPU, 3),
    Part("gpu_backend_test", shards=4),
    Part("autoplug_test"),
    Part("archive_elements_test"),
    Part("kernel_check"),
]
# These hold a stream back with a spinning kernel, or measure the whole device's memory.
ALONE = [Part("gst_test", "Handoff.*"), Part("gpu_api_test", "*/cuda"), Part("soak_test", "*/cuda")]


def run(folder: Path, part: Part, shard: int) -> list[Case]:
    program = next(path for path in folder.rglob(part.program) if path.is_file())
    settings = {"GTEST_TOTAL_SHARDS": str(part.shards), "GTEST_SHARD_INDEX": str(shard)}
    start = time.monotonic()
    result = subprocess.run(
        [program, f"--gtest_filter={part.cases}"],
        env=os.environ | settings | {"CUDAINTRA_REQUIRE_GPU": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    outcome = "OK" if result.returncode == 0 else "FAIL"
    cases = cases_of({"name": part.program, "result": outcome, "stdout": result.stdout})
    if result.returncode != 0:
        print(re.sub(r"\[ RUN +\] .*\n\[ +OK \] .*\n", "", result.stdout))
    print(f"{part.program}: {len(cases)} cases in {time.monotonic() - start:.0f} s", flush=True)
    return cases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the test programs, at any depth")
    folder = parser.parse_args().folder.resolve()
    os.environ["PATH"] += f"{os.pathsep}{folder / 'samples'}"
    start = time.monotonic()
    shards = [(part, shard) for part in SIDE_BY_SIDE for shard in range(part.shards)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda shard: run(folder, *shard), shards))
    cases = [case for found in results + [run(folder, part, 0) for part in ALONE] for case in found]
    print(f"all in {time.monotonic() - start:.0f} s")
    return summarize(cases)


if __name__ == "__main__":
    sys.exit(main())
