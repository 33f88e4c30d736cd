import mmap
import subprocess

import imagecodecs
import numpy as np
import OpenEXR
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import classic, from_planes, picture, reduced, rgb_of

import cudaintra


def assert_same(actual, expected):
    assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2"])
@pytest.mark.parametrize("shape", [(1, 1), (33, 47), (20, 31, 3), (9, 12, 4)], ids=str)
def test_gives_the_source_of_openjpeg(device, shape, dtype):
    image = picture(*shape, dtype=dtype)
    assert_same(cudaintra.decode(classic(image), device=device), image)


def test_gives_the_source_of_jxrlib(device):
    image = picture(40, 50, 3)
    assert_same(cudaintra.decode(imagecodecs.jpegxr_encode(image, level=1.0), device=device), image)


def test_takes_any_buffer_or_path(tmp_path):
    image, path = picture(8, 9), tmp_path / "é \udcff.j2k"
    path.write_bytes(data := classic(image))
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        for source in (
            bytearray(data),
            memoryview(data),
            np.frombuffer(data, "u1"),
            mapped,
            path,
            str(path),
        ):
            assert_same(cudaintra.decode(source), image)
    with pytest.raises(FileNotFoundError):
        cudaintra.decode(tmp_path / "absent.jp2")


def test_reduces_as_openjpeg(device):
    data = classic(picture(150, 131, 3), resolutions=3)
    assert_same(cudaintra.decode(data, reduce=1, device=device), reduced(data, 1))


def test_layouts_and_channels(device):
    image = picture(10, 12, 13, dtype="u2")
    data = classic(image, planar=False)
    assert_same(cudaintra.decode(data, layout="chw", device=device), image.transpose(2, 0, 1))
    assert_same(cudaintra.decode(data, channels=[3, 2, 12], device=device), image[..., [3, 2, 12]])
    assert_same(cudaintra.decode(data, channels=[7], device=device), image[..., 7])
    with pytest.raises(cudaintra.Error, match="no channel 13"):
        cudaintra.decode(data, channels=[13])
    with pytest.raises(cudaintra.Error, match="13 bands"):
        cudaintra.decode(data, color="rgb")
    assert cudaintra.info(data).color is None


@pytest.mark.parametrize(
    ("assume", "weights", "is_full"),
    [
        ("sycc", (0.299, 0.114), True),
        ("bt601", (0.299, 0.114), False),
        ("bt709", (0.2126, 0.0722), False),
        ("bt2020", (0.2627, 0.0593), False),
    ],
    ids=str,
)
@pytest.mark.parametrize("chroma", [(24, 32), (24, 16), (12, 16)], ids=str)
def test_converts_what_a_tile_is_said_to_hold(device, chroma, assume, weights, is_full):
    planes = [picture(24, 32), picture(*chroma, seed=1), picture(*chroma, seed=2)]
    rgb = cudaintra.decode(from_planes(planes), color="rgb", assume=assume, device=device)
    assert_allclose(rgb, rgb_of(*planes, weights, is_full), atol=0.51)


def test_a_subsampled_image_is_rgb_or_planes(device, cases):
    assert cudaintra.decode(cases / "ycbcr422-tile.j2k", device=device).shape == (64, 64, 3)
    planes = [picture(24, 32), picture(12, 16, seed=1), picture(12, 16, seed=2)]
    for actual, expected in zip(
        cudaintra.decode(from_planes(planes), layout="planes", device=device), planes, strict=True
    ):
        assert_same(actual, expected)


@pytest.mark.parametrize(
    ("name", "color"),
    [("lab.jp2", 255), ("cmy.jp2", 255), ("late-colr.jp2", 200), ("flat.jxr", (40, 0, 77))],
    ids=str,
)
def test_rgb_is_what_the_elements_show(device, cases, name, color):
    rgb = cudaintra.decode(cases / name, color="rgb", device=device)
    assert_allclose(rgb, np.broadcast_to(color, (*rgb.shape[:2], 3)), atol=3)


