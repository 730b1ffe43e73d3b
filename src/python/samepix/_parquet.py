"""Connects pyarrow to the library's Arrow streams. pyarrow is imported only once a table is met."""

from __future__ import annotations

import atexit
import contextlib
import functools
import importlib
import importlib.util
import locale
import os
import shutil
import signal
import sys
import tempfile
from typing import Any

from samepix import _core
from samepix._errors import OptionError

USUAL_FILE_BYTES = 1 << 17

atexit.register(_core.end_parquet)


@functools.cache
def is_installed() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def arrow() -> Any:
    importlib.import_module("pyarrow.parquet")
    return importlib.import_module("pyarrow")


class File:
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


class Table:
    """One in memory is a single row group, whose images the library takes where they lie."""

    def __init__(self, table: Any) -> None:
        self.table = table

    def measure(self, group: int) -> tuple[int, int]:
        return (-1, 0) if group else (len(self.table), self.table.nbytes)

    def read(self, group: int) -> object:
        return (self.table.slice(0, 0) if group < 0 else self.table).__arrow_c_stream__()


class TableOfPaths(Table):
    """Each row is a group, for which Hugging Face reads the files that it names."""

    def measure(self, group: int) -> tuple[int, int]:
        return (1, USUAL_FILE_BYTES) if group < len(self.table) else (-1, 0)

    def read(self, group: int) -> object:
        row = self.table.slice(max(group, 0), int(group >= 0))
        # A row that stays a path fails as a sample.
        with contextlib.suppress(OSError):
            row = sys.modules["datasets.table"].embed_table_storage(row) if len(row) else row
        return row.__arrow_c_stream__()


# By the inodes of the files that stand for them.
tables: dict[tuple[int, int], Table] = {}


def inode_of(file: int | bytes) -> tuple[int, int]:
    status = os.stat(file)
    return status.st_dev, status.st_ino


def reader(descriptor: int) -> File | Table:
    return tables.get(inode_of(descriptor)) or File(descriptor)


class Stream:
    def __init__(self, capsule: object) -> None:
        self.capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


def write(capsule: object, descriptor: int) -> None:
    """Images are compressed already, and none repeats."""
    plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with (
        arrow().RecordBatchReader.from_stream(Stream(capsule)) as batches,
        open(descriptor, "wb", closefd=False) as file,
        arrow().parquet.ParquetWriter(file, batches.schema, **plain) as writer,
    ):
        for batch in batches:
            writer.write(batch)


# Queries that are no stream themselves, and the method that gives one.
RESULTS = {"LazyFrame": "collect", "DuckDBPyConnection": "to_arrow_reader"}


def is_table(source: object) -> bool:
    """A column, such as one of paths, has a stream too."""
    return (
        is_hugging_face(source)
        or type(source).__name__ in RESULTS
        or (
            hasattr(source, "__arrow_c_stream__")
            and (hasattr(source, "columns") or hasattr(source, "schema"))
        )
    )


def is_hugging_face(source: object) -> bool:
    return type(source).__module__.startswith("datasets.") and hasattr(source, "with_format")


def has_only_paths(column: Any) -> bool:
    is_file = arrow().types.is_struct(column.type) and {field.name for field in column.type} == {
        "bytes",
        "path",
    }
    return is_file and column.flatten()[column.type.get_field_index("bytes")].null_count > column.null_count


def table_of(source: Any) -> Table:
    if is_hugging_face(source):
        if isinstance(source, dict):
            raise OptionError(f"source: choose a split of the dataset: {', '.join(map(str, source))}")
        if not hasattr(source, "num_rows"):
            raise OptionError("source: a streamed dataset cannot be listed; give its files, or a Dataset")
        table = source.with_format("arrow")[:].replace_schema_metadata(source.features.arrow_schema.metadata)
        return (TableOfPaths if any(map(has_only_paths, table.columns)) else Table)(table)
    if method := RESULTS.get(type(source).__name__):
        source = getattr(source, method)()
    batches = arrow().RecordBatchReader.from_stream(source)
    if any(hasattr(type(source), size) for size in ("nbytes", "estimated_size", "memory_usage")):
        return Table(batches.read_all())
    # A query's result comes only once and may outgrow memory, and a job lists its rows before it reads any.
    with tempfile.NamedTemporaryFile() as file:
        with arrow().ipc.new_stream(file.name, batches.schema) as writer:
            for batch in batches:
                writer.write(batch)
        return Table(arrow().ipc.open_stream(arrow().memory_map(file.name)).read_all())


class StandIn(bytes):
    """The path of a file of a few bytes, which leads `reader` to a table for as long as this lasts."""

    def __init__(self, _: bytes) -> None:
        self.owner, self.tables = os.getpid(), tables
        with open(self, "wb") as file:
            file.write(b"PAR1\x15")
        self.inode = inode_of(self)

    def __del__(
        self, process: Any = os.getpid, remove: Any = shutil.rmtree, above: Any = os.path.dirname
    ) -> None:
        self.tables.pop(self.inode, None)
        if process() == self.owner:
            remove(above(self), ignore_errors=True)


def stand_in_for(source: Any) -> StandIn:
    if not is_installed():
        raise OptionError("source: a table needs pyarrow: pip install 'samepix[parquet]'")
    table = table_of(source)
    path = StandIn(os.path.join(tempfile.mkdtemp(prefix=b"samepix-"), b"table.parquet"))
    tables[path.inode] = table
    return path


def run_command(words: list[str]) -> int:
    """The command expects a process as C starts one."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    locale.setlocale(locale.LC_ALL, "C")
    return _core.command(tuple(map(os.fsencode, ["samepix", *words])))
