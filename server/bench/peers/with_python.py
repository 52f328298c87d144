"""The plain script: ElementTree or json, a dict per row, pyarrow."""

import datetime
import json
import xml.etree.ElementTree as ET
from decimal import Decimal

import job
import pyarrow as pa
import pyarrow.parquet as pq

EPOCH = datetime.date(1970, 1, 1)


def signed(text):
    text = text.strip()
    return "-" + text[:-1] if text.endswith("-") else text


def sap_date(text):
    return None if text == "00000000" else datetime.date(int(text[:4]), int(text[4:6]), int(text[6:8]))


def odata_date(text):
    return None if text is None else EPOCH + datetime.timedelta(milliseconds=int(text[6:-2]))


def column(field):
    """Returns a field's Arrow type, and its conversions from a line and from JSON."""
    if field["kind"] == "P":
        return pa.decimal128(field["length"], field["decimals"]), lambda text: Decimal(signed(text)), Decimal
    if field["kind"] in job.INTEGERS:
        return pa.int64(), lambda text: int(signed(text)), int
    if field["kind"] == "D":
        return pa.date32(), sap_date, odata_date
    if field["kind"] == "T":
        return pa.string(), lambda t: f"{t[:2]}:{t[2:4]}:{t[4:6]}", lambda t: f"{t[2:4]}:{t[5:7]}:{t[8:10]}"
    return pa.string(), str.rstrip, str


COLUMNS = {field["name"]: column(field) for field in job.FIELDS}


def json_rows(page):
    return [{name: convert(row[name]) for name, (_, _, convert) in COLUMNS.items()} for row in json.load(page)["d"]["results"]]


def xml_rows(page, cuts):
    lines = [line.text for line in ET.parse(page).iter("WA")]
    return [{name: convert(line[start:end]) for name, start, end, convert in cuts} for line in lines]


def pages():
    """Yields the rows of each page."""
    cuts = [] if job.IS_JSON else [(name, start, start + length, COLUMNS[name][1]) for name, (start, length) in job.layout().items()]
    for path in job.PAGES:
        with open(path, "rb") as page:
            yield json_rows(page) if job.IS_JSON else xml_rows(page, cuts)


if __name__ == "__main__":
    schema = pa.schema([(name, described[0]) for name, described in COLUMNS.items()])
    with pq.ParquetWriter(job.OUT, schema) as writer:
        for rows in pages():
            writer.write_table(pa.Table.from_pylist(rows, schema))
