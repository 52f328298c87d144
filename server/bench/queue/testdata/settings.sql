-- Ten SAP systems, five folders, and the pipelines between them. None is due while the benchmark runs.
INSERT INTO connections (name, description, system, url)
SELECT 'sap' || n, 'A system of the group', 'sap', current_setting('bench.sap') FROM generate_series(0, 9) n
UNION ALL SELECT 'lake' || n, 'A folder of the lake', 'file', 'file:///lake' || n FROM generate_series(0, 4) n;
-- Half of the systems are in a blackout that has nine hours to go.
UPDATE connections SET blackouts = ARRAY[to_char((now() - interval '1 hour') AT TIME ZONE 'UTC', 'HH24:MI-') || to_char((now() + interval '9 hours') AT TIME ZONE 'UTC', 'HH24:MI "UTC"')]
WHERE name BETWEEN 'sap0' AND 'sap4';
INSERT INTO catalogs (connection_id, due_at) SELECT id, now() + CASE system WHEN 'sap' THEN interval '0' ELSE '1 day' END FROM connections;

INSERT INTO pipelines (name, spec, from_connection, from_object, to_connection)
SELECT name, json_build_object(
        'from', json_build_object('connection', source, 'object', object),
        'to', json_build_object('connection', destination, 'object', 'file:' || name || '.parquet'),
        'columns', json_build_array('BUKRS', 'BELNR', 'GJAHR', 'BUZEI', 'WRBTR', 'WAERS'), 'where', 'GJAHR >= 2020', 'schedule', 'every 6h'),
    source, object, destination
FROM generate_series(0, 999) n,
    LATERAL (SELECT 'p' || to_char(n, 'fm0000') AS name, 'sap' || n % 10 AS source, 'table:ZT' || n AS object, 'lake' || n / 10 % 5 AS destination) p;
INSERT INTO leases (pipeline_id) SELECT id FROM pipelines;
INSERT INTO schedules (pipeline_id, rule, time_zone, due_at) SELECT id, 'every 6h', '', now() + interval '3 hours' + random() * interval '3 hours' FROM pipelines;
INSERT INTO checkpoints SELECT id, json_build_object('run', 1, 'committed_at', now()) FROM pipelines;
