"""Training transforms of the real libraries: the usual recipes, and drawn ones."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
import timm.data
import torch
from PIL import Image, ImageFilter, ImageOps
from torchvision import transforms as v1
from torchvision.transforms import InterpolationMode, v2

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
WARP_FILTERS = [InterpolationMode.NEAREST, InterpolationMode.BILINEAR, InterpolationMode.BICUBIC]
RESIZE_FILTERS = [*WARP_FILTERS, InterpolationMode.BOX, InterpolationMode.HAMMING, InterpolationMode.LANCZOS]


def seed_all(seed: int) -> None:
    torch.manual_seed(seed)
    random.seed(seed)
    np.random.seed(seed)


def generator_states() -> tuple[Any, ...]:
    numpy: Any = np.random.get_state()
    return torch.get_rng_state().numpy().tobytes(), random.getstate(), numpy[1].tobytes(), numpy[2:]


class SometimesBlurred:
    def __init__(self, p: float) -> None:
        self.p = p

    def __call__(self, image: Image.Image) -> Image.Image:
        return (
            image.filter(ImageFilter.GaussianBlur(random.uniform(0.1, 2)))
            if random.random() <= self.p
            else image
        )


class SometimesSolarized:
    def __call__(self, image: Image.Image) -> Image.Image:
        return ImageOps.solarize(image) if random.random() < 0.2 else image


class Views:
    """DINO's recipe: two large views and eight small, with the user's own blur and solarization."""

    def __init__(self) -> None:
        def view(side: int, scale: tuple[float, float], *more: Any) -> Any:
            crop = v1.RandomResizedCrop(side, scale, interpolation=InterpolationMode.BICUBIC)
            jitter = v1.RandomApply([v1.ColorJitter(0.4, 0.4, 0.2, 0.1)], p=0.8)
            colors = v1.Compose([v1.RandomHorizontalFlip(), jitter, v1.RandomGrayscale(0.2)])
            return v1.Compose([crop, colors, *more, v1.Compose([v1.ToTensor(), v1.Normalize(MEAN, STD)])])

        self.first = view(224, (0.4, 1), SometimesBlurred(1))
        self.second = view(224, (0.4, 1), SometimesBlurred(0.1), SometimesSolarized())
        self.small = view(96, (0.05, 0.4), SometimesBlurred(0.5))

    def __call__(self, image: Image.Image) -> list[Any]:
        return [self.first(image), self.second(image), *(self.small(image) for _ in range(8))]


def v2_reference(from_tensor: bool = False) -> Any:
    """torchvision's references/classification, as it trained the V2 weights."""
    first = [v2.RandomResizedCrop(176, antialias=True), v2.RandomHorizontalFlip()]
    first.append(v2.TrivialAugmentWide(interpolation=InterpolationMode.BILINEAR))
    last = [
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize(MEAN, STD),
        v2.RandomErasing(0.1),
        v2.ToPureTensor(),
    ]
    return v2.Compose([*first, *([] if from_tensor else [v2.PILToTensor()]), *last])


def usual_recipes() -> dict[str, Any]:
    plain = [v1.RandomResizedCrop(224), v1.RandomHorizontalFlip(), v1.ToTensor(), v1.Normalize(MEAN, STD)]
    return {
        "ImageNet": v1.Compose(plain),
        "v2 reference": v2_reference(),
        "timm RandAugment": timm.data.create_transform(
            224,
            is_training=True,
            auto_augment="rand-m9-mstd0.5-inc1",
            interpolation="bicubic",
            re_prob=0.25,
            re_mode="pixel",
        ),
        "DINO": Views(),
    }


