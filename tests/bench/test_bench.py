"""Runs the benchmark on tiny frames. Its argument is the folder of the timing programs."""

import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

MESON_SKIP = 77
if not (all(map(importlib.util.find_spec, ["numpy", "PIL"])) and shutil.which("opj_compress")):
    print("needs numpy, Pillow and opj_compress")
    sys.exit(MESON_SKIP)

from PIL import Image  # noqa: E402
from results import Result, our_failures  # noqa: E402
from workloads import WORKLOADS  # noqa: E402

PROGRAMS = sys.argv.pop()


class DriverTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" %s")))
        Image.radial_gradient("L").save(self.folder / "photo.png")

    def bench(self, *options, workload="tiles-256", element="j2kdec"):
        command = [sys.executable, Path(__file__).with_name("bench.py"), workload]
        command += ["--programs", PROGRAMS, "--cache", "frames", "--photo", "photo.png"]
        command += ["--element", element, "--peers=cpu", "--frames=8", "--seconds=0.2", *options]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def test_times_and_checks_the_cpu_decoder(self):
        run = self.bench("--json=out.json", "--set=max-frames-in-flight=8")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"\| tiles-256 \| [\d.]+ \| [\d.]+ \| [\d.]+x \|")
        (row,) = json.loads((self.folder / "out.json").read_text())["workloads"]
        self.assertEqual(row["ours"]["figures"]["checked_frames"], 8)
        self.assertEqual(row["ours"]["figures"]["peak_error"], 0)

    @unittest.skipUnless(shutil.which("JxrEncApp"), "needs jxrlib")
    def test_times_jpeg_xr_beside_jxrlib(self):
        run = self.bench("--set=max-frames-in-flight=8", workload="jxr-tiles-256", element="jxrdec")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"\| jxr-tiles-256 \| [\d.]+ \| [\d.]+ \| [\d.]+x \|")
        self.assertIn("Peers: jxrlib.", run.stdout)

    def test_fails_when_the_decoder_does(self):
        run = self.bench("--set=max-pixels=100", "--peers=none")
        self.assertEqual(run.returncode, 1)
        self.assertIn("**invalid**", run.stdout)
        self.assertRegex(run.stdout, "time-pipeline failed.*Frame 0")

    def test_says_where_to_get_the_photograph(self):
        run = self.bench("--photo=absent.jpg")
        self.assertEqual(run.returncode, 2)
        self.assertIn("libjxl-testdata", run.stderr)


class JudgementTest(unittest.TestCase):
    def failures(self, workload, peak_error=0, largest_batch=32):
        result = Result("ours", {"peak_error": peak_error, "largest_batch": largest_batch})
        return our_failures(result, WORKLOADS[workload], frames=32)

    def test_only_lossy_jpeg_2000_has_a_tolerance(self):
        self.assertFalse(self.failures("archive-hd"))
        self.assertTrue(self.failures("archive-hd", peak_error=1))
        self.assertFalse(self.failures("imf-uhd", peak_error=1))
        self.assertTrue(self.failures("imf-uhd", peak_error=3))
        self.assertTrue(self.failures("jxr-hd", peak_error=1))

    def test_a_batch_may_not_outnumber_the_frames(self):
        self.assertTrue(self.failures("dcp-2k", largest_batch=33))


if __name__ == "__main__":
    unittest.main()
