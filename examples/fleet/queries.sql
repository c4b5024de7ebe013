-- Run this with DuckDB in the job's output directory.
CREATE VIEW findings AS FROM 'findings/*.parquet';
CREATE VIEW stats AS FROM 'stats/*.parquet';
CREATE VIEW runs AS FROM 'runs/*.parquet';

-- Which worker of a pool takes a work item is chance, so kworker/0:1 and kworker/0:2 count as one.
CREATE MACRO pooled(name) AS regexp_replace(name, '^(kworker/[^:]*):[0-9]*(H?).*', '\1:*\2');

-- In how many traces was each thread late, by cause and culprit?
CREATE VIEW late_threads AS
SELECT pooled(comm) AS thread, cause, pooled(culprit) AS culprit,
       count(DISTINCT trace) AS trace_count,
       (SELECT count(*) FROM runs WHERE command = 'why' AND status IN (0, 3)) AS traces_read,
       max(duration_ns) AS max_ns, arg_max(trace, duration_ns) AS max_in
FROM findings
WHERE NOT routine
GROUP BY ALL
ORDER BY trace_count DESC, max_ns DESC;

-- The worst waits for a CPU, by thread name. Percentiles of single traces cannot be combined.
CREATE VIEW worst_waits AS
SELECT comm, sum(count) AS count, sum(total_ns) AS total_ns, min(min_ns) AS min_ns,
       max(max_ns) AS max_ns, arg_max(trace, max_ns) AS max_in
FROM stats
GROUP BY comm
ORDER BY max_ns DESC;

CREATE VIEW total_waits AS
SELECT sum(count) AS count, sum(total_ns) AS total_ns, min(min_ns) AS min_ns, max(max_ns) AS max_ns
FROM stats;

-- The traces that are damaged (status 3) or could not be read.
CREATE VIEW problems AS
SELECT trace, command, status, message FROM runs WHERE status <> 0 ORDER BY ALL;

FROM late_threads LIMIT 10;
FROM worst_waits LIMIT 10;
FROM total_waits;
FROM problems;
