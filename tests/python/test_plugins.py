"""Against the real pydicom, tifffile, numcodecs and Zarr."""

import imagecodecs
import imagecodecs.numcodecs
import numcodecs
import numpy as np
import pydicom
import pytest
import tifffile
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from pictures import classic, from_planes, picture, rgb_of
from pydicom import uid
from pydicom.data import get_testdata_file
from pydicom.encaps import encapsulate, generate_frames
from pydicom.pixels import pixel_array

import cudaintra

HTJ2K = [uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K]
BT601 = (0.299, 0.114)


@pytest.fixture(autouse=True)
def _registered():
    cudaintra.pydicom.register()
    cudaintra.numcodecs.register()


def dataset_of(frames, photometric, bits, syntax=None, coded=None):
    dataset = pydicom.Dataset()
    dataset.set_pixel_data(frames, photometric.replace("_RCT", "_FULL"), bits)
    dataset.PhotometricInterpretation = photometric
    if syntax:
        dataset.file_meta.TransferSyntaxUID, dataset.PixelData = syntax, encapsulate(coded)
    return dataset


@pytest.mark.parametrize("syntax", [uid.JPEG2000Lossless, uid.JPEG2000, *HTJ2K])
def test_pydicom_decodes_each_syntax(syntax):
    frames = np.stack([picture(20, 30, 3, seed=seed) for seed in range(3)])
    encode = (
        (lambda frame: imagecodecs.htj2k_encode(frame, reversible=True))
        if syntax in HTJ2K
        else classic
    )
    dataset = dataset_of(frames, "YBR_RCT", 8, syntax, [bytes(encode(frame)) for frame in frames])
    assert_array_equal(pixel_array(dataset, decoding_plugin="cudaintra"), frames, strict=True)
    assert_array_equal(
        cudaintra.pydicom.decode_series([dataset, dataset]), np.concatenate([frames, frames])
    )


@pytest.mark.parametrize(
    "name",
    [
        "MR_small_jp2klossless.dcm",
        "J2K_pixelrep_mismatch.dcm",
        "JPEG2000.dcm",
        "693_J2KI.dcm",
        "examples_jpeg2k.dcm",
    ],
)
def test_pydicoms_own_files_match_its_pillow_plugin(device, name):
    path = get_testdata_file(name, download=False)
    expected = pixel_array(path, decoding_plugin="pillow")
    is_lossy = pydicom.dcmread(path).file_meta.TransferSyntaxUID == uid.JPEG2000
    ours = pixel_array(path, decoding_plugin="cudaintra")
    assert_allclose(ours.astype(int), expected, atol=int(is_lossy))
    assert_array_equal(cudaintra.pydicom.decode_series(path, device=device)[0], ours, strict=True)


@pytest.mark.parametrize("chroma", [(20, 32), (20, 16)], ids=str)
def test_dicom_ycbcr_becomes_rgb_once(chroma):
    planes = [picture(20, 32), picture(*chroma, seed=1), picture(*chroma, seed=2)]
    dataset = dataset_of(
        picture(20, 32, 3), "YBR_FULL", 8, uid.JPEG2000Lossless, [from_planes(planes)]
    )
    assert_allclose(
        pixel_array(dataset, decoding_plugin="cudaintra"), rgb_of(*planes, BT601, True), atol=0.6
    )
    assert_allclose(
        cudaintra.pydicom.decode_series(dataset)[0], rgb_of(*planes, BT601, True), atol=0.6
    )


@pytest.mark.parametrize("syntax", HTJ2K)
@pytest.mark.parametrize(
    ("frames", "photometric", "bits"),
    [
        (picture(2, 70, 90, dtype="i2") >> 4, "MONOCHROME2", 12),
        (picture(2, 20, 30, 3), "RGB", 8),
        (picture(2, 20, 30, 3), "YBR_RCT", 8),
    ],
    ids=["signed", "rgb", "rct"],
)
def test_pydicom_encodes_htj2k(syntax, frames, photometric, bits):
    dataset = dataset_of(frames, photometric, bits)
    if (syntax, photometric) == (uid.HTJ2K, "YBR_RCT"):
        dataset.PhotometricInterpretation = "YBR_ICT"
        dataset.compress(syntax, encoding_plugin="cudaintra", quality=100)
    else:
        dataset.compress(syntax, encoding_plugin="cudaintra")
    coded = list(generate_frames(dataset.PixelData, number_of_frames=2))
    decoded = np.array([imagecodecs.jpeg2k_decode(frame) for frame in coded], int)
    assert_allclose(
        decoded, frames, atol=4 if dataset.PhotometricInterpretation == "YBR_ICT" else 0
    )
    has_transform = coded[0][coded[0].index(b"\xff\x52") + 8]
    assert has_transform == (photometric == "YBR_RCT")


