"""The extension, whose source is src/python/*.c. Its integers are the enums of the C API."""

from typing import Any, TypeAlias

VERSION: str

class Failure(Exception):
    """Its arguments are a status, a message, and the index of the input to blame or -1."""

class Handle: ...

Options: TypeAlias = tuple[tuple[bytes, bytes], ...]
Window: TypeAlias = tuple[int, int, int, int]  # x, y, width, height
Picture: TypeAlias = tuple[int, bytes, int, bytes]  # colour, RGBA palette, orientation, ICC profile
Data: TypeAlias = tuple[int, Any, Picture | None]  # -1 and a path, 0 and bytes, or a type and an array
Draws: TypeAlias = tuple[Window, int, bool, int, int]  # region, flip, has_seed, seed, sample
Input: TypeAlias = tuple[Data, Draws | None]

Tensor: TypeAlias = tuple[str, int, list[int], Any]  # name, type, shape, memory
Place: TypeAlias = tuple[int, int, Window, int, float, float, float, float]  # samepix_item, from `width` on
Item: TypeAlias = tuple[int, str, Place]  # a status, and its message or else the damage that was read through
Result: TypeAlias = tuple[list[Tensor], list[Item], list[str]]  # warnings last

def pipeline(options: Options, device: str | None, /) -> Handle: ...
def pool(threads: int, /) -> Handle: ...
def run(pipeline: Handle, one: list[Input], out: Any, format: str | None, dry_run: bool, /) -> Result: ...
def run_batch(pipeline: Handle, inputs: list[Input], out: Any, pool: Handle, skip_bad: bool, /) -> Result: ...
def probe(one: list[Input], /) -> tuple[str, int, int, int, int, int, int, int, bool]: ...

# These take paths and bytes, and return JSON. A message about one input starts with "input N: ".
def compare(options: Options, inputs: list[Input], /) -> str: ...
def identify(options: Options, inputs: list[Input], /) -> str: ...
def explain(options: Options, inputs: list[Input], /) -> str: ...

# These two return None for a column that is not binary.
def arrow_array(schema: Any, array: Any, /) -> list[Any] | None: ...
def arrow_stream(stream: Any, /) -> list[Any] | None: ...
