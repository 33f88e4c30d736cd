"""Runs the benchmark on tiny frames. Its argument is the folder of the timing programs."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

MESON_SKIP = 77
MODULES, TOOLS = ["numpy", "PIL"], ["opj_compress", "JxrEncApp"]
if not (all(map(importlib.util.find_spec, MODULES)) and all(map(shutil.which, TOOLS))):
    print("needs", *MODULES, *TOOLS)
    sys.exit(1 if "CUDAINTRA_REQUIRE_TOOLS" in os.environ else MESON_SKIP)

from PIL import Image  # noqa: E402
from results import Result, Row, our_failures, variant_cells  # noqa: E402
from workloads import WORKLOADS  # noqa: E402

PROGRAMS = sys.argv.pop()


class DriverTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" %s")))
        Image.radial_gradient("L").save(self.folder / "photo.png")

    def bench(self, *options, workload="tiles-256", element="j2kdec"):
        command = [sys.executable, Path(__file__).with_name("bench.py"), workload]
        command += ["--programs", PROGRAMS, "--cache", "frames", "--photo", "photo.png"]
        command += ["--peers=cpu", "--frames=8", "--seconds=0.2", *options]
        command += ["--element", element] if element else []
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def test_times_and_checks_the_cpu_decoder(self):
        run = self.bench("--json=out.json", "--set=max-frames-in-flight=8")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"\| tiles-256 \| [\d.]+ \| [\d.]+ \| [\d.]+x \|")
        row = self.figures()
        self.assertEqual(row["ours"]["figures"]["checked_frames"], 8)
        self.assertEqual(row["ours"]["figures"]["peak_error"], 0)

    def test_times_jpeg_xr_beside_jxrlib(self):
        run = self.bench("--set=max-frames-in-flight=8", workload="jxr-tiles-256", element="jxrdec")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"\| jxr-tiles-256 \| [\d.]+ \| [\d.]+ \| [\d.]+x \|")
        self.assertIn("Peers: jxrlib.", run.stdout)

    def figures(self):
        (row,) = json.loads((self.folder / "out.json").read_text())["workloads"]
        return row

    def test_times_tiles_in_the_library_reduced_too_and_draws_them(self):
        run = self.bench("--json=out.json", "--also=reduce", "--runs=1", element=None)
        self.assertIn("`libcudaintra`, fps", run.stdout, run.stderr)
        self.assertIn("`reduce=1`, fps", run.stdout)
        row = self.figures()
        self.assertEqual(row["variants"]["reduce"]["figures"]["peak_error"], 0)
        self.assertEqual(row["failures"], [])
        chart = [sys.executable, Path(__file__).with_name("chart.py"), "out.json", "-o", "out.svg"]
        subprocess.run(chart, cwd=self.folder, check=True)
        _, ours, peer = ElementTree.parse(self.folder / "out.svg").findall("{*}rect")
        self.assertAlmostEqual(
            float(ours.get("width")) / float(peer.get("width")),
            row["ours"]["figures"]["fps"] / row["cpu_peer"]["figures"]["fps"],
            places=1,
        )

    def test_plays_and_seeks_in_playbin3(self):
        run = self.bench("--playback", "--json=out.json", element=None)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        played = self.figures()["playback"]
        self.assertRegex(played["name"], "^(cuda)?j2kdec$")
        self.assertEqual(played["figures"]["frames"], 12)
        self.assertGreater(played["figures"]["live_reported_ms"], 0)

    def test_times_and_plays_packages(self):
        run = self.bench("--package", "--film-frames=60", "--peers=none", "--quick")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"\| tiles-256 \| [\d.]+( \| [\d.]+ \(\d+%\)){2} \| [\d.]+ \|")
        run = self.bench("--package", "--playback", "--json=out.json", element=None)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertEqual(self.figures()["playback"]["figures"]["frames"], 12)

    def test_times_films(self):
        run = self.bench(
            "--films", "--film-frames=40", "--framemd5", "--peers=none", "--json=out.json"
        )
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertEqual(len(self.figures()["films"]["figures"]), 8)
        self.assertIn("Playing MXF", run.stdout)

    def test_times_the_encoder_and_the_transcoder(self):
        run = self.bench("--encode", "--quick", "--json=out.json")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        rows = json.loads((self.folder / "out.json").read_text())["workloads"]
        errors = [row["ours"]["figures"]["peak_error"] > 0 for row in rows]
        self.assertEqual(errors, [False, True, False])
        self.assertRegex(run.stdout, r"\| tiles-256, transcode \| [\d.]+ \|")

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

    def test_system_memory_is_judged_by_the_lower_ceiling(self):
        self.assertEqual(WORKLOADS["imf-uhd"].frame_bytes, 3840 * 2160 * 4)
        for ours, bus in ((1000, 400), (400, 1000)):
            row = Row("imf-uhd", "cudaj2kdec", Result("ours", {"fps": ours}), bus_fps=bus)
            row.variants["system-memory"] = Result("ours", {"fps": 300})
            self.assertIn("75%", variant_cells(row).values())

    def test_a_batch_may_not_outnumber_the_frames(self):
        self.assertTrue(self.failures("dcp-2k", largest_batch=33))


if __name__ == "__main__":
    unittest.main()
