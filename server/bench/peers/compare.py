"""Prints Spile's row count and the number of rows in which it and a peer differ.

A peer holds stored amounts, and repeats the few rows in which pages overlap.
"""

import json
import sys

import duckdb

job_path, ours, theirs = sys.argv[1:]
with open(job_path) as file:
    job = json.load(file)
columns = []
for field in job["fields"]:
    expression = field["name"]
    if field["currency"]:
        cases = " ".join(
            f"when '{currency}' then {10 ** (6 + field['decimals'] - decimals)}" for currency, decimals in job["tcurx"].items()
        )
        standard = 10 ** (6 + field["decimals"] - 2)
        expression = f"{expression}::decimal(30, 2) * (case {field['currency']} {cases} else {standard} end) * 0.000001"
    columns.append(expression)
our_rows = duckdb.read_parquet(ours)
typed = [f"({expression})::{kind}" for expression, kind in zip(columns, our_rows.types, strict=True)]
our_rows.select(f"hash({', '.join(our_rows.columns)})").to_table("ours")
duckdb.read_parquet(theirs).select(f"hash({', '.join(typed)})").to_table("theirs")
print(
    *duckdb.sql("""
        select (select count(*) from ours),
               (select count(*) from (from ours except from theirs)) + (select count(*) from (from theirs except from ours))
    """).fetchall()[0]
)
