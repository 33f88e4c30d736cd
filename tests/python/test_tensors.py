"""Pixels on a GPU. The tests of order hold a stream back with a spinning kernel."""

import gc
import importlib
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import classic, picture

import cudaintra

IMAGES = np.stack([picture(64, 48, 3, seed=seed) for seed in range(8)])
FILES = [classic(image) for image in IMAGES]
HALF_A_SECOND = 10**9  # In cycles.


def test_tensors_come_back_through_dlpack(gpu):
    decoder = cudaintra.Decoder(gpu)
    batch = decoder.decode(FILES, wait=False)
    assert (batch.stack().shape, batch.stack().__dlpack_device__()) == (IMAGES.shape, (2, 0))
    assert_array_equal(cudaintra.decode(cudaintra.encode(batch[3])), IMAGES[3])
    decoder.decode(FILES[::-1], out=batch.stack())
    assert_array_equal(cudaintra.decode(cudaintra.encode(batch[0])), IMAGES[-1])
    assert decoder.counters["host-copied-bytes"] == 0


def test_both_kinds_of_capsule_hold_the_memory(gpu):
    array = cudaintra.Decoder(gpu).decode(FILES).stack()

    def count_holders():
        return sys.getrefcount(array._submission)

    holders = count_holders()
    capsules = [array.__dlpack__(), array.__dlpack__(max_version=(1, 0), stream=-1)]
    assert ['"dltensor"' in repr(capsules[0]), '"dltensor_versioned"' in repr(capsules[1])] == [
        True,
        True,
    ]
    tensors = [cudaintra._core.Tensor(capsule) for capsule in capsules]
    assert [tensor.address for tensor in tensors] == [array.__cuda_array_interface__["data"][0]] * 2
    unused = array.__dlpack__()
    del capsules
    assert count_holders() == holders + 3
    del tensors, unused
    assert count_holders() == holders
    for refused in ({"copy": True}, {"dl_device": (1, 0)}):
        with pytest.raises(BufferError):
            array.__dlpack__(**refused)


def test_memory_is_reused_only_once_it_is_dropped(gpu):
    decoder = cudaintra.Decoder(gpu)
    held = cudaintra._core.Tensor(decoder.decode(FILES).stack().__dlpack__())
    addresses = {
        decoder.decode(FILES).stack().__cuda_array_interface__["data"][0] for _ in range(12)
    }
    assert held.address not in addresses
    assert len(addresses) <= 3


class Torch:
    def __init__(self, torch):
        self.module, self.stream = torch, torch.cuda.Stream()

    def current(self):
        return self.module.cuda.stream(self.stream)

    def delay(self):
        self.module.cuda._sleep(HALF_A_SECOND)

    def zeros(self):
        return self.module.zeros(IMAGES.shape, dtype=self.module.uint8, device="cuda")

    def fetch(self, tensor):
        self.stream.synchronize()
        return tensor.cpu().numpy()


class CuPy:
    def __init__(self, cupy):
        self.module, self.stream = cupy, cupy.cuda.Stream(non_blocking=True)
        body = f"for (long long start = clock64(); clock64() - start < {HALF_A_SECOND};);"
        self.spin = cupy.RawKernel(f'extern "C" __global__ void spin() {{ {body} }}', "spin")

    def current(self):
        return self.stream

    def delay(self):
        self.spin((1,), (1,), ())

    def zeros(self):
        return self.module.zeros(IMAGES.shape, "u1")

    def fetch(self, tensor):
        self.stream.synchronize()
        return tensor.get()


@pytest.fixture(params=[("torch", Torch), ("cupy", CuPy)], ids=["torch", "cupy"])
def framework(request, gpu):
    if request.config.getoption("--core"):
        pytest.skip("the framework needs a real GPU")
    name, kind = request.param
    found = kind(importlib.import_module(name))
    # Loading a kernel and allocating memory wait for the whole GPU, which would hide a race.
    with found.current():
        found.delay()
        found.fetch(sum([found.zeros() + 0 for _ in range(4)]))
    return found


@pytest.fixture
def decoder(gpu):
    warm = cudaintra.Decoder(gpu)
    batches = [warm.decode([bytes(data) for data in FILES[::-1]]) for _ in range(4)]
    del batches
    return warm


def test_the_consumers_stream_waits_for_the_pixels(framework, decoder):
    held_back = type(framework)(framework.module)
    with held_back.current():
        held_back.delay()
    batch = decoder.decode(FILES, stream=held_back.stream, wait=False)
    with framework.current():
        copy = framework.module.from_dlpack(batch.stack()) + 0
    assert_array_equal(framework.fetch(copy), IMAGES)


def test_memory_outlives_the_kernels_that_read_it(framework, decoder):
    with framework.current():
        tensor = framework.module.from_dlpack(decoder.decode(FILES).stack())
        framework.delay()
        copy = tensor + 0
    del tensor
    gc.collect()
    others = [decoder.decode(FILES[::-1]) for _ in range(3)]
    assert_array_equal(framework.fetch(copy), IMAGES)
    assert not any(batch.errors for batch in others)


def test_out_is_written_after_its_owners_work(framework, decoder):
    with framework.current():
        out = framework.zeros()
        framework.delay()
        out += 7
        batch = decoder.decode(FILES, out=out, stream=framework.stream, wait=False)
        copy = out + 0
    assert_array_equal(framework.fetch(copy), IMAGES)
    assert not batch.errors


def test_a_tensor_is_encoded_after_its_owners_work(framework):
    with framework.current():
        tensor = framework.zeros()[0]
        cudaintra.encode(tensor)
        framework.delay()
        tensor += 7
        data = cudaintra.encode(tensor)
    assert (cudaintra.decode(data) == 7).all()