class Drawer:
    """Draws a composition, and follows what its image is by now."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.library = rng, rng.choice([v1, v2])
        self.kind, self.channels = "pillow", 3

    def size(self) -> Any:
        return self.rng.choice(
            [self.rng.randint(12, 70), (self.rng.randint(12, 70), self.rng.randint(12, 70))]
        )

    def fill(self) -> Any:
        several = tuple(self.rng.randrange(256) for _ in range(self.channels))
        return self.rng.choice([0, several[0], several if self.kind == "pillow" else 0])

    def chance(self) -> float:
        return self.rng.choice([1.0, 0.5, self.rng.random()])

    def geometry(self) -> list[Callable[[], Any]]:
        rng, library = self.rng, self.library
        filters = RESIZE_FILTERS if self.kind == "pillow" else WARP_FILTERS[1:]
        padding = rng.choice([rng.randint(0, 9), [rng.randint(0, 9) for _ in range(rng.choice([2, 4]))]])
        mode = rng.choice(["constant", "constant", "edge", "reflect", "symmetric"])
        scale, ratio = (
            (rng.uniform(0.05, 0.9), rng.choice([1.0, 1.5])),
            (rng.uniform(0.3, 1), rng.uniform(1, 3)),
        )
        return [
            lambda: library.Resize(self.size(), rng.choice(filters), antialias=True),
            lambda: library.Resize(30, rng.choice(filters), max_size=rng.randint(31, 50), antialias=True),
            lambda: library.CenterCrop(self.size()),
            lambda: library.Pad(padding, self.fill(), mode),
            lambda: library.RandomCrop(self.size(), rng.choice([None, padding]), True, self.fill(), mode),
            lambda: library.RandomResizedCrop(self.size(), scale, ratio, rng.choice(filters), antialias=True),
            lambda: library.RandomHorizontalFlip(self.chance()),
            lambda: library.RandomVerticalFlip(self.chance()),
        ]

    def colors(self) -> list[Callable[[], Any]]:
        rng, library = self.rng, self.library
        amounts = [rng.choice([0, rng.uniform(0, most)]) for most in (1.2, 1.2, 1.2, 0.5)]
        return [
            lambda: library.ColorJitter(*amounts),
            lambda: library.ColorJitter(0.4, 0.4, 0.4, 0.5),
            lambda: library.RandomGrayscale(self.chance()),
            lambda: library.RandomInvert(self.chance()),
            lambda: library.RandomPosterize(rng.randint(1, 8), self.chance()),
            lambda: library.RandomSolarize(rng.uniform(0, 255), self.chance()),
            lambda: library.RandomAdjustSharpness(rng.uniform(0, 3), self.chance()),
            lambda: library.RandomAutocontrast(self.chance()),
            lambda: library.RandomEqualize(self.chance()),
        ]

    def warps(self) -> list[Callable[[], Any]]:
        rng, library = self.rng, self.library
        sampling = {"interpolation": rng.choice(WARP_FILTERS), "fill": self.fill()}
        center = rng.choice([None, None, [rng.randint(0, 20), rng.randint(0, 20)]])
        degrees = rng.choice([0, 30, 180, (90, 90), (-90, -90), (180, 180), (10, 400)])
        translate, scale = rng.choice([None, (rng.random(), 0.2)]), rng.choice([None, (0.5, 2.0)])
        shear, bins = rng.choice([None, 20, (-5, 10, 0, 30)]), rng.choice([31, rng.randint(2, 40)])
        return [
            lambda: library.RandomRotation(degrees, expand=rng.random() < 0.4, center=center, **sampling),
            lambda: library.RandomAffine(degrees, translate, scale, shear, center=center, **sampling),
            lambda: library.RandomPerspective(rng.uniform(0, 0.7), self.chance(), **sampling),
            lambda: library.RandAugment(rng.randint(1, 4), rng.randrange(bins), bins, **sampling),
            lambda: library.TrivialAugmentWide(bins, **sampling),
            lambda: library.AutoAugment(rng.choice(list(v1.AutoAugmentPolicy)), **sampling),
        ]

    def step(self, depth: int = 0) -> Any:
        rng, library = self.rng, self.library
        makers = self.geometry()
        if self.kind == "pillow" or (self.kind == "u8" and library is v2):
            makers += self.colors()
        if self.kind == "pillow":
            makers += self.warps()
        else:
            values: list[Any] = [
                0,
                7,
                (1, 2, 3)[: self.channels],
                *(["random"] * 2 if self.kind == "f32" else []),
            ]
            makers += [
                lambda: library.RandomErasing(
                    self.chance(), (rng.choice([0.001, 0.1]), 0.4), value=rng.choice(values)
                )
            ] * 3
        if self.channels == 3:
            makers.append(
                lambda: library.GaussianBlur(rng.choice([3, 9, (5, 11), 23]), (0.1, rng.uniform(0.2, 5)))
            )
        if depth < 2 and rng.random() < 0.2:
            members = [self.step(depth + 1) for _ in range(rng.randint(1, 3))]
            weights = rng.choice([None, [rng.random() for _ in members]])
            groups = [library.RandomApply(members, self.chance()), library.RandomChoice(members, weights)]
            return rng.choice([*groups, library.RandomOrder(members), library.Compose(members)])
        return rng.choice(makers)()

    def conversion(self) -> Any:
        rng, library = self.rng, self.library
        if self.kind == "f32":
            return library.Normalize(MEAN[: self.channels], STD[: self.channels])
        if self.kind == "u8":
            self.kind = "f32"
            return rng.choice(
                [v2.ToDtype(torch.float32, scale=rng.random() < 0.8), v1.ConvertImageDtype(torch.float32)]
            )
        if rng.random() < 0.2:
            self.channels = rng.choice([1, 3])
            return library.Grayscale(self.channels)
        self.kind = rng.choice(["u8", "f32"])
        return v1.ToTensor() if self.kind == "f32" else rng.choice([library.PILToTensor(), v2.ToImage()])

    def composition(self) -> Any:
        count = self.rng.randint(1, 7)
        return self.library.Compose(
            [self.conversion() if self.rng.random() < 0.25 else self.step() for _ in range(count)]
        )


def drawn_timm(rng: random.Random) -> Any:
    size = rng.choice([48, (3, 40, 56)])
    if rng.random() < 0.2:
        mode, share = rng.choice(["center", "squash", "border"]), rng.choice([0.875, 0.95, 1.0])
        return timm.data.create_transform(
            size, crop_mode=mode, crop_pct=share, interpolation=rng.choice(["bilinear", "bicubic"])
        )
    extras = rng.choice(
        ["", "-inc1", "-mstd0.5-inc1", "-mstd101", "-mmax15-mstd4-p0.9", "-tweights", "-t3aw", "-t3a"]
    )
    policies = [
        None,
        *[f"rand-m{rng.randint(1, 14)}-n{rng.randint(1, 3)}{extras}"] * 5,
        "v0",
        "v0r",
        "original-mstd0.5",
        "originalr",
        "3a",
    ]
    return timm.data.create_transform(
        size,
        is_training=True,
        auto_augment=rng.choice(policies),
        interpolation=rng.choice(["bilinear", "bicubic", "random"]),
        vflip=rng.choice([0.0, 0.3]),
        grayscale_prob=rng.choice([0.0, 0.2]),
        gaussian_blur_prob=rng.choice([0.0, 0.0, 0.5]),
        re_prob=rng.choice([0.0, 0.25, 1.0]),
        re_mode=rng.choice(["const", "rand", "pixel"]),
        re_count=rng.randint(1, 3),
    )
