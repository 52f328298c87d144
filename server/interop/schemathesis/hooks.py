"""Keeps generated requests on the test's own servers, and leads some of them to things that exist."""

import base64
import os
import zlib

import schemathesis

SANDBOX = os.environ["SANDBOX_URL"]
PASSWORD = os.environ["SANDBOX_PASSWORD"]
WEBHOOK = os.environ["WEBHOOK_URL"]
DESTINATION = b"DEST=imported\nASHOST=127.0.0.1\nSYSNR=00\nCLIENT=100\nUSER=EXTRACT\n"
EXISTING = {
    "connection": "sap",
    "object": "table:SFLIGHT",
    "function": "STFC_CONNECTION",
    "chain": "ZPC_OH_LEDGER",
    "pipeline": "flights",
}


def confined(value, url):
    """Replaces every address. Spile reads the names of members in any case."""
    if isinstance(value, str):
        return url if "://" in value else value
    if isinstance(value, list):
        return [confined(item, url) for item in value]
    if not isinstance(value, dict):
        return value
    fixed = {"url": url}
    if any(name.casefold() == "url" for name in value):
        # Options name gateways, routers and endpoints, and a wrong password would lock the user.
        fixed |= {"options": {}, "password": PASSWORD}
    return {name: fixed.get(name.casefold(), confined(member, url)) for name, member in value.items()}


def chosen(value):
    """Picks three values in four, the same in every run."""
    return zlib.crc32(ascii(value).encode()) % 4 != 1


def steered(value):
    if not isinstance(value, dict):
        return value
    return {name: EXISTING[name] if name in EXISTING and chosen((name, member)) else steered(member) for name, member in value.items()}


@schemathesis.hook
def before_call(context, case, **kwargs):
    path = case.operation.path
    url = WEBHOOK if path.startswith("/alert-channels") else SANDBOX
    if isinstance(case.body, dict | list):
        case.body = confined(steered(case.body), url)
    elif case.media_type == "application/json" and isinstance(case.body, str | bytes):
        # Raw text could be JSON with an address in it.
        case.body = b'{"url": ' if isinstance(case.body, bytes) else "text"
    if path == "/config/import" and isinstance(case.body, dict):
        case.body = {name: member for name, member in case.body.items() if name.casefold() != "content"}
        case.body["content"] = base64.b64encode(DESTINATION).decode()
    if case.query:
        case.query = confined(steered(dict(case.query)), url)
    keep_fixtures(case, path)


def keep_fixtures(case, path):
    """Names the test's own connection, pipeline and run, but never to replace or remove them, or its token."""
    place = case.path_parameters or {}
    if path.startswith("/tokens") and "id" in place and str(place["id"]).lstrip("+0") == "1":
        place["id"] = 2
    elif case.method.upper() in ("PUT", "DELETE"):
        if place.get("name") in ("sap", "files", "flights"):
            place["name"] = "spare"
    elif place and chosen(place):
        for name, existing in (("id", 1), ("name", "flights" if path.startswith("/pipelines") else "sap")):
            if name in place:
                place[name] = existing
