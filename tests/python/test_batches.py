import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import classic, picture

import cudaintra

IMAGES = np.stack([picture(16, 24, 3, seed=seed) for seed in range(5)])
FILES = [classic(image) for image in IMAGES]


def test_a_batch_keeps_its_order_across_shapes(device):
    other = picture(7, 7, dtype="u2")
    batch = cudaintra.Decoder(device).decode([FILES[0], classic(other), FILES[1]], host=True)
    for actual, expected in zip(batch, [IMAGES[0], other, IMAGES[1]], strict=True):
        assert_array_equal(actual, expected, strict=True)
    with pytest.raises(ValueError, match="one shape"):
        batch.stack()


def test_a_bad_image_costs_only_its_row(device, tmp_path):
    sources = [b"junk", FILES[1], tmp_path / "absent.j2k", FILES[3][:-300], FILES[4]]
    out = np.full_like(IMAGES, 9)
    with pytest.warns(cudaintra.DamageWarning) as caught:
        batch = cudaintra.Decoder(device).decode(sources, out=out)
    assert (len(caught), sorted(batch.errors), list(batch.damage)) == (3, [0, 2], [3])
    assert batch.stack() is out
    assert_array_equal(out[[1, 4]], IMAGES[[1, 4]])
    assert not out[[0, 2]].any()
    with pytest.raises(cudaintra.Error, match=r"absent\.j2k: No such file"):
        batch[2]


def test_out_must_fit():
    decoder = cudaintra.Decoder("cpu")
    read_only = np.broadcast_to(np.zeros_like(IMAGES), IMAGES.shape)
    for out in (
        IMAGES[1:].copy(),
        IMAGES.astype("i1"),
        IMAGES.astype("f8"),
        np.asfortranarray(IMAGES),
        read_only,
    ):
        with pytest.raises(ValueError, match=r"out|contiguous|float64"):
            decoder.decode(FILES, out=out)
    out = np.empty_like(IMAGES[0])
    assert cudaintra.decode(FILES[0], out=out) is out
    assert_array_equal(out, IMAGES[0])


def test_batches_come_in_order(device):
    lists = [FILES[i : i + 2] for i in range(4)]
    for i, batch in enumerate(cudaintra.Decoder(device).batches(lists, host=True)):
        assert_array_equal(batch.stack(), IMAGES[i : i + 2])


def test_inputs_are_held_while_they_are_read():
    data = bytearray(FILES[0])
    batch = cudaintra.Decoder("cpu").decode([data], wait=False)
    with pytest.raises(BufferError):
        data.clear()
    assert_array_equal(batch[0], IMAGES[0])
    del batch
    data.clear()


def test_threads_share_a_decoder(device):
    decoder = cudaintra.Decoder(device)
    with ThreadPoolExecutor(4) as pool:
        for batch in pool.map(lambda _: decoder.decode(FILES, host=True), range(8)):
            assert_array_equal(batch.stack(), IMAGES)


@pytest.fixture(scope="module")
def slow_file():
    return classic(picture(700, 700, dtype="u2"))


def test_other_threads_run_meanwhile(slow_file):
    interval, turns = sys.getswitchinterval(), 0
    # Now only a thread that lets go of the GIL gives another its turn.
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=cudaintra.decode, args=[slow_file])
        thread.start()
        while thread.is_alive():
            turns += 1
            time.sleep(0.0001)
    finally:
        sys.setswitchinterval(interval)
    assert turns > 10


def test_ctrl_c_drops_what_has_not_begun(slow_file):
    decoder = cudaintra.Decoder("cpu", threads=1)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        decoder.decode([slow_file] * 1000)
    assert decoder.counters["pending-bytes"] == 0
    assert decoder.counters["frames"] < 500
    assert_array_equal(decoder.decode(FILES).stack(), IMAGES)


def test_a_decoder_pickles_as_its_options():
    decoder = cudaintra.Decoder("cpu", threads=1)
    decoder.decode(FILES)
    copy = pickle.loads(pickle.dumps(decoder))
    assert (decoder.counters["frames"], copy.counters["frames"], copy.device) == (5, 0, None)
    error = pickle.loads(pickle.dumps(cudaintra.Error("why", "device")))
    assert (str(error), error.kind) == ("why", "device")


INHERITED = {}


def load_in_child(index):
    INHERITED.pop("batch", None)
    return (
        INHERITED["decoder"].decode([FILES[index]])[0],
        cudaintra.decode(FILES[index]),
        INHERITED["film"][index],
    )


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_workers_use_what_the_parent_has_used(tmp_path):
    for number, data in enumerate(FILES):
        (tmp_path / f"f{number}.j2c").write_bytes(data)
    decoder, film = cudaintra.Decoder("cpu"), cudaintra.frames(tmp_path)
    INHERITED.update(decoder=decoder, batch=decoder.decode(FILES), film=film)
    assert_array_equal(film[:].stack(), IMAGES)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map_async(load_in_child, range(5)).get(60)
    assert_array_equal(results, np.stack([IMAGES] * 3, axis=1))


def test_importing_starts_nothing():
    script = (
        "import cudaintra, sys; cudaintra.Decoder(0)\n"
        "assert 'libcuda.so' not in open('/proc/self/maps').read()\n"
        "assert not {'ray', 'pydicom', 'tifffile', 'numcodecs'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_gpu_that_is_asked_for_is_never_the_cpu():
    with pytest.raises(cudaintra.Error) as caught:
        cudaintra.Decoder(99).decode(FILES)
    assert caught.value.kind == "device"


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", ">i2"])
@pytest.mark.parametrize("shape", [(1, 1), (40, 33), (20, 30, 3), (8, 9, 7)], ids=str)
def test_openjph_reads_what_is_encoded(device, shape, dtype):
    image = picture(*shape, dtype=dtype.strip(">")).astype(dtype)[::-1]
    assert_array_equal(
        imagecodecs.htj2k_decode(cudaintra.encode(image, device=device), planar=False), image
    )


def test_encoder_settings():
    image = picture(64, 64, 3) // 4
    assert len(cudaintra.encode(image, size=2000)) <= 2000
    assert len(cudaintra.encode(image, quality=50)) < len(cudaintra.encode(image))
    data = cudaintra.encode(
        image.transpose(2, 0, 1), layout="chw", depth=6, levels=0, container="jph"
    )
    assert_array_equal(imagecodecs.jpeg2k_decode(data), image)
    assert (cudaintra.info(data).depths, cudaintra.info(data).levels) == ((6, 6, 6), 0)
    with pytest.raises(ValueError, match="8 or 16 bits"):
        cudaintra.encode(image.astype("f4"))
    with pytest.raises(cudaintra.Error):
        cudaintra.encode(image, size=10)


def test_transcoding_keeps_the_pixels(device):
    assert_array_equal(
        imagecodecs.htj2k_decode(cudaintra.transcode(FILES[0], device=device), planar=False),
        IMAGES[0],
    )
    with pytest.warns(cudaintra.DamageWarning, match="image 0"):
        bad, good = cudaintra.Encoder(device).transcode([b"junk", FILES[1]])
    assert isinstance(bad, cudaintra.Error)
    assert_array_equal(imagecodecs.htj2k_decode(good, planar=False), IMAGES[1])
