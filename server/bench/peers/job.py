"""What every peer is told: python PEER.py JOB OUT turns the job's pages into one Parquet file.

A peer does less than Spile: no HTTP, no paging, no currency shift, no checks and no receipt.
"""

import json
import sys
import xml.etree.ElementTree as ET

with open(sys.argv[1]) as file:
    _job = json.load(file)
OUT = sys.argv[2]
FIELDS, PAGES, IS_JSON = _job["fields"], _job["pages"], _job["json"]
INTEGERS = ("I", "s", "b", "8")
# The ampersand is last, so that what it leaves is not read again.
ENTITIES = {"&#60;": "<", "&#62;": ">", "&#34;": '"', "&#39;": "'", "&#38;": "&"}


def layout():
    """Returns each field's offset and length in a line of RFC_READ_TABLE."""
    with open(PAGES[0], "rb") as file:
        page = file.read()
    fields = ET.fromstring(page[page.rindex(b"<FIELDS>") : page.rindex(b"</FIELDS>")] + b"</FIELDS>")
    return {item.findtext("FIELDNAME"): (int(item.findtext("OFFSET")), int(item.findtext("LENGTH"))) for item in fields}
