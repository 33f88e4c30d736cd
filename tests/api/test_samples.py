"""Runs the C sample and the Python binding on the CPU backend, against a lossless file's source.

The arguments are the C sample and the folder of the binding.
"""

import ctypes
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

C_SAMPLE, BINDING = sys.argv[1:3]
sys.path.insert(0, BINDING)
import cudaintra  # noqa: E402

WIDTH, HEIGHT = 40, 33


class Samples(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.pixels = random.Random(1).randbytes(WIDTH * HEIGHT)
        source, self.file = folder / "in.pgm", folder / "out.j2k"
        source.write_bytes(b"P5\n%d %d\n255\n" % (WIDTH, HEIGHT) + self.pixels)
        subprocess.run(["opj_compress", "-i", source, "-o", self.file], check=True)

    def test_c_sample_decodes_and_names_a_bad_file(self):
        command = [C_SAMPLE, "--cpu", self.file, __file__]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(
            run.stdout, f"{self.file}: 40x33x1, group 0, byte sum {sum(self.pixels)}\n"
        )
        self.assertIn(f"{__file__}: ", run.stderr)
        self.assertEqual(run.returncode, 1)

    def test_binding_decodes_into_the_callers_memory(self):
        decoder = self.enterContext(cudaintra.Decoder(cudaintra.BACKEND_CPU))
        batch = self.enterContext(cudaintra.Batch(decoder, [self.file.read_bytes()] * 2))
        self.assertEqual(batch.groups, [cudaintra.Group([0, 1], (2, 1, HEIGHT, WIDTH), "uint8")])
        memory = ctypes.create_string_buffer(2 * len(self.pixels))
        address = ctypes.addressof(memory)
        with cudaintra.Submission(decoder, batch, [(address, len(memory))]) as submission:
            submission.wait()
            self.assertFalse(submission.is_pending())
        self.assertEqual(memory.raw, self.pixels * 2)
        self.assertEqual(decoder.counter("frames"), 2)
        with self.assertRaisesRegex(RuntimeError, "too small"):
            cudaintra.Submission(decoder, batch, [(address, len(memory) - 1)])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