@pytest.mark.parametrize(
    "settings",
    [
        {"compression": "jpeg2000"},
        {"compression": "jpegxr", "compressionargs": {"level": 1.0}},
        {"compression": 33005},
    ],
    ids=str,
)
def test_a_region_of_a_tiff(device, tmp_path, settings):
    image = picture(100, 150, 3)
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(image, tile=(32, 48), subifds=1, photometric="rgb", **settings)
        file.write(image[::2, ::2], tile=(32, 48), subfiletype=1, photometric="rgb", **settings)
    region = cudaintra.tifffile.read_region(tmp_path / "a.tif", (40, -5, 120, 75), device=device)
    assert_array_equal(region, np.pad(image[:70, 40:], ((5, 0), (0, 10), (0, 0))), strict=True)
    assert_array_equal(
        cudaintra.tifffile.read_region(tmp_path / "a.tif", (0, 0, 75, 50), level=1), image[::2, ::2]
    )


def test_aperios_ycbcr_and_absent_tiles(tmp_path):
    planes = [picture(32, 32), picture(32, 16, seed=1), picture(32, 16, seed=2)]
    tiles = iter([b"", from_planes(planes)])
    tifffile.imwrite(
        tmp_path / "a.svs",
        tiles,
        shape=(32, 64, 3),
        dtype="u1",
        tile=(32, 32),
        compression=33003,
        photometric="rgb",
    )
    region = cudaintra.tifffile.read_region(tmp_path / "a.svs", (0, 0, 64, 32))
    assert not region[:, :32].any()
    assert_allclose(region[:, 32:], rgb_of(*planes, BT601, True), atol=0.51)


def test_a_tiff_of_separate_planes(tmp_path):
    image = picture(3, 40, 40, dtype="u2")
    tifffile.imwrite(
        tmp_path / "a.tif",
        image,
        tile=(32, 32),
        compression="jpeg2000",
        planarconfig="separate",
        photometric="rgb",
    )
    assert_array_equal(
        cudaintra.tifffile.read_region(tmp_path / "a.tif", (0, 0, 40, 40)), image.transpose(1, 2, 0)
    )


@pytest.mark.parametrize(
    ("chunks", "planar", "order"),
    [
        ((1, 32, 32, 3), False, "C"),
        ((2, 32, 32, 3), False, "C"),
        ((2, 40, 50, 1), True, "C"),
        ((1, 32, 20, 1), False, "F"),
    ],
    ids=str,
)
def test_zarr_stores_and_reads(tmp_path, chunks, planar, order):
    values = picture(2, 40, 50, 3, dtype="u2")
    codec = cudaintra.numcodecs.Codec(planar=planar)
    zarr.create_array(
        tmp_path, data=values, chunks=chunks, zarr_format=2, compressors=codec, order=order
    )
    assert_array_equal(zarr.open_array(tmp_path)[:], values)
    assert imagecodecs.htj2k_check((tmp_path / "0.0.0.0").read_bytes())


@pytest.mark.parametrize("dtype", ["u1", "i1", "<u2", ">i2"])
@pytest.mark.parametrize("shards", [None, (2, 32, 64, 3)])
@pytest.mark.parametrize("planar", [False, True])
def test_zarr_3_stores_and_reads(tmp_path, dtype, shards, planar):
    values = picture(2, 40, 50, 3, dtype="u2").astype(dtype)
    values[:, :16, :32] = 0
    with zarr.config.set({"codec_pipeline.batch_size": 5}):
        zarr.create_array(
            tmp_path,
            data=values,
            chunks=(2, 16, 32, 3),
            shards=shards,
            serializer=cudaintra.zarr.Codec(planar=planar),
            compressors=None,
        )
        assert_array_equal(zarr.open_array(tmp_path)[:], values)
        assert_array_equal(zarr.open_array(tmp_path)[1, 10:20, 30:], values[1, 10:20, 30:])


def test_zarr_3_chunks_are_plain_images(tmp_path):
    values, codec = picture(40, 50, 3), cudaintra.zarr.Codec()
    array = zarr.create_array(tmp_path, data=values, serializer=codec, compressors=None)
    chunk = tmp_path / "c/0/0/0"
    assert_array_equal(imagecodecs.htj2k_decode(chunk.read_bytes()), values)
    chunk.write_bytes(classic(values[:20]))
    with pytest.raises(cudaintra.Error, match=r"holds \(20, 50, 3\) of uint8"):
        array[:]
    with pytest.raises(ValueError, match="not float32"):
        zarr.create_array({}, shape=(4, 4), dtype="f4", serializer=codec)


@pytest.mark.parametrize(
    "codec",
    [
        imagecodecs.numcodecs.Jpeg2k(reversible=True),
        imagecodecs.numcodecs.Htj2k(reversible=True),
        imagecodecs.numcodecs.Jpegxr(level=1.0),
    ],
    ids=lambda codec: codec.codec_id,
)
def test_reads_the_chunks_of_imagecodecs(codec):
    cudaintra.numcodecs.register_as_imagecodecs()
    ours, chunk = numcodecs.get_codec(codec.get_config()), picture(32, 32, 3)
    assert isinstance(ours, cudaintra.numcodecs.Codec)
    assert ours.get_config() == codec.get_config()
    assert_array_equal(ours.decode(codec.encode(chunk), out=np.empty_like(chunk)), chunk)
