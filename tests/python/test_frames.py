import pickle
import subprocess
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import classic, picture, reduced

import cudaintra

IMAGES = np.stack([picture(16, 24, 3, seed=seed) for seed in range(7)])


@pytest.fixture(params=["folder", "stream", "mxf"])
def film(request, tmp_path):
    files = [classic(image) for image in IMAGES]
    if request.param == "folder":
        for number, data in enumerate(files):
            (tmp_path / f"{'ab'[number // 4]}_{number:04}.j2c").write_bytes(data)
        return tmp_path
    (stream := tmp_path / "all.j2c").write_bytes(b"".join(files))
    if request.param == "stream":
        return stream
    command = ["ffmpeg", "-v", "error", "-f", "j2k_pipe", "-r", "24", "-i", stream, "-c", "copy"]
    subprocess.run([*command, tmp_path / "film.mxf"], check=True)
    return tmp_path / "film.mxf"


def test_by_index_and_in_batches(film):
    frames = cudaintra.frames(film)
    assert len(frames) == 7
    for index in (5, 0, 1, 1, -1, 3):
        assert_array_equal(frames[index], IMAGES[index])
    assert_array_equal(frames[[6, 2]].stack(), IMAGES[[6, 2]])
    assert_array_equal(np.concatenate([batch.stack() for batch in frames.batches(3)]), IMAGES)
    assert_array_equal(list(pickle.loads(pickle.dumps(frames))), IMAGES)
    with pytest.raises(IndexError):
        frames[7]


def test_a_missing_frame_keeps_its_number(tmp_path):
    for number in (0, 1, 4):
        (tmp_path / f"f{number}.j2c").write_bytes(classic(IMAGES[number]))
    frames = cudaintra.frames(tmp_path)
    with pytest.warns(cudaintra.DamageWarning, match="no file numbered"):
        batch = frames[:]
    assert sorted(batch.errors) == [2, 3]
    assert_array_equal(batch[4], IMAGES[4])
    with pytest.raises(cudaintra.Error, match="frame 3"):
        frames[3]


def test_what_cannot_be_opened_is_named(tmp_path):
    with pytest.raises(cudaintra.Error, match=r"absent\.mxf"):
        cudaintra.frames(tmp_path / "absent.mxf")


def test_the_containers_colours_count(cases):
    frames = cudaintra.frames(cases / "ffmpeg-bt709.mxf", color="rgb")
    assert_allclose(frames[0], 0, atol=3)
    assert_allclose(
        cudaintra.frames(cases / "ffmpeg-rgb.mxf", color="rgb")[0][0, 0], (200, 100, 50), atol=3
    )


def test_a_package_is_its_composition(corpus):
    frames = cudaintra.frames(corpus / "packages/dcp-smpte", reduce=2)
    assert frames.frame_rate == Fraction(24)
    coded = frames._read([len(frames) - 1])[0].buffer
    assert_allclose(frames[-1], reduced(coded, 2), atol=1)


def test_an_encrypted_package_asks_for_its_key(corpus):
    with pytest.raises(cudaintra.Error, match="key"):
        cudaintra.frames(corpus / "packages/dcp-encrypted")[0]
