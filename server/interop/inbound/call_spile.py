"""Starts a pipeline with zeep, knowing only Spile's WSDL, and prints what came back as JSON."""

import json
import sys
import time

import requests
import zeep

base_url, connection, token, pipeline = sys.argv[1:]
session = requests.Session()
session.auth = (connection, token)
session.trust_env = False


def function(name):
    wsdl = f"{base_url}/sap/bc/soap/wsdl11?services={name}"
    return zeep.Client(wsdl, transport=zeep.Transport(session=session)).service[name]


start, ask = function("Z_SPILE_PIPELINE_START"), function("Z_SPILE_PIPELINE_RESULT")
result = started = start(PIPELINE=pipeline, CALLER_KEY="zeep")
while result.STATE in ("QUEUED", "RUNNING"):
    time.sleep(0.1)
    result = ask(PIPELINE=pipeline, RUN_ID=started.RUN_ID)
notified = function("RSB_API_OHS_3RDPARTY_NOTIFY")(OHDEST="ZOH_NONE")
print(
    json.dumps(
        {
            "state": result.STATE,
            "rows": int(result.ROWS_WRITTEN),
            "repeat": start(PIPELINE=pipeline, CALLER_KEY="zeep").RUN_ID
            == started.RUN_ID,
            "unmarked": start(PIPELINE="other", CALLER_KEY="zeep").STATE,
            "notified": notified.TYPE or "",
        }
    )
)
