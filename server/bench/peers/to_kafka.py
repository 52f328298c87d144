"""to_kafka.py JOB TOPIC BROKER: a plain script from RFC_READ_TABLE replies to Kafka, with fastavro and confluent-kafka.

It does less than Spile: no paging, no currency shift, no registry, no headers, no spool, no transactions and no reading back.
"""

import io
import sys

import fastavro
import job
from confluent_kafka import Producer
from with_python import pages

FRAME = b"\x00\x00\x00\x00\x01"


def avro_type(field):
    match field["kind"]:
        case "P":
            return {
                "type": "bytes",
                "logicalType": "decimal",
                "precision": field["length"],
                "scale": field["decimals"],
            }
        case "I" | "s" | "b" | "8":
            return "long"
        case "D":
            return {"type": "int", "logicalType": "date"}
    return "string"


def encoder(name, fields):
    members = [
        {"name": field["name"], "type": ["null", avro_type(field)]} for field in fields
    ]
    schema = fastavro.parse_schema({"type": "record", "name": name, "fields": members})

    def encode(row):
        out = io.BytesIO()
        out.write(FRAME)
        fastavro.schemaless_writer(out, schema, row)
        return out.getvalue()

    return encode


def main(topic, broker):
    key = encoder("Key", [field for field in job.FIELDS if field["key"]])
    value = encoder("Value", job.FIELDS)
    producer = Producer(
        {
            "bootstrap.servers": broker,
            "enable.idempotence": True,
            "enable.metrics.push": False,
            "compression.type": "snappy",
            "linger.ms": 10,
        }
    )
    for rows in pages():
        for row in rows:
            producer.produce(topic, value(row), key(row))
        producer.poll(0)
    assert producer.flush() == 0


if __name__ == "__main__":
    main(*sys.argv[2:])
