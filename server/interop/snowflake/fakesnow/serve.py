"""Serves fakesnow on loopback until standard input ends. Prints the port and the folder of its stages."""

import logging
import shutil
import sys

import fakesnow
import pyarrow
from fakesnow import arrow, transforms

extract_comment = transforms.extract_comment_on_table
timestamp_parts = arrow.timestamp_to_sf_struct


def extract_real_comment(expression):
    """fakesnow also records a missing comment, in a second database, which fails a MERGE inside a transaction."""
    expression = extract_comment(expression)
    if expression.args.get("table_comment", (None, ""))[1] is None:
        del expression.args["table_comment"]
    return expression


def timestamps_with_nulls(timestamps):
    """fakesnow marks only the parts of a null time stamp as null, which the Go driver reads as 1970."""
    parts = timestamp_parts(timestamps)
    return pyarrow.StructArray.from_arrays(
        parts.flatten(), fields=list(parts.type), mask=parts.field(0).is_null()
    )


transforms.extract_comment_on_table = extract_real_comment
arrow.timestamp_to_sf_struct = timestamps_with_nulls

with fakesnow.server() as address:
    from fakesnow.server import shared_fs
    from fakesnow.transforms.stage import LOCAL_BUCKET_PATH

    logging.getLogger("fakesnow.server").setLevel(logging.WARNING)
    logging.getLogger("uvicorn.access").setLevel(logging.WARNING)
    shared_fs.duck_conn.execute("SET GLOBAL autoinstall_known_extensions = false")
    print(address["port"], LOCAL_BUCKET_PATH, flush=True)
    sys.stdin.read()
    shutil.rmtree(LOCAL_BUCKET_PATH)