def test_rgb_has_three_channels(device, cases):
    grey, rgba = picture(5, 6), picture(5, 6, 4)
    assert_same(cudaintra.decode(classic(grey), color="rgb", device=device), np.dstack([grey] * 3))
    assert_same(cudaintra.decode(classic(rgba), color="rgb", device=device), rgba[..., :3])
    with pytest.warns(cudaintra.ColorWarning, match="ICC profile is not applied"):
        cudaintra.decode(cases / "singular-profile.jp2", color="rgb")


def test_a_palette_can_stay_unapplied(device, cases):
    data = (cases / "wide-palette.jp2").read_bytes()
    indices = imagecodecs.jpeg2k_decode(data[data.index(b"jp2c") + 4 :])
    assert_same(cudaintra.decode(data, color="indices", device=device), indices)
    assert np.atleast_3d(cudaintra.decode(data, device=device))[0, ::8, 0].tolist() == [
        63,
        127,
        191,
        255,
    ]


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_floats_are_normalised_and_scaled(device, dtype):
    image = picture(9, 14, 3, dtype="u2") >> 4
    scale, offset = np.float32([1, 4.5, -2]), np.float32([0, -2, 0.25])
    floats = cudaintra.decode(
        classic(image, bitspersample=12), dtype=dtype, scale=scale, offset=offset, device=device
    )
    assert_same(floats, (image.astype("f4") / 4095 * scale + offset).astype(dtype))
    signed = picture(9, 14, dtype="i1")
    assert_same(
        cudaintra.decode(classic(signed), dtype=dtype, device=device), (signed / 128).astype(dtype)
    )


def test_crops_of_one_size_stack_wherever_they_lie(device):
    data = from_planes([picture(40, 48), picture(20, 24, seed=1), picture(20, 24, seed=2)])
    around = np.pad(cudaintra.decode(data), ((20, 20), (20, 20), (0, 0)))
    regions = [(x, y, 15, 14) for x in (-7, 0, 3, 41) for y in (-13, 1, 30)]
    batch = cudaintra.Decoder(device).decode([data] * 12, regions=regions, pad=True, host=True)
    assert_same(
        batch.stack(),
        np.stack([around[y + 20 : y + 34, x + 20 : x + 35] for x, y, _, _ in regions]),
    )


@pytest.mark.parametrize("dtype", ["u4", "i4"])
@pytest.mark.parametrize("shape", [(70, 45), (33, 70, 3)], ids=str)
def test_gives_the_32_bits_of_openjph(device, shape, dtype):
    image = picture(*shape, dtype=dtype)
    assert_same(
        cudaintra.decode(imagecodecs.htj2k_encode(image, reversible=True), device=device), image
    )


@pytest.mark.parametrize("name", ["exr-half.j2c", "exr-float.j2c"])
def test_floats_by_nlt_are_openjphs(device, cases, name):
    ours = cudaintra.decode(cases / name, device=device)
    theirs = imagecodecs.htj2k_decode((cases / name).read_bytes(), planar=False)
    assert ours.dtype.kind == "f"
    assert_same(ours.view(theirs.dtype).view(f"u{ours.itemsize}"), theirs.view(f"u{ours.itemsize}"))


def chunk_of(channels, folder):
    header = {"compression": OpenEXR.HTJ2K256_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, dict(channels)).write(str(folder / "a.exr"))
    data = (folder / "a.exr").read_bytes()
    return data[data.index(b"\xff\x4f\xff\x51") :]


def waves(dtype):
    y, x = np.mgrid[:60, :90]
    values = (np.sin(x / 9) * np.exp(y / 8) * (x < 45)).astype(dtype)
    values[0, :5] = [-0.0, np.inf, -np.inf, np.nan, np.finfo(dtype).smallest_subnormal]
    return values


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_gives_the_source_of_an_openexr_chunk(device, tmp_path, dtype):
    image = np.dstack([waves(dtype), -waves(dtype), waves(dtype)[::-1]])
    decoded = cudaintra.decode(chunk_of({"RGB": image}, tmp_path), device=device)
    assert (decoded.dtype, decoded.tobytes()) == (image.dtype, image.tobytes())


