"""How a chunk of a Zarr array becomes one image."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray


def layout_of(planar: bool) -> Literal["chw", "hwc"]:
    return "chw" if planar else "hwc"


def image_of(chunk: NDArray[Any], planar: bool) -> NDArray[Any]:
    """Dimensions of length 1 go, and any others beyond three are stacked as rows."""
    image: NDArray[Any] = np.atleast_2d(np.squeeze(chunk))
    if image.ndim <= 3:
        return image
    return image.reshape((len(image), -1, image.shape[-1]) if planar else (-1, *image.shape[-2:]))
