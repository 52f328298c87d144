"""Registers saprfclib's server at a gateway, and leaves once the gateway closes the connection."""

import sys

from saprfclib.server import RfcServer
from saprfclib.types import RFC_EXPORT, RFC_IMPORT, FieldDesc, FunctionDesc

host, port, program_id = sys.argv[1:]
server = RfcServer({"program_id": program_id, "gwhost": host, "gwserv": port})


def char(name, direction):
    return FieldDesc(name, 0, 20, 0, 40, 0, 0, direction=direction)


@server.function(
    "Z_SHOUT",
    FunctionDesc("Z_SHOUT", [char("WORD", RFC_IMPORT), char("LOUD", RFC_EXPORT)]),
)
def shout(request):
    return {"LOUD": request["WORD"].strip().upper()}


server.serve_forever()
