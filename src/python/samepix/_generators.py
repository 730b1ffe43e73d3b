"""The generators of torch, random and NumPy, as the steps in C draw from them."""

import contextlib
import functools
import random
import sys
from array import array
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

ASK_EXP, ASK_GAUSSIAN_V1, ASK_GAUSSIAN_V2, ASK_PERSPECTIVE = range(4)
TORCH_STATE_BYTES = 5056
# For steps that draw nothing, which need no torch.
NO_HOST = (None,) * 6


def torch() -> Any:
    """Only a transform leads here, so the user has imported it."""
    return sys.modules["torch"]


def ask(question: int, packed: bytes) -> bytes:
    """What only torch computes to the bit."""
    given, functional = array("d", packed), sys.modules["torchvision.transforms.functional"]
    if question == ASK_EXP:
        answer = torch().exp(torch().tensor([given[0]], dtype=torch().float32)).tolist()
    elif question == ASK_PERSPECTIVE:
        corners = [[int(x), int(y)] for x, y in zip(given[::2], given[1::2], strict=True)]
        answer = functional._get_perspective_coeffs(corners[:4], corners[4:])
    else:
        is_v1 = question == ASK_GAUSSIAN_V1
        module = functional.F_t if is_v1 else sys.modules["torchvision.transforms.v2.functional._misc"]
        weights = module._get_gaussian_kernel1d
        place = (torch().float32, torch().device("cpu"))[: weights.__code__.co_argcount - 2]
        answer = weights(int(given[0]), given[1], *place).tolist()
    return array("d", answer).tobytes()


def address_of(generator: Any) -> int:
    return int(generator.ctypes.state_address) if type(generator) is np.random.MT19937 else 0


def host_of(generator: Any, python: Any, get_numpy: Callable[[], Any]) -> tuple[Any, ...]:
    """What C takes: torch's Generator, a random.Random, and a way to NumPy's bit generator."""
    words: Any = super(random.Random, python)
    return generator, python, words.getstate, words.setstate, lambda: address_of(get_numpy()), ask


@functools.cache
def host() -> tuple[Any, ...]:
    """The process's own."""
    return host_of(torch().default_generator, random.random.__self__, np.random.get_bit_generator)  # type: ignore[attr-defined]


@functools.cache
def obstacle() -> str | None:
    """Why no step can draw in C here."""
    if len(torch().get_rng_state()) != TORCH_STATE_BYTES:
        return "torch's generator has changed"
    # These differ unless the product and the sum are rounded once, as with AVX2.
    values = (
        torch()
        .empty(64, dtype=torch().float32)
        .uniform_(0.3, 1.9, generator=torch().Generator().manual_seed(0))
    )
    shares = torch().rand(64, dtype=torch().float32, generator=torch().Generator().manual_seed(0)).double()
    low, high = np.float32(0.3), np.float32(1.9)
    if not values.equal((shares * float(high - low) + float(low)).float()):
        return "torch rounds its draws otherwise on this processor"
    return None


@contextlib.contextmanager
def borrowed() -> Iterator[None]:
    states = torch().get_rng_state(), random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        torch().set_rng_state(states[0])
        random.setstate(states[1])
        np.random.set_state(states[2])


def seed(number: int) -> None:
    torch().default_generator.manual_seed(number)
    random.seed(number)
    np.random.seed(number + 1)


def next_draws() -> tuple[Any, ...]:
    """Two runs that leave the same have drawn alike."""
    return torch().randn(3, device="cpu").tolist(), random.gauss(0, 1), random.random(), np.random.random()
