"""The command on images that are past its limit of pixels."""

import json
import subprocess

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import classic, from_planes, picture

import cudaintra

TILE = picture(1024, 1024) & 3
TILE[:256] = picture(256, 1024)


@pytest.fixture
def command(program):
    def run(*words):
        done = subprocess.run(
            [program("CUDAINTRA_COMMAND"), *map(str, words)],
            capture_output=True,
            text=True,
            check=False,
        )
        return done.returncode, done.stdout + done.stderr

    return run


def write_slide(path, padding=0):
    """17x16 tiles, which are empty but for the last two. The first is padded with a hole."""
    data = classic(TILE, resolutions=6)
    header, body = (
        bytearray(data[: data.index(b"\xff\x90\x00\x0a")]),
        data[data.index(b"\xff\x93") + 2 : -2],
    )
    header[8:16] = (17 << 10).to_bytes(4) + (16 << 10).to_bytes(4)
    with path.open("wb") as file:
        file.write(header)
        for index in range(17 * 16):
            packets, hole = body if index >= 270 else bytes(6), padding if index == 0 else 0
            file.write(
                b"\xff\x90\x00\x0a"
                + index.to_bytes(2)
                + (14 + len(packets) + hole).to_bytes(4)
                + b"\x00\x01\xff\x93"
                + packets
            )
            file.seek(hole, 1)
        file.write(b"\xff\xd9")
    return path


def test_a_window_on_a_file_past_the_limit_of_bytes(command, tmp_path):
    slide = write_slide(tmp_path / "slide.j2k", padding=3 << 29)
    x, y = (16 << 10) - 50, (15 << 10) + 200
    expected = np.hstack([TILE[200:300, -50:], TILE[200:300, :50]])
    assert command("decode", slide, tmp_path / "a.png", "--region", f"{x},{y},100,100")[0] == 0
    assert_array_equal(imagecodecs.imread(tmp_path / "a.png"), expected)
    assert command("decode", slide, tmp_path / "a.pgx", "--region", f"{x},{y},100,100")[0] == 0
    assert (tmp_path / "a_0.pgx").read_bytes().endswith(expected.tobytes())
    assert_array_equal(cudaintra.open(slide)[y : y + 100, x : x + 100], expected)
    assert "17408x16384" in command("info", slide)[1]


def test_what_follows_such_a_file_is_no_ok(command, tmp_path):
    slide = write_slide(tmp_path / "slide.j2k", padding=1 << 30)
    with slide.open("ab") as file:
        file.write(classic(TILE[:8, :8]))
    for path in (slide, tmp_path):
        report = json.loads(command("verify", path, "--json")[1])
        assert [
            "follow its image" in problem["cause"] for problem in report["tracks"][0]["problems"]
        ] == [True]


@pytest.mark.parametrize(
    "options",
    [["-t", "64,48"], ["-t", "64,48", "-TLM", "-PLT"], ["-PLT", "-c", "[32,32]"]],
    ids=str,
)
def test_verify_takes_it_piece_by_piece(command, tmp_path, options):
    data, path = from_planes([picture(200, 300)], *options), tmp_path / "a.j2k"
    path.write_bytes(data)
    status, text = command("verify", path, "--max-pixels", 7000)
    assert (status, text.splitlines()[-1][:22]) == (0, "OK: 1 frame in 1 track")
    for start in (len(data) // 2, len(data) - 5000):
        path.write_bytes(data[:start] + bytes(4500) + data[start + 4500 :])
        status, text = command("verify", path, "--max-pixels", 7000)
        assert (status, "1 bad frame, 1 problem" in text) == (1, True)


def test_the_limit_is_the_users(command, tmp_path):
    (path := tmp_path / "a.j2k").write_bytes(classic(picture(20, 30)))
    for words in (
        ["decode", path, tmp_path / "a.png"],
        ["transcode", path, tmp_path / "b.j2c"],
        ["verify", path, "--framemd5", tmp_path / "sums"],
    ):
        status, text = command(*words, "--max-pixels", 599)
        assert (status, "600 pixels exceed the limit of 599" in text) == (1, True)
        assert command(*words, "--max-pixels", 600)[0] == 0
