"""Runs every recipe of the cookbook that needs no NVENC, as it is written, on FFmpeg's files."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COOKBOOK = Path(sys.argv.pop(1))
SKIPPED = 77
# The sinks that are then taken need no display or speaker.
ENVIRONMENT = os.environ | {"GST_PLUGIN_FEATURE_RANK": "fakevideosink:MAX,fakeaudiosink:MAX"}
PICTURES = "-f lavfi -i testsrc2=s={}:d=0.12 -c:v jpeg2000 -pred 1"
BT709 = "-vf setparams=range=tv:color_primaries=bt709:color_trc=bt709:colorspace=bt709"


def recipes():
    blocks = "".join(re.findall(r"```sh\n(.*?)```", COOKBOOK.read_text(), re.DOTALL))
    lines = blocks.replace("\\\n", "").splitlines()
    return [line for line in lines if line and line[0] != "#" and not re.search(r"nv\w+enc", line)]


class Cookbook(unittest.TestCase):
    def run_here(self, command):
        result = subprocess.run(
            shlex.split(command),
            cwd=self.folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        self.assertNotIn("ERROR", result.stdout + result.stderr, command)
        return result.stdout

    def stream(self, name, kind="v"):
        listing = self.run_here(f"ffprobe -show_streams -select_streams {kind} -of json {name}")
        return json.loads(listing)["streams"][0]

    def checksums(self, name):
        lines = self.run_here(f"ffmpeg -i {name} -f framemd5 -").splitlines()
        return [line.split()[-1] for line in lines if line[0] != "#"]

    def make_inputs(self):
        (self.folder / "scans").mkdir()
        self.run_here(f"ffmpeg {PICTURES.format('1998x1080')} -pix_fmt rgb24 reel.mxf")
        shutil.copy(self.folder / "reel.mxf", self.folder / "stereo.mxf")
        for name in ("master.mxf", "master.mov", "scans/%04d.jp2"):
            self.run_here(
                f"ffmpeg {PICTURES.format('320x240')} {BT709} -pix_fmt yuv422p10le {name}"
            )
        self.make_package()

    def make_package(self):
        """Two reels, each of the same two files."""
        film = self.folder / "Feature_OV"
        film.mkdir()
        shutil.copy(self.folder / "reel.mxf", film / "1")
        sound, codec = "-f lavfi -i sine=r=48000:d=0.12", "-ac 6 -c:a pcm_s24le"
        self.run_here(f"ffmpeg {sound} {PICTURES.format('64x48')} {codec} -f mxf {film.name}/2")
        assets = "".join(
            f"<Asset><Id>{n:032}</Id><ChunkList><Chunk><Path>{n}</Path></Chunk></ChunkList></Asset>"
            for n in (1, 2, 3)
        )
        (film / "ASSETMAP").write_text(f"<AssetMap><AssetList>{assets}</AssetList></AssetMap>")
        length = "<EditRate>25 1</EditRate><IntrinsicDuration>3</IntrinsicDuration>"
        reel = (
            f"<Reel><AssetList><MainPicture><Id>{1:032}</Id>{length}</MainPicture>"
            f"<MainSound><Id>{2:032}</Id>{length}</MainSound></AssetList></Reel>"
        )
        playlist = f"<Id>{3:032}</Id><ReelList>{reel * 2}</ReelList>"
        (film / "3").write_text(f"<CompositionPlaylist>{playlist}</CompositionPlaylist>")

    def test_recipes(self):
        with tempfile.TemporaryDirectory() as folder:
            self.folder = Path(folder)
            self.make_inputs()
            for recipe in recipes():
                self.run_here(recipe.replace("/films", folder))
            feature, sound = self.stream("feature.mov", "v"), self.stream("feature.mov", "a")
            self.assertEqual(feature["nb_frames"], "6")
            self.assertEqual(feature["tags"]["timecode"], "00:00:00:00")
            self.assertEqual((sound["channels"], sound["duration"]), (2, "0.240000"))
            proxy = self.stream("proxy.mov")
            self.assertEqual((proxy["width"], proxy["height"]), (998, 540))
            self.assertEqual((proxy["codec_name"], proxy["color_transfer"]), ("prores", "bt709"))
            self.assertEqual(self.stream("thumbnail.png")["height"], 270)
            source = self.checksums("master.mxf")
            self.assertEqual(len(source), 3)
            for name in ("master.mkv", "scans.mkv", "rewrapped.mxf", "ht.mxf"):
                self.assertEqual(self.checksums(name), source, name)
            self.assertLessEqual((self.folder / "imf_000002.j2c").stat().st_size, 20000)


if __name__ == "__main__":
    has_libav = subprocess.call(["gst-inspect-1.0", "--exists", "avenc_ffv1"]) == 0
    if not (has_libav and shutil.which("ffmpeg")):
        print("FFmpeg or gst-libav is not installed")
        sys.exit(1 if os.environ.get("CUDAINTRA_REQUIRE_TOOLS") == "1" else SKIPPED)
    unittest.main()
