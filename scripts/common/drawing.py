"""Test images that the scripts draw themselves."""

import numpy as np

from common.command import Array


def scene(width: int, height: int, channels: int = 3, seed: int = 0, grain: float = 0.02) -> Array:
    """Smooth shading, hard-edged discs and some grain, from 0 to 1. It compresses like a photograph."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[0:height, 0:width].astype(np.float32) / max(width, height)
    waves = random.uniform(2, 14, (channels, 3))
    image = np.dstack([0.5 + 0.4 * np.sin(a * x + c) * np.cos(b * y) for a, b, c in waves])
    for _ in range(12):
        centre_x, centre_y, radius = (
            random.uniform(0, x.max()),
            random.uniform(0, y.max()),
            random.uniform(0.03, 0.15),
        )
        image[np.hypot(x - centre_x, y - centre_y) < radius] = random.uniform(-0.3, 1.3, channels)
    result: Array = np.clip(image + random.normal(0, grain, (height, width, 1)), 0, 1)
    return result


def scene_bytes(width: int, height: int, channels: int = 3, seed: int = 0, grain: float = 0.02) -> Array:
    result: Array = np.rint(scene(width, height, channels, seed, grain) * 255).astype(np.uint8)
    return result
