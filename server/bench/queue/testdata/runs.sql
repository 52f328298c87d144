-- The pipelines take turns, and one run in 97 fails. Those of sap9 had theirs long ago, so they lie behind all others.
INSERT INTO runs (pipeline_id, nonce, spec, connections, status, started_by, attempt, worker, queued_at, started_at, ended_at, progress, failure, receipt)
SELECT p.id, '', spec, connections, CASE WHEN failed THEN 'failed' ELSE 'succeeded' END, 'schedule', 1, 'worker:1', at, at, at + interval '9 s',
    '{"read": 25000, "written": 25000}', CASE WHEN failed THEN '{"detail": "the system closed the connection", "origin": "network"}'::json END,
    CASE WHEN NOT failed THEN '{"read": 25000, "filtered": 0, "rejected": 0, "written": 25000, "read_back": {"rows": 25000},
        "checks": [{"name": "rows", "result": "passed"}, {"name": "totals", "result": "passed"}],
        "files": [{"path": "ledger.parquet", "role": "data", "rows": 25000, "bytes": 1250000}]}'::json END
FROM (
    SELECT (random() * 97)::int = 1 AS failed, now() - make_interval(secs => (total - n + 1) * 20) AS at,
        CASE WHEN n < total / 10 THEN n % 100 * 10 + 9 ELSE n % 900 / 9 * 10 + n % 9 END AS number
    FROM (SELECT current_setting('bench.rows')::int) size (total), generate_series(1, total) n OFFSET 0) turns
JOIN (SELECT *, substr(name, 2)::int AS number FROM pipelines) p USING (number);

-- With runs under way, live pages poll at their fastest. Each has a log of the greatest length.
WITH running AS (
    INSERT INTO runs (pipeline_id, spec, connections, status, started_by, attempt, started_at)
    SELECT id, spec, connections, 'running', 'schedule', 1, now() FROM pipelines WHERE name < 'p0010' ORDER BY name RETURNING id, pipeline_id
), leased AS (
    UPDATE leases l SET run_id = r.id, expires_at = now() + interval '1 day' FROM running r WHERE l.pipeline_id = r.pipeline_id)
INSERT INTO run_logs (run_id, time, level, message) SELECT id, now(), 'info', 'Read page ' || n FROM generate_series(1, 10000) n, running;

INSERT INTO pipeline_totals (pipeline_id, succeeded, last_success) SELECT pipeline_id, count(*), max(id) FROM runs WHERE status = 'succeeded' GROUP BY 1;
INSERT INTO run_days SELECT current_date - age, 25000000, 1000, 10, connections
FROM generate_series(0, 230) age, (SELECT connections FROM pipelines UNION SELECT '{}') sets;
