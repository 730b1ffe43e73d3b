"""Connects pyarrow to the library's Arrow streams. pyarrow is imported only once a table is met."""

from __future__ import annotations

import atexit
import functools
import importlib
import importlib.util
import locale
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from typing import Any

from samepix import _core
from samepix._errors import OptionError

GROUP_ROWS = 100

atexit.register(_core.end_parquet)


@functools.cache
def is_installed() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def arrow() -> Any:
    importlib.import_module("pyarrow.parquet")
    return importlib.import_module("pyarrow")


class Reader:
    def __init__(self, descriptor: int) -> None:
        file = open(descriptor, "rb", buffering=0, closefd=False)  # noqa: SIM115 (it owns nothing)
        self.file = arrow().parquet.ParquetFile(file, pre_buffer=False)

    def measure(self, group: int) -> tuple[int, int]:
        if group >= self.file.num_row_groups:
            return -1, 0
        facts = self.file.metadata.row_group(group)
        return facts.num_rows, facts.total_byte_size

    def read(self, group: int) -> object:
        if group < 0:
            return arrow().Table.from_batches([], self.file.schema_arrow).__arrow_c_stream__()
        return self.file.read_row_group(group, use_threads=False).__arrow_c_stream__()


def write_batches(batches: Any, schema: Any, file: Any) -> None:
    """Images are compressed already, and none repeats."""
    plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with arrow().parquet.ParquetWriter(file, schema, **plain) as writer:
        for batch in batches:
            writer.write(batch, row_group_size=GROUP_ROWS)


class Stream:
    def __init__(self, capsule: object) -> None:
        self.capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


def write(capsule: object, descriptor: int) -> None:
    with (
        arrow().RecordBatchReader.from_stream(Stream(capsule)) as batches,
        open(descriptor, "wb", closefd=False) as file,
    ):
        write_batches(batches, batches.schema, file)


def is_table(source: object) -> bool:
    """A column, such as one of paths, has a stream too."""
    has_columns = hasattr(source, "columns") or hasattr(source, "schema")
    return (hasattr(source, "__arrow_c_stream__") and has_columns) or is_hugging_face(source)


def is_hugging_face(source: object) -> bool:
    return type(source).__module__.startswith("datasets.") and hasattr(source, "features")


def embedded_tables(dataset: Any) -> Iterator[Any]:
    """Its images may be only paths."""
    embed = importlib.import_module("datasets.table").embed_table_storage
    schema = dataset.features.arrow_schema
    for table in dataset.with_format("arrow").iter(GROUP_ROWS):
        yield embed(table.cast(schema))


class Copy(bytes):
    """The path of a table's copy, which lasts while this does. A job lists its rows before it reads any."""

    def __init__(self, _: bytes) -> None:
        self.owner = os.getpid()

    def __del__(
        self, process: Any = os.getpid, remove: Any = shutil.rmtree, above: Any = os.path.dirname
    ) -> None:
        if process() == self.owner:
            remove(above(self), ignore_errors=True)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return bytes, (bytes(self),)


def copy_of(table: Any) -> Copy:
    if not is_installed():
        raise OptionError("source: a table needs pyarrow: pip install 'samepix[parquet]'")
    copy = Copy(os.path.join(tempfile.mkdtemp(prefix=b"samepix-"), b"table.parquet"))
    path = os.fsdecode(copy)
    if is_hugging_face(table):
        write_batches(embedded_tables(table), table.features.arrow_schema, path)
    else:
        batches = arrow().RecordBatchReader.from_stream(table)
        write_batches(batches, batches.schema, path)
    return copy


def run_command(words: list[str]) -> int:
    """The command expects a process as C starts one."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    locale.setlocale(locale.LC_ALL, "C")
    return _core.command(tuple(map(os.fsencode, ["samepix", *words])))
