"""Draws the small images and arrays in tests/inputs."""

import subprocess

import numpy as np
from PIL import Image, ImageCms

from common.command import ROOT
from common.drawing import scene, scene_bytes

INPUTS = ROOT / "tests" / "inputs"
WIDTH, HEIGHT = 61, 47
ORIENTATION = 0x0112


def picture(channels: int) -> Image.Image:
    return Image.fromarray(scene_bytes(WIDTH, HEIGHT, channels, seed=channels).squeeze())


def draw_pngs() -> None:
    import png

    for name, channels in {"gray": 1, "gray-alpha": 2, "rgb": 3, "rgba": 4}.items():
        picture(channels).save(INPUTS / f"{name}.png")
    picture(1).convert("1").save(INPUTS / "bilevel.png")
    picture(3).quantize(13).save(INPUTS / "palette.png", transparency=bytes([0, 90, 180]))
    picture(3).save(INPUTS / "keyed.png", transparency=picture(3).getpixel((5, 5)))
    for name, channels, depth, interlace in [
        ("gray16", 1, 16, False),
        ("rgb16", 3, 16, False),
        ("gray2", 1, 2, True),
        ("interlaced", 3, 8, True),
    ]:
        samples = np.rint(scene(31, 23, channels) * (2**depth - 1)).astype(np.uint16)
        writer = png.Writer(31, 23, greyscale=channels == 1, bitdepth=depth, interlace=interlace)
        with open(INPUTS / f"{name}.png", "wb") as file:
            writer.write(file, samples.reshape(23, -1).tolist())


def draw_jpegs() -> None:
    picture(3).save(INPUTS / "rgb.jpg", quality=85)
    picture(1).save(INPUTS / "gray.jpg")
    picture(3).save(INPUTS / "progressive.jpg", progressive=True, subsampling="4:2:2")
    Image.frombytes("CMYK", (WIDTH, HEIGHT), picture(4).tobytes()).save(INPUTS / "cmyk.jpg")
    Image.fromarray(scene_bytes(331, 250, grain=0.01)).save(INPUTS / "photo.jpg")
    exif = Image.Exif()
    exif[ORIENTATION], exif[0x010F] = 6, "a camera's maker"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # A profile holds the time when it was made.
    profile = profile[:24] + bytes(12) + profile[36:]
    picture(3).save(INPUTS / "rotated.jpg", exif=exif, icc_profile=profile)
    subprocess.run(
        ["jpegtran", "-arithmetic", "-outfile", INPUTS / "arithmetic.jpg", INPUTS / "rgb.jpg"], check=True
    )


def draw_arrays() -> None:
    np.save(INPUTS / "ramp.npy", np.arange(216, dtype=np.uint8).reshape(3, 9, 8))
    values = scene(24, 18, grain=0.2)
    for name, scale in {"u1": 255, "u2": 65535, "i4": -(10**8), "f2": 1, "f4": 1, "f8": 1}.items():
        np.save(INPUTS / f"{name}.npy", (values * scale).astype(name))
    small = values[:5, :6].astype(np.float32)
    np.save(INPUTS / "small.npy", small)
    np.save(INPUTS / "fortran.npy", np.asfortranarray(small))
    np.save(INPUTS / "big-endian.npy", small.astype(">f4"))
    for version in (2, 3):
        with open(INPUTS / f"version{version}.npy", "wb") as file:
            np.lib.format.write_array(file, small, (version, 0))
    np.save(INPUTS / "flat.npy", values[..., 0].astype(np.float32))
    np.save(
        INPUTS / "batch.npy", scene(9, 7, 10).astype(np.float32).transpose(2, 0, 1).reshape(2, 5, 7, 9).copy()
    )
    np.save(INPUTS / "objects.npy", np.array([[None, 1]], object))
    np.save(INPUTS / "int64.npy", np.zeros((2, 2), np.int64))
    special = values[:10, :12].astype(np.float32)
    special[2, 3, 0], special[7, 8, 1], special[5, 1, 2] = np.nan, np.inf, -np.inf
    np.save(INPUTS / "non-finite.npy", special)
    np.save(INPUTS / "thin.npy", special[2:4])


if __name__ == "__main__":
    INPUTS.mkdir(exist_ok=True)
    draw_pngs()
    draw_jpegs()
    draw_arrays()
