"""Plugins for pydicom 3, and whole series in one batch."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pydicom
from pydicom import uid
from pydicom.encaps import generate_frames
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.encoders import base as encoders

from ._decoder import decode, decoder_for
from ._encoder import encode
from ._engine import Device
from ._errors import Error
from ._image import info
from ._options import Options
from ._sources import FilePath, Named, is_path

_HTJ2K = (uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K)
_SYNTAXES = (uid.JPEG2000Lossless, uid.JPEG2000, *_HTJ2K)
# The codestream's own transform makes these, and decoding undoes it.
_TRANSFORMED = ("YBR_RCT", "YBR_ICT")
_LABEL = "cudaintra"

DECODER_DEPENDENCIES = dict.fromkeys(_SYNTAXES, ("cudaintra",))
ENCODER_DEPENDENCIES = dict.fromkeys(_HTJ2K, ("cudaintra",))

_plugin_device: Device = "cpu"


def is_available(syntax: str) -> bool:
    return syntax in _SYNTAXES


def register(device: Device = "cpu") -> None:
    """Adds plugins named "cudaintra". pydicom tries them last, unless it is given that name."""
    global _plugin_device
    _plugin_device = device
    coders: list[tuple[Any, str]] = [(get_decoder(syntax), "_decode_frame") for syntax in _SYNTAXES]
    coders += [(_encoder_of(syntax), "_encode_frame") for syntax in _HTJ2K]
    for coder, function in coders:
        if _LABEL not in coder.available_plugins:
            coder.add_plugin(_LABEL, (__name__, function))


def _encoder_of(syntax: uid.UID) -> Any:
    # pydicom 3.0 has no encoder for HTJ2K, and no public way to add one. PS3.5 Table 8.2.14-1
    # allows it what JPEG 2000 may have.
    like = uid.JPEG2000 if syntax == uid.HTJ2K else uid.JPEG2000Lossless
    encoders.ENCODING_PROFILES.setdefault(syntax, encoders.ENCODING_PROFILES[like])
    return encoders._PIXEL_DATA_ENCODERS.setdefault(syntax, (encoders.Encoder(syntax), "3.0"))[0]


def _options_for(samples: int, photometric: str, *, as_rgb: bool) -> Options:
    if samples == 1:
        # The dataset has the palette.
        return {"color": "indices"}
    is_ycbcr = photometric.startswith("YBR_FULL")
    return {"color": "rgb" if is_ycbcr and as_rgb else None, "assume": "sycc"}


def _decode_frame(source: bytes, runner: Any) -> bytearray:
    photometric = str(runner.photometric_interpretation)
    options = _options_for(runner.samples_per_pixel, photometric, as_rgb=False)
    image = decode(source, device=_plugin_device, **options)
    if image.shape[:2] != (runner.rows, runner.columns):
        raise Error(f"the frame has the shape {image.shape}, unlike its dataset")
    if image.ndim == 3:
        runner.set_option("planar_configuration", 0)
        # A subsampled frame has been converted too.
        if photometric in _TRANSFORMED or len(set(info(source).subsampling)) > 1:
            runner.set_option("photometric_interpretation", "RGB")
    runner.set_option("bits_allocated", 8 * image.itemsize)
    return bytearray(image)


def _encode_frame(source: bytes, runner: Any) -> bytes:
    depth, samples = runner.bits_stored, runner.samples_per_pixel
    if depth > 16:
        raise ValueError(f"up to 16 bits can be encoded, not {depth}")
    dtype = np.dtype(f"<{'i' if runner.pixel_representation else 'u'}{1 if depth <= 8 else 2}")
    flat, spare = np.frombuffer(source, dtype), 8 * dtype.itemsize - depth
    # The bits above those that are stored may be anything.
    flat = flat << spare >> spare
    size = (runner.rows, runner.columns)
    is_planar = samples > 1 and runner.planar_configuration == 1 and not runner.is_array
    photometric = str(runner.photometric_interpretation)
    quality = runner.get_option("quality")
    if quality is not None and runner.transfer_syntax != uid.HTJ2K:
        raise ValueError("a lossless transfer syntax takes no quality")
    if quality is None and photometric == "YBR_ICT":
        raise ValueError("YBR_ICT is lossy, and needs a quality")
    return encode(
        flat.reshape((samples, *size) if is_planar else (*size, samples)),
        layout="chw" if is_planar else "hwc",
        depth=depth,
        color="rgb" if photometric in _TRANSFORMED else None,
        quality=quality,
        profile="dicom",
        device=_plugin_device,
    )


def decode_series(
    datasets: Iterable[Any] | FilePath | pydicom.Dataset, *, device: Device = "cpu"
) -> Any:
    """Decodes all frames of one or more datasets or files in one batch, in the order given.

    Returns a NumPy array with a row for each frame, as `pixel_array` would give those. Raises Error
    if a frame has no picture, or the datasets' pixels differ in kind.
    """
    listed: Any = (
        [datasets] if is_path(datasets) or isinstance(datasets, pydicom.Dataset) else datasets
    )
    sources, kinds = [], set()
    for number, each in enumerate(listed):
        dataset = pydicom.dcmread(each) if is_path(each) else each
        sources += _frames_of(dataset, str(each) if is_path(each) else f"dataset {number}")
        kinds.add(
            (
                dataset.SamplesPerPixel,
                dataset.PhotometricInterpretation,
                dataset.PixelRepresentation,
                dataset.BitsAllocated,
            )
        )
    if len(kinds) != 1:
        raise Error(f"the datasets have {len(kinds)} kinds of pixels", "unsupported")
    samples, photometric, is_signed, bits = kinds.pop()
    batch = decoder_for(device).decode(
        sources, host=True, **_options_for(samples, photometric, as_rgb=True)
    )
    for error in batch.errors.values():
        raise error
    return _with_sign(batch.stack(), sources, bool(is_signed), bits)


def _frames_of(dataset: Any, name: str) -> list[Named]:
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax not in _SYNTAXES:
        raise Error(f"{name}: {syntax.name} is not JPEG 2000", "unsupported")
    count = int(dataset.get("NumberOfFrames") or 1)
    table = dataset.get("ExtendedOffsetTable")
    offsets = (table, dataset.ExtendedOffsetTableLengths) if table else None
    found = list(
        generate_frames(dataset.PixelData, number_of_frames=count, extended_offsets=offsets)
    )
    if len(found) != count:
        raise Error(f"{name}: it states {count} frames, but holds {len(found)}")
    return [Named(f"{name}: frame {number}", frame) for number, frame in enumerate(found)]


def _with_sign(frames: Any, sources: list[Named], is_signed: bool, bits: int) -> Any:
    """Writers get the codestream's sign wrong, so the dataset's counts."""
    kind = "i" if is_signed else "u"
    if frames.dtype.kind != kind:
        frames = frames.view(f"{kind}{frames.itemsize}")
        for frame, source in zip(frames, sources, strict=True):
            spare = 8 * frames.itemsize - info(source).depths[0]
            frame <<= spare
            frame >>= spare
    return frames.astype(f"{kind}{max(bits // 8, frames.itemsize)}", copy=False)
