"""Checks YAML files and the examples in the docs against the file's JSON Schema: SCHEMA ROOT FILE..."""

import json
import pathlib
import re
import sys

import yaml
from jsonschema import Draft202012Validator


class Loader(yaml.SafeLoader):
    """Reads `on` as text, as YAML 1.2 does."""


Loader.add_constructor("tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value))

schema_file, root, *files = map(pathlib.Path, sys.argv[1:])
schema = json.loads(schema_file.read_text())
Draft202012Validator.check_schema(schema)
validator = Draft202012Validator(schema)
SIDES = {"from": {"connection": "a", "object": "table:T"}, "to": {"connection": "b", "object": "file:t.csv"}}
PIPELINE = schema["properties"]["pipelines"]["additionalProperties"]["properties"]


def whole(example):
    """Puts a part of a file in its place. Other programs' YAML gives None."""
    if isinstance(example, list) and set(example[0]) & set(PIPELINE["steps"]["items"]["properties"]):
        example = {"steps": example}
    if not isinstance(example, dict):
        return None
    if set(example) & set(schema["properties"]):
        return example
    return {"pipelines": {"p": SIDES | example}} if set(example) & set(PIPELINE) else None


def faults(config):
    return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(config)]


configs = [(file, yaml.load(file.read_text(), Loader)) for file in files]
for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
    for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if config := whole(yaml.load(block, Loader)):
            configs.append((page, config))
assert len(configs) > 15, "the examples were not found"
found = [f"{place}: {fault}" for place, config in configs for fault in faults(config)]
assert not found, "\n".join(found)

for wrong in [
    {"pipeline": {}},
    {"connections": {"c": {"description": "no address"}}},
    {"connections": {"c": {"url": "sap://U@127.0.0.1", "options": {"allow_wirte": True}}}},
    {"connections": {"c": {"url": "sap://U@127.0.0.1", "options": {"allow_write": "perhaps"}}}},
    whole({"mode": "detla"}),
    whole({"columns": "A, B"}),
    whole({"to": SIDES["to"] | {"options": {"format": "pdf"}}}),
    whole([{"mask": {"keep_last": 4}}]),
]:
    assert faults(wrong), f"the schema allows {wrong}"
print(len(configs), "files and examples fit")
