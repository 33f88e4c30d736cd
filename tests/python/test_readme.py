import importlib.util
import re
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal
from pictures import classic, picture


def test_the_example_runs_as_written(cases, tmp_path, monkeypatch):
    """Without PyTorch, which is too large to install for this, NumPy takes the tensor."""
    if importlib.util.find_spec("torch") is None:
        monkeypatch.setitem(sys.modules, "torch", np)
    monkeypatch.chdir(tmp_path)
    Path("scan.jp2").write_bytes(classic(picture(100, 120, 3), codecformat="jp2", resolutions=3))
    Path("slide.jp2").symlink_to(cases / "tiled-20480.j2k")
    Path("tiles").mkdir()
    tiles = [picture(32, 32, 3, seed=seed) for seed in range(3)]
    for number, tile in enumerate(tiles):
        Path(f"tiles/{number}.j2k").write_bytes(classic(tile))
    names = {}
    exec(
        re.search(r"```python\n(.*?)```", (cases.parents[1] / "README.md").read_text(), re.DOTALL)[
            1
        ],
        names,
    )
    assert (names["image"].shape, names["window"].shape[:2]) == ((50, 60, 3), (512, 512))
    assert_array_equal(names["tensor"].tolist(), tiles)
    assert_array_equal(names["cudaintra"].decode(names["data"]), names["image"])
