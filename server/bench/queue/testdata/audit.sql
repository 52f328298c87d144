-- No page reads the signatures or the chain.
INSERT INTO audit (at, actor, action, subject, details, signature)
SELECT now() - make_interval(secs => (total - n) * 20), CASE WHEN n % 5 = 0 THEN 'person' || n % 47 ELSE 'schedule' END,
    (ARRAY['run.start', 'run.end'])[n % 2 + 1], 'p' || lpad((n / 2 % 1000)::text, 4, '0'),
    ('{"run":' || n / 2 || (ARRAY['}', ',"ending":{"status":"succeeded","written":25000}}'])[n % 2 + 1])::json, '\x00'
FROM (SELECT current_setting('bench.rows')::int) size (total), generate_series(1, total) n;
