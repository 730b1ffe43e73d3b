"""A pipeline's arrays, in the containers that a real processor returns."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Mould: TypeAlias = Callable[[np.ndarray], Any]


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def mould_of(example: Any) -> Mould:
    """What turns an array into tensors, lists or numbers, nested as in the example."""
    if is_tensor(example):
        torch = sys.modules["torch"]
        if example.dtype == torch.bfloat16:
            return lambda bits: torch.from_numpy(bits.view(np.int16)).view(torch.bfloat16)
        return lambda array: torch.from_numpy(np.asarray(array))
    if isinstance(example, np.ndarray):
        return np.asarray
    container = type(example)
    if isinstance(example, list | tuple):
        inner = mould_of(example[0]) if example else np.asarray
        return lambda array: container(inner(row) for row in array)
    return lambda number: container(number.item())


def are_same(ours: Any, theirs: Any) -> bool:
    """In containers, types, shapes and values."""
    if type(ours) is not type(theirs):
        return False
    if isinstance(ours, list | tuple):
        return len(ours) == len(theirs) and all(map(are_same, ours, theirs))
    if is_tensor(ours) or isinstance(ours, np.ndarray):
        return bool((ours.dtype, ours.shape) == (theirs.dtype, theirs.shape) and (ours == theirs).all())
    if hasattr(ours, "keys"):
        return list(ours) == list(theirs) and all(are_same(ours[name], theirs[name]) for name in ours)
    return bool(ours == theirs)
