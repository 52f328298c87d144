"""polars over all pages, on every core, with no order to keep."""

import os
from concurrent.futures import ThreadPoolExecutor

import job
import polars as pl


def is_number(field):
    return field["kind"] == "P" or field["kind"] in job.INTEGERS


def number_type(field):
    return pl.Decimal(field["length"], field["decimals"]) if field["kind"] == "P" else pl.Int64


def clock(text, starts):
    return pl.concat_str([text.str.slice(start, 2) for start in starts], separator=":")


def from_line(field):
    cell = pl.col(field["name"])
    if is_number(field):
        number = cell.str.strip_chars(" -").cast(number_type(field))
        return pl.when(cell.str.ends_with("-")).then(-number).otherwise(number)
    if field["kind"] == "D":
        return cell.str.to_date("%Y%m%d", strict=False)
    if field["kind"] == "T":
        return clock(cell, (0, 2, 4))
    return cell if field["kind"] == "N" else cell.str.strip_chars_end(" ")


def xml_rows():
    line = pl.col("line")
    data = line.str.splitn("<DATA><item><WA>", 2).struct[1].str.splitn("</WA></item></DATA>", 2).struct[0]
    return (
        pl.scan_lines(job.PAGES, name="line")
        .select(data.str.split("</WA></item><item><WA>").explode().alias("line"))
        .drop_nulls()
        .select(line.str.replace_many(job.ENTITIES))
        .select(line.str.slice(offset, length).alias(name) for name, (offset, length) in job.layout().items())
        .select(from_line(field).alias(field["name"]) for field in job.FIELDS)
    )


def from_json(field):
    value = pl.col(field["name"])
    if field["kind"] == "D":
        return value.str.strip_chars("/Date()").cast(pl.Int64).cast(pl.Datetime("ms")).dt.date()
    if field["kind"] == "T":
        return clock(value, (2, 5, 8))
    return value.cast(number_type(field)) if is_number(field) else value


def json_rows():
    """Turns each page into JSON Lines first. Reading it as one nested value takes over twice as long."""
    schema = {field["name"]: pl.Int64 if field["kind"] in job.INTEGERS else pl.String for field in job.FIELDS}

    def read(path):
        with open(path, "rb") as file:
            page = file.read()
        lines = page[page.index(b"[") + 1 : page.rindex(b"]")].replace(b'},{"__metadata"', b'}\n{"__metadata"')
        rows = pl.read_ndjson(lines, schema=schema) if lines else pl.DataFrame(schema=schema)
        return rows.select(from_json(field).alias(field["name"]) for field in job.FIELDS)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return pl.concat(pool.map(read, job.PAGES), rechunk=False).lazy()


(json_rows() if job.IS_JSON else xml_rows()).sink_parquet(job.OUT, compression="snappy", maintain_order=False)
