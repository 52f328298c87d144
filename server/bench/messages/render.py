"""Renders joined header and item rows with lxml, and prints the best CPU time in seconds.

Usage: render.py ROWS.json OUT HEADER_COLUMNS REPEATS. The rows are in memory, as text, before the clock starts.
"""

import itertools
import json
import sys
import time

from lxml import etree

NAMESPACE = "urn:spile.example:sales-orders"
DECLARATION = b'<?xml version="1.0" encoding="utf-8"?>'


def render(names, rows, split):
    add = etree.SubElement
    header_names, item_names = names[:split], names[split:]
    messages = []
    for _, group in itertools.groupby(rows, key=lambda row: row[0][0]):
        root = etree.Element(f"{{{NAMESPACE}}}SalesOrder", nsmap={"ns0": NAMESPACE})
        for number, (header, item) in enumerate(group):
            if number == 0:
                parent = add(root, "Header")
                for name, text in zip(header_names, header, strict=True):
                    add(parent, name).text = text
            parent = add(root, "Item")
            for name, text in zip(item_names, item, strict=True):
                add(parent, name).text = text
        messages.append(DECLARATION + etree.tostring(root, encoding="utf-8"))
    return messages


def main(source, target, split, repeats):
    with open(source, encoding="utf-8") as file:
        names, *rows = json.load(file)
    rows = [(row[:split], row[split:]) for row in rows]
    times = []
    for _ in range(repeats):
        start = time.process_time()
        messages = render(names, rows, split)
        times.append(time.process_time() - start)
    with open(target, "wb") as file:
        file.writelines(messages)
    print(min(times))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
