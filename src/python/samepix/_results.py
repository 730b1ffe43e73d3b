"""What the C API returns, as NumPy arrays and named tuples."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np

from samepix._errors import Error, OptionError, about
from samepix._sources import BF16, DTYPES

if TYPE_CHECKING:
    from samepix._core import Place, Result, Tensor

Output = TypeVar("Output")

# NumPy has no bfloat16, so such a result comes as its bits.
RESULT_DTYPES = DTYPES | {BF16: np.dtype(np.uint16)}
FLIP_NAMES: dict[int, Literal["h", "v"]] = {2: "h", 3: "v"}


class Batch(NamedTuple, Generic[Output]):
    """The result of a batch that skips bad inputs."""

    data: Output
    kept: list[int]
    """For each row, the index of its source."""
    skipped: dict[int, Error]
    """The other sources, by index."""


class Geometry(NamedTuple):
    """Where an input lies in its result: a point x goes to x * scale_x + offset_x. A flip negates a scale."""

    width: int
    """Of the input, once upright."""
    height: int
    region: tuple[int, int, int, int] | None
    flip: Literal["h", "v", "none"]
    scale_x: float
    scale_y: float
    offset_x: float
    offset_y: float
    shape: tuple[int, ...]
    """Of the result, or of a model's first output."""
    dtype: np.dtype[Any]


def geometry_of(place: Place, tensor: Tensor) -> Geometry:
    width, height, (x, y, across, down), flip, scale_x, scale_y, offset_x, offset_y = place
    _, kind, shape, _ = tensor
    region = (x, y, x + across, y + down) if across else None
    mapping = scale_x, scale_y, offset_x, offset_y
    return Geometry(
        width, height, region, FLIP_NAMES.get(flip, "none"), *mapping, tuple(shape), RESULT_DTYPES[kind]
    )


def array_of(tensor: Tensor) -> np.ndarray:
    _, kind, shape, memory = tensor
    return np.ndarray(shape, RESULT_DTYPES[kind], memory)


def notices_of(result: Result, sources: list[tuple[object, int | None]]) -> list[str]:
    """Damage is told for each input, by name. The rest is told once."""
    _, items, notices = result
    damaged = [
        (*source, text)
        for source, (status, text, _) in zip(sources, items, strict=True)
        if text and not status
    ]
    told = {text for _, _, text in damaged}
    return [about(*each) for each in damaged] + [text for text in notices if text not in told]


def check_out(out: object, datas: list[Any]) -> None:
    if not isinstance(out, np.ndarray) or not out.flags.c_contiguous or not out.flags.writeable:
        raise OptionError("out: give a NumPy array that is writable and in C order")
    if any(isinstance(data, np.ndarray) and np.may_share_memory(out, data) for data in datas):
        raise OptionError("out: it overlaps an input")


def filled_part(out: np.ndarray, tensor: Tensor, is_batch: bool) -> np.ndarray:
    """A batch may leave rows of `out` unused, as the last of an epoch does."""
    _, kind, shape, _ = tensor
    part = out[: shape[0]] if is_batch and out.ndim and len(out) > shape[0] else out
    if (list(part.shape) != shape or out.dtype != RESULT_DTYPES[kind]) and shape[0]:
        raise OptionError(
            f"out: it is {out.dtype} of shape {out.shape}, "
            f"but the result is {RESULT_DTYPES[kind]} of shape {tuple(shape)}"
        )
    return part
