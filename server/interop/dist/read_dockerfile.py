"""Prints the stages of a Dockerfile as JSON: each a list of [instruction, value]."""

import json
import sys

from dockerfile_parse import DockerfileParser

with open(sys.argv[1], "rb") as file:
    stages = []
    for line in DockerfileParser(fileobj=file).structure:
        if line["instruction"] == "FROM":
            stages.append([])
        if line["instruction"] != "COMMENT":
            stages[-1].append([line["instruction"], line["value"]])
json.dump(stages, sys.stdout)
