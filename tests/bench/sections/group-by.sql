-- The flat timeline from the plain tables: for each location and bucket of 2^:shift nanoseconds,
-- the region with the most exclusive time, and that time. It holds where states nest properly.
WITH inclusive AS MATERIALIZED (
    -- Most states lie within one bucket, and need no splitting.
    SELECT location, start_ns >> :shift AS bucket, call_path, sum(duration_ns) AS ns
    FROM states
    WHERE start_ns >> :shift = (start_ns + duration_ns) >> :shift
    GROUP BY 1, 2, 3
    UNION ALL
    SELECT location, value, call_path,
           min(start_ns + duration_ns, (value + 1) << :shift) - max(start_ns, value << :shift)
    FROM states, generate_series(start_ns >> :shift, (start_ns + duration_ns) >> :shift)
    WHERE start_ns >> :shift < (start_ns + duration_ns) >> :shift
),
-- A call's time counts for its own region, and against its caller's.
signs AS MATERIALIZED (
    SELECT id AS call_path, region, 1 AS sign FROM call_paths
    UNION ALL
    SELECT callee.id, caller.region, -1
    FROM call_paths AS callee JOIN call_paths AS caller ON caller.id = callee.parent
),
exclusive AS (
    SELECT location, bucket, region, sum(sign * ns) AS ns
    FROM inclusive JOIN signs USING (call_path)
    GROUP BY 1, 2, 3
),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY location, bucket ORDER BY ns DESC, region) AS place
    FROM exclusive
    WHERE ns > 0
)
SELECT location, bucket, region, ns FROM ranked WHERE place = 1;