def test_channels_of_several_types(device, tmp_path):
    channels = {"A": waves("f2"), "B": waves("f4"), "C": np.full((60, 90), 2**32 - 2, "u4")}
    data = chunk_of(channels, tmp_path)
    assert_same(
        cudaintra.decode(data, channels=[0, 1], device=device),
        np.dstack([channels["A"], channels["B"]]),
    )
    assert_same(cudaintra.decode(data, channels=[2], device=device), channels["C"])
    with pytest.raises(cudaintra.Error, match="choose some"):
        cudaintra.decode(data)
    assert cudaintra.info(data).shape == (60, 90, 3)


def test_info(cases):
    facts = cudaintra.info(
        from_planes([picture(40, 64), picture(40, 32), picture(40, 32)], "-t", "32,16")
    )
    assert (facts.shape, facts.dtype, facts.color) == ((40, 64, 3), "u1", "yuv")
    assert (facts.levels, facts.reversible, facts.tile_grid, facts.tile_shape) == (
        2,
        True,
        (3, 2),
        (16, 32),
    )
    assert (facts.subsampling, facts.icc_profile) == (((1, 1), (1, 2), (1, 2)), None)
    assert not cudaintra.info(classic(picture(40, 40), level=30, reversible=False)).reversible
    assert cudaintra.info(cases / "singular-profile.jp2").icc_profile[36:40] == b"acsp"
    assert cudaintra.info(cases / "tiled-20480.j2k").shape[:2] == (20480, 20480)


def test_an_open_image_is_sliced_as_an_array(device):
    data = classic(whole := picture(150, 131, 3), resolutions=3)
    image = cudaintra.open(data, device=device)
    half = reduced(data, 1)
    assert (image.shape, image.level(1).shape) == (whole.shape, half.shape)
    for key in (
        np.s_[5:20, 7:9],
        np.s_[-3:],
        np.s_[4, ::-7],
        np.s_[..., 1],
        np.s_[9:3],
        np.s_[60:999, -1, :2],
    ):
        assert_same(image[key], whole[key])
        assert_same(image.level(1)[key], half[key])
    with pytest.raises(IndexError):
        image[150]


def test_levels_of_an_image_with_an_offset():
    data = from_planes([picture(30, 42)], "-d", "3,5")
    assert_same(np.asarray(cudaintra.open(data).level(2)), cudaintra.decode(data, reduce=2))


def test_a_window_on_an_image_past_the_limit(cases):
    with pytest.raises(cudaintra.Error, match="pixels exceed") as caught:
        cudaintra.decode(cases / "tiled-20480.j2k")
    assert caught.value.kind == "over a limit"
    window = cudaintra.open(cases / "tiled-20480.j2k")[10000:10512, 10000:10512]
    assert window.shape[:2] == (512, 512)
    assert (window == 200).all()


def test_bad_input_raises_and_damage_warns(device):
    with pytest.raises(cudaintra.Error, match="not JPEG 2000"):
        cudaintra.decode(b"GIF89a" * 9, device=device)
    data = classic(picture(64, 64))
    with pytest.warns(cudaintra.DamageWarning, match="cut short") as caught:
        assert cudaintra.decode(data[: len(data) // 2], device=device).shape == (64, 64)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "options",
    [
        {"layout": "nhwc"},
        {"color": "bgr"},
        {"dtype": "u1"},
        {"scale": 2},
        {"reduce": -1},
        {"region": (0, 0, 0, 4)},
        {"region": (-1, 0, 4, 4)},
        {"channels": []},
        {"device": "gpu"},
    ],
    ids=str,
)
def test_wrong_options_are_value_errors(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        cudaintra.decode(classic(picture(8, 8)), **options)


def test_the_c_sample_decodes_and_names_a_bad_file(program, tmp_path):
    image, path = picture(33, 40), tmp_path / "a.j2k"
    path.write_bytes(classic(image))
    run = subprocess.run(
        [program("CUDAINTRA_C_SAMPLE"), "--cpu", path, __file__],
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.returncode, run.stdout) == (
        1,
        f"{path}: 40x33x1, group 0, byte sum {image.sum()}\n",
    )
    assert f"{__file__}: " in run.stderr
