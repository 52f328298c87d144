"""with_saprfclib.py CALLS HOST PORT USER: makes the calls of RFC_READ_TABLE on every core, and prints how many lines came."""

import functools
import json
import multiprocessing
import os
import sys

import saprfclib

CALLS, HOST, PORT, USER = sys.argv[1:]


@functools.cache
def connection():
    return saprfclib.connect(HOST, "00", "100", USER, os.environ["SPILE_PASSWORD"], port=int(PORT), read_timeout=600)


def receive(parameters):
    return len(connection().call("RFC_READ_TABLE", **parameters)["DATA"])


if __name__ == "__main__":
    with open(CALLS) as file, multiprocessing.get_context("fork").Pool() as pool:
        print(sum(pool.imap_unordered(receive, json.load(file))))
