"""A pipeline's arrays, in the containers that a real processor returns."""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from samepix._errors import InputError

Mould: TypeAlias = Callable[[np.ndarray], Any]
# These depend on the settings alone: OneFormer's text, and EoMT's list, which is empty unless it splits.
CONSTANTS = {"task_inputs", "patch_offsets"}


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


class Form:
    """The containers of one real result, without its values."""

    def __init__(self, example: Any) -> None:
        """Idefics returns its pixels alone, and the others a BatchFeature."""
        self.feature = copy.copy(example) if hasattr(example, "keys") else None
        members = {"pixel_values": example} if self.feature is None else example
        self.constants = {name: value for name, value in members.items() if name in CONSTANTS}
        self.moulds = {name: mould_of(value) for name, value in members.items()}
        if self.feature is not None:
            self.feature.data = {}

    def fill(self, arrays: Mapping[str, np.ndarray]) -> Any:
        if not arrays.keys() <= self.moulds.keys():
            raise InputError(f"the outputs {sorted(arrays)} have not been checked")
        members = {
            name: mould(arrays[name]) if name in arrays else copy.deepcopy(self.constants[name])
            for name, mould in self.moulds.items()
            if name in arrays or name in self.constants
        }
        if self.feature is None:
            return members["pixel_values"]
        outputs = copy.copy(self.feature)
        outputs.data = members
        return outputs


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
