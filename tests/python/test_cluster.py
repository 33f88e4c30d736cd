"""A job in parts gives what the command gives: in this process, and on a real Ray."""

import contextlib
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from hashlib import md5
from pathlib import Path

import imagecodecs
import psutil
import pytest
from numpy.testing import assert_array_equal
from pictures import classic, picture

from cudaintra import Error
from cudaintra._state import State
from cudaintra._workers import job_of, kept_to_this_machine
from cudaintra.cluster import _options_of

CLUSTER = [sys.executable, "-m", "cudaintra.cluster"]
FILES = [classic(picture(16, 24, 3, seed=seed)) for seed in range(12)]


def write_frames(folder, files):
    folder.mkdir(parents=True)
    for number, data in enumerate(files):
        if data is not None:
            (folder / f"f{number:04}.j2c").write_bytes(data)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Tracks of each kind, with each kind of trouble."""
    root = tmp_path_factory.mktemp("archive")
    write_frames(root / "whole", FILES)
    other = classic(picture(8, 8))
    write_frames(
        root / "é \udcff",
        [
            *FILES[:3],
            None,
            None,
            None,
            FILES[6][:-200],
            b"junk",
            other,
            *(data[:-2] for data in FILES[:4]),
        ],
    )
    command = ["ffmpeg", "-v", "error", "-r", "24", "-i", root / "whole/f%04d.j2c", "-c", "copy"]
    subprocess.run([*command, root / "a.mxf"], check=True)
    mxf = (root / "a.mxf").read_bytes()
    (root / "cut.mxf").write_bytes(mxf[: mxf.index(FILES[7]) + 100])
    (root / "footer.mxf").write_bytes(mxf[:-90])
    (root / "holed.mxf").write_bytes(mxf.replace(FILES[5], bytes(len(FILES[5]))))
    key = mxf.index(FILES[4]) - 20
    (root / "lost.mxf").write_bytes(mxf[:key] + bytes(20) + mxf[key + 20 :])
    (root / "empty.mxf").touch()
    return root


def run(command, **more):
    done = subprocess.run(
        command, capture_output=True, errors="surrogateescape", timeout=300, check=False, **more
    )
    return done.returncode, done.stdout


def in_parts(words, frames, backend="cpu"):
    """As a cluster would, with the parts run last to first."""
    options = _options_of([str(word) for word in words])
    driver, worker = job_of(options, "cpu"), job_of(options, backend)
    driver.start()
    results = [worker.run(shares) for shares, _ in reversed(driver.parts(frames))]
    lines = "".join(driver.merge(records) for records, _ in reversed(results))
    has_passed, text, _ = driver.close(False, "CPU")
    return int(not has_passed), lines + text


@pytest.mark.parametrize("frames", [1, 2, 3, 5, 100])
@pytest.mark.parametrize(
    "more", [[], ["--json", "--profile", "dci"], ["--frames", "4-9", "--strict"]], ids=str
)
def test_any_division_gives_the_commands_report(program, archive, tmp_path, frames, more):
    words = ["verify", archive, "--backend", "cpu", *more, "--framemd5"]
    assert in_parts([*words, tmp_path / "parts"], frames) == run(
        [program("CUDAINTRA_COMMAND"), *words, tmp_path / "one"]
    )
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "one").read_bytes()


def test_a_worker_on_a_gpu_finds_the_same(program, archive, gpu):
    words = ["verify", archive, "--backend", "cpu"]
    assert in_parts(words, 5, "cuda") == run([program("CUDAINTRA_COMMAND"), *words])


def test_lists_are_compared_as_by_the_command(program, archive, tmp_path):
    command = [program("CUDAINTRA_COMMAND")]
    shutil.copytree(archive / "whole", tmp_path / "film")
    shutil.copy(archive / "a.mxf", tmp_path / "film")
    run([*command, "verify", tmp_path / "film", "--framemd5", tmp_path / "frames"])
    (tmp_path / "files").write_text(run(["md5sum", *sorted((tmp_path / "film").iterdir())])[1])
    (tmp_path / "film/f0003.j2c").write_bytes(FILES[0])
    (tmp_path / "film/f0011.j2c").unlink()
    for name in ("frames", "files"):
        words = ["verify", tmp_path / "film", "--backend", "cpu", "--against", tmp_path / name]
        assert in_parts(words, 2) == run([*command, *words])
        assert in_parts(words, 2)[0] == 1


@pytest.mark.parametrize(
    "name",
    [
        "dcp-3d",
        "dcp-encrypted",
        "dcp-version-file",
        "dcp-smpte/cpl_6affb8ee-0020-4dff-a53c-17652f6358ab.xml",
    ],
)
def test_packages_are_checked_as_by_the_command(program, corpus, name):
    words = ["verify", corpus / "packages" / name, "--backend", "cpu", "--json"]
    assert in_parts(words, 5) == run([program("CUDAINTRA_COMMAND"), *words])


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.j2c")}


@pytest.mark.parametrize("frames", [1, 5])
def test_any_division_gives_the_commands_transcode(program, archive, tmp_path, frames):
    expected = run([program("CUDAINTRA_COMMAND"), "transcode", archive, tmp_path / "one"])
    assert in_parts(["transcode", archive, tmp_path / "parts"], frames) == expected
    assert tree(tmp_path / "parts") == tree(tmp_path / "one")


def test_a_changed_file_changes_its_parts_fingerprint(tmp_path):
    write_frames(tmp_path / "film", FILES)
    job = job_of(_options_of(["verify", str(tmp_path / "film")]), "cpu")
    job.start()
    before = [job.fingerprint(shares) for shares, _ in job.parts(4)]
    (tmp_path / "film/f0005.j2c").write_bytes(b"other")
    assert [
        job.fingerprint(shares) == old
        for (shares, _), old in zip(job.parts(4), before, strict=True)
    ] == [True, False, True]


def test_a_state_of_version_1_opens(cases, tmp_path):
    """It has the first of two parts of `verify film --framemd5`, whose frame 1 is cut short."""
    state = State(
        str(shutil.copy(cases / "cluster-state-1.sqlite", tmp_path)),
        json.loads((cases / "cluster-state-1.json").read_text()),
    )
    assert (state.part_frames(99), list(state.fingerprints())) == (3, [0])
    write_frames(tmp_path / "film", FILES[:6])
    job = job_of(
        _options_of(["verify", str(tmp_path / "film"), "--framemd5", str(tmp_path / "sums")]), "cpu"
    )
    job.start()
    assert "frame 1 (f0001.j2c): damaged" in job.merge(state.part(0)[1])
    assert job.close(True, "CPU")[1].startswith("INCOMPLETE: 3 frames")
    assert md5(picture(16, 24, 3, seed=2)).hexdigest() in (tmp_path / "sums").read_text()


def test_a_state_is_refused_unless_it_is_this_jobs(tmp_path):
    path = tmp_path / "state"
    state = State(str(path), {"paths": ["a"]})
    state.part_frames(5)
    with pytest.raises(Error, match="locked"):
        State(str(path), {"paths": ["a"]})
    state.close(is_finished=False)
    with pytest.raises(Error, match="another paths"):
        State(str(path), {"paths": ["b"]})
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(Error, match="newer"):
        State(str(path), {"paths": ["a"]})
    for contents in (b"x", FILES[0]):
        path.write_bytes(contents)
        with pytest.raises(Error, match="cannot be used"):
            State(str(path), {})
        assert path.read_bytes() == contents


@pytest.fixture(scope="module")
def long_film(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long") / "film"
    files = [classic(picture(256, 256, 3, seed=seed)) for seed in range(7)]
    write_frames(folder, [files[number % 7] for number in range(160)])
    return folder


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert process.poll() is None, "it ended too soon"
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def has_a_part(state):
    return state.exists() and b"CPU" in state.read_bytes()


@pytest.mark.cluster
def test_a_local_ray_is_stopped_and_resumed(program, long_film, tmp_path):
    words = ["verify", long_film, "--backend", "cpu", "--json", "--framemd5"]
    command = [*CLUSTER, *words, tmp_path / "parts", "--state", tmp_path / "state"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        wait_until(lambda: has_a_part(tmp_path / "state"), process)
        family = [
            psutil.Process(process.pid),
            *psutil.Process(process.pid).children(recursive=True),
        ]
        sockets = [each for member in family for each in member.net_connections()]
        ends = {
            end.ip.removeprefix("::ffff:")
            for each in sockets
            for end in (each.laddr, each.raddr)
            if end
        }
        scripts = {Path(word).name for member in family for word in member.cmdline()}
        process.send_signal(signal.SIGINT)
        report = json.load(process.stdout)
    assert (process.returncode, report["ok"], report["complete"]) == (130, False, False)
    assert ends == {"127.0.0.1"}
    assert "raylet" in scripts
    assert "dashboard.py" not in scripts
    resumed = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "parts were done before" in resumed.stderr
    assert (resumed.returncode, resumed.stdout) == run(
        [program("CUDAINTRA_COMMAND"), *words, tmp_path / "one"]
    )
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "one").read_bytes()
    assert not (tmp_path / "state").exists()


@pytest.fixture(scope="module")
def nodes():
    """A Ray of three nodes on this machine, of which two have CPUs to give."""
    small = {"object_store_memory": 80 << 20, "num_gpus": 0}
    with kept_to_this_machine():
        from ray.cluster_utils import Cluster

        cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, **small})
        workers = [cluster.add_node(num_cpus=1, **small) for _ in range(2)]
    yield cluster, workers
    cluster.shutdown()


def busy_actor_of(node):
    for child in psutil.Process(node.all_processes["raylet"][0].process.pid).children():
        with contextlib.suppress(psutil.Error):
            if child.cmdline()[:1] == ["ray::Worker.run"]:
                return child.pid
    return None


@pytest.mark.cluster
def test_a_killed_worker_costs_no_frame_of_a_transcode(nodes, long_film, tmp_path):
    cluster, workers = nodes
    command = [*CLUSTER, "transcode", long_film, tmp_path, "--address", cluster.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        wait_until(lambda: len(list(tmp_path.glob("*.j2c"))) > 20, process)
        os.kill(wait_until(lambda: busy_actor_of(workers[0]), process), signal.SIGKILL)
        verdict = process.stdout.read()
    counts = re.match(r"OK: (\d+) files written and checked(?:, (\d+) done before)?;", verdict)
    assert (process.returncode, int(counts[1]) + int(counts[2] or 0)) == (0, 160)
    for number in range(160):
        assert_array_equal(
            imagecodecs.htj2k_decode((tmp_path / f"f{number:04}.j2c").read_bytes(), planar=False),
            picture(256, 256, 3, seed=number % 7),
        )


@pytest.mark.cluster
def test_a_lost_machine_changes_no_report(program, nodes, archive, long_film, tmp_path):
    cluster, workers = nodes
    words = ["verify", long_film, archive, "--backend", "cpu", "--json", "--framemd5"]
    command = [*CLUSTER, *words, tmp_path / "parts", "--address", cluster.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        wait_until(lambda: busy_actor_of(workers[1]), process)
        cluster.remove_node(workers[1], allow_graceful=False)
        report = process.stdout.read()
    assert (process.returncode, report) == run(
        [program("CUDAINTRA_COMMAND"), *words, tmp_path / "one"]
    )
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "one").read_bytes()
