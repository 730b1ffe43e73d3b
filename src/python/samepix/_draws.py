"""The arguments that may differ from one input to the next."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeAlias

from samepix._errors import OptionError

if TYPE_CHECKING:
    from samepix._core import Draws, Window

Region: TypeAlias = Sequence[SupportsIndex]
Flip: TypeAlias = Literal["h", "v", "none"] | bool

FLIPS: dict[object, int] = {None: 0, "none": 1, False: 1, "h": 2, True: 2, "v": 3}
NO_WINDOW = (0, 0, 0, 0)
MOST_COORDINATE = 2**30 - 1


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    try:
        if least <= (number := operator.index(value)) <= most:
            return number
    except TypeError:
        pass
    raise OptionError(f"{name}: {value!r} is not a whole number from {least} to {most}")


def window_of(region: Any) -> Window:
    if isinstance(region, Iterable) and len(edges := list(region)) == 4:
        x0, y0, x1, y1 = [whole_number("region", edge, -MOST_COORDINATE, MOST_COORDINATE) for edge in edges]
        if x0 < x1 and y0 < y1:
            return x0, y0, x1 - x0, y1 - y0
    raise OptionError(f"region: {region!r} is not (x0, y0, x1, y1) with x0 < x1 and y0 < y1")


def draws_of(region: Any, flip: Any, seed: Any, sample: Any) -> Draws:
    try:
        side = FLIPS[flip]
    except (KeyError, TypeError):
        raise OptionError(f"flip: {flip!r} is not 'h', 'v' or 'none'") from None
    return (
        NO_WINDOW if region is None else window_of(region),
        side,
        seed is not None,
        0 if seed is None else whole_number("seed", seed, 0, 2**64 - 1),
        0 if sample is None else whole_number("sample", sample, 0, 2**64 - 1),
    )


def one_for_each(name: str, values: Iterable[Any] | None, count: int) -> list[Any]:
    if values is None:
        return [None] * count
    if isinstance(values, str) or not isinstance(values, Iterable) or len(each := list(values)) != count:
        raise OptionError(f"{name}: give one for each of the {count} sources")
    return each
