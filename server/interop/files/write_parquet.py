"""Writes one table of awkward values into a folder, in the ways that pyarrow and DuckDB can."""

import datetime as dt
import decimal
import sys

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

folder = sys.argv[1]
D = decimal.Decimal
columns = {
    "id": (pa.int64(), -(2**63)),
    "tags": (pa.list_(pa.struct([("a", pa.int32()), ("b", pa.string())])), [{"a": 1, "b": "x"}]),
    "text": (pa.string(), "Müller 花"),
    "small": (pa.decimal128(5, 2), D("-999.99")),
    "large": (pa.decimal128(38, 10), D("-1234567890123456789012345678.0123456789")),
    "day": (pa.date32(), dt.date(9999, 12, 31)),
    "at": (pa.timestamp("us", "UTC"), dt.datetime(1969, 12, 31, 23, 59, 59, 999999, dt.UTC)),
    "clock": (pa.time64("us"), dt.time(23, 59, 58, 500000)),
    "u32": (pa.uint32(), 2**32 - 1),
    "u64": (pa.uint64(), 2**64 - 1),
    "i8": (pa.int8(), -128),
    "single": (pa.float32(), 0.1),
    "ok": (pa.bool_(), True),
    "raw": (pa.binary(), b"\x00\xff"),
}
table = pa.table({name: pa.array([value, None] * 1500, kind) for name, (kind, value) in columns.items()})
pq.write_table(table, f"{folder}/default.parquet")
pq.write_table(table, f"{folder}/pages.parquet", row_group_size=700, data_page_size=64, write_batch_size=50,
               use_dictionary=False, compression="zstd", data_page_version="2.0", store_decimal_as_integer=True)
pq.write_table(table, f"{folder}/int96.parquet", use_deprecated_int96_timestamps=True, compression="gzip")
duckdb.from_arrow(table).write_parquet(f"{folder}/duckdb.parquet")
