"""One DuckDB statement over all pages, on every core, with no order to keep."""

import json

import duckdb
import job


def sql_type(field):
    return f"DECIMAL({field['length']}, {field['decimals']})" if field["kind"] == "P" else "BIGINT"


def from_line(field, offset, length):
    cell = f"substr(line, {offset + 1}, {length})"
    if field["kind"] == "P" or field["kind"] in job.INTEGERS:
        return f"if(suffix({cell}, '-'), -(rtrim({cell}, '-')::{sql_type(field)}), {cell}::{sql_type(field)})"
    if field["kind"] == "D":
        return f"try_strptime(nullif({cell}, '00000000'), '%Y%m%d')::DATE"
    if field["kind"] == "T":
        return "concat_ws(':', " + ", ".join(f"substr(line, {offset + i}, 2)" for i in (1, 3, 5)) + ")"
    return cell if field["kind"] == "N" else f"rtrim({cell})"


def xml_query():
    plain = "raw"
    for entity, character in job.ENTITIES.items():
        quoted = character.replace("'", "''")
        plain = f"replace({plain}, '{entity}', '{quoted}')"
    layout = job.layout()
    columns = ", ".join(f'{from_line(f, *layout[f["name"]])} AS "{f["name"]}"' for f in job.FIELDS)
    data = "split_part(split_part(content, '<DATA><item><WA>', 2), '</WA></item></DATA>', 1)"
    return f"""
        SELECT {columns} FROM (
            SELECT if(contains(raw, '&'), {plain}, raw) AS line
            FROM (SELECT unnest(string_split({data}, '</WA></item><item><WA>')) AS raw FROM read_text({job.PAGES!r}))
            WHERE raw <> '')"""


def from_json(field):
    value = f'r."{field["name"]}"'
    if field["kind"] == "D":
        return f"epoch_ms(rtrim(substr({value}, 7), ')/')::BIGINT)::DATE"
    if field["kind"] == "T":
        return "concat_ws(':', " + ", ".join(f"substr({value}, {i}, 2)" for i in (3, 6, 9)) + ")"
    return value


def json_query():
    """Cuts the rows out first. read_json with unnest takes ten times as long."""
    shape = json.dumps({f["name"]: sql_type(f) if f["kind"] == "P" or f["kind"] in job.INTEGERS else "VARCHAR" for f in job.FIELDS})
    columns = ", ".join(f'{from_json(f)} AS "{f["name"]}"' for f in job.FIELDS)
    rows = f"SELECT unnest(json_extract(content, '$.d.results[*]')) AS x FROM read_text({job.PAGES!r})"
    return f"SELECT {columns} FROM (SELECT from_json(x, '{shape}') AS r FROM ({rows}))"


duckdb.sql("SET preserve_insertion_order = false")
duckdb.sql(f"COPY ({json_query() if job.IS_JSON else xml_query()}) TO '{job.OUT}' (FORMAT parquet, COMPRESSION snappy)")
