"""Prints Spile's row count and the number of rows in which it and the baseline differ.

The baseline holds stored amounts, and repeats the few rows in which pages overlap.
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
duckdb.read_parquet(ours).create_view("ours")
duckdb.read_parquet(theirs).select(", ".join(columns)).create_view("theirs")
print(
    *duckdb.sql("""
        select (select count(*) from ours),
               (select count(*) from (from ours except from theirs)) + (select count(*) from (from theirs except from ours))
    """).fetchall()[0]
)
