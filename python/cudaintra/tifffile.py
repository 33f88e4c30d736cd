"""Regions of tiled TIFF files, such as Aperio's slides, through tifffile."""

from itertools import product
from typing import Any

import numpy as np
import tifffile

from ._decoder import decoder_for
from ._engine import Device
from ._errors import Error
from ._options import Options, Region, checked_regions
from ._sources import FilePath, Named, is_path

# JPEG 2000 as Aperio's YCbCr, as lossy, as Aperio's RGB and as registered, and JPEG XR.
_APERIO_YCBCR = 33003
_COMPRESSIONS = (_APERIO_YCBCR, 33004, 33005, 34712, 22610, 34934)
_TILES_IN_BATCH = 256


def read_region(
    source: FilePath | Any,
    region: Region,
    *,
    level: int = 0,
    series: int = 0,
    device: Device = "cpu",
) -> Any:
    """Decodes the tiles under (x, y, width, height), in that level's pixels, into an HWC array.

    `source` is a path, a TiffFile or a TiffPage. YCbCr becomes RGB. What lies outside the image, or
    in a tile that the file lacks, is zero.
    """
    if is_path(source):
        with tifffile.TiffFile(source) as file:
            return read_region(file, region, level=level, series=series, device=device)
    if isinstance(source, tifffile.TiffFile):
        pages = source.series[series].levels[level].pages
        if len(pages) != 1:
            raise ValueError(f"the level has {len(pages)} pages; give one of them")
        source = pages[0]
    x, y, width, height = checked_regions([region], pad=True)[0]
    return _Mosaic(source, x, y, width, height).fill(device)


class _Mosaic:
    def __init__(self, page: Any, x: int, y: int, width: int, height: int) -> None:
        self.page, self.facts, self.x, self.y = page, page.keyframe, x, y
        facts = self.facts
        if facts.compression not in _COMPRESSIONS or not facts.is_tiled or facts.imagedepth != 1:
            raise Error("the page is not in flat tiles of JPEG 2000 or JPEG XR", "unsupported")
        self.pixels = np.zeros((height, width, facts.samplesperpixel), facts.dtype)
        self.rows = range(max(y, 0), min(y + height, facts.imagelength))
        self.columns = range(max(x, 0), min(x + width, facts.imagewidth))
        self.planes = facts.samplesperpixel if facts.planarconfig == 2 else 1

    def fill(self, device: Device) -> Any:
        facts = self.facts
        is_ycbcr = self.planes == 1 and (
            facts.compression == _APERIO_YCBCR or facts.photometric == 6
        )
        options: Options = (
            {"color": "rgb", "assume": "sycc"} if is_ycbcr and facts.samplesperpixel == 3 else {}
        )
        tiles = self.tiles()
        groups = [tiles[i : i + _TILES_IN_BATCH] for i in range(0, len(tiles), _TILES_IN_BATCH)]
        batches = decoder_for(device).batches(map(self.read, groups), host=True, **options)
        for group, batch in zip(groups, batches, strict=True):
            for (_, plane, top, left), tile in zip(group, batch, strict=True):
                self.paste(np.atleast_3d(tile), plane, top, left)
        return self.pixels[..., 0] if facts.samplesperpixel == 1 else self.pixels

    def tiles(self) -> list[tuple[int, int, int, int]]:
        """The number, the plane and the top left corner of each that the file has."""
        facts = self.facts
        if not self.rows or not self.columns:
            return []
        height, width = facts.tilelength, facts.tilewidth
        down, across = -(-facts.imagelength // height), -(-facts.imagewidth // width)
        cells = product(
            range(self.planes),
            range(self.rows[0] // height, self.rows[-1] // height + 1),
            range(self.columns[0] // width, self.columns[-1] // width + 1),
        )
        tiles = [
            ((plane * down + row) * across + column, plane, row * height, column * width)
            for plane, row, column in cells
        ]
        return [tile for tile in tiles if self.page.databytecounts[tile[0]] > 0]

    def read(self, tiles: list[tuple[int, int, int, int]]) -> list[Named]:
        page, numbers = self.page, [tile[0] for tile in tiles]
        file = page.parent.filehandle
        offsets, sizes = (
            [table[i] for i in numbers] for table in (page.dataoffsets, page.databytecounts)
        )
        # They come in the order of the file.
        found = {index: data for data, index in file.read_segments(offsets, sizes, lock=file.lock)}
        return [
            Named(f"{file.name}: tile {number}", found[i] or b"")
            for i, number in enumerate(numbers)
        ]

    def paste(self, tile: Any, plane: int, top: int, left: int) -> None:
        facts = self.facts
        y0, y1 = max(top, self.rows.start), min(top + facts.tilelength, self.rows.stop)
        x0, x1 = max(left, self.columns.start), min(left + facts.tilewidth, self.columns.stop)
        channels = facts.samplesperpixel // self.planes
        part = tile[y0 - top : y1 - top, x0 - left : x1 - left]
        if part.shape != (y1 - y0, x1 - x0, channels) or not np.can_cast(tile.dtype, facts.dtype):
            raise Error(f"the tile at {left},{top} is {tile.shape} {tile.dtype}, unlike its page")
        self.pixels[
            y0 - self.y : y1 - self.y, x0 - self.x : x1 - self.x, plane : plane + channels
        ] = part
