-- A Tracedeck trace file. Times are integer nanoseconds from the trace's first event.
-- Ids start at 0. Comments inside the statements are kept, so `.schema` shows them.

CREATE TABLE trace ( -- one row
    format TEXT NOT NULL,         -- such as 'otf2'
    producer TEXT,                -- the tool that recorded it, where the format says
    duration_ns INTEGER NOT NULL, -- the time of the last event
    ticks_per_second INTEGER NOT NULL,
    clocks TEXT NOT NULL,         -- 'corrected' or 'recorded'
    locations INTEGER NOT NULL,   -- this and the next four count the rows of their tables
    states INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    counter_samples INTEGER NOT NULL,
    activities INTEGER NOT NULL
);

CREATE TABLE system_nodes ( -- machines, racks, hosts: the system tree
    id INTEGER PRIMARY KEY,
    parent INTEGER REFERENCES system_nodes,
    name TEXT NOT NULL,
    class TEXT NOT NULL
);

CREATE TABLE locations ( -- the rows of the timeline, in display order
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    process TEXT NOT NULL,
    host TEXT NOT NULL,           -- '' where the trace names none
    kind TEXT NOT NULL,           -- 'thread', 'gpu' or 'metric'
    process_index INTEGER NOT NULL, -- tells processes of one name apart
    rank INTEGER,                 -- the process's MPI rank
    system_node INTEGER REFERENCES system_nodes,
    max_depth INTEGER NOT NULL,   -- of its states; -1 with none
    first_state INTEGER NOT NULL, -- its states are the next `states` ids from here
    states INTEGER NOT NULL,
    first_collective INTEGER NOT NULL,
    collectives INTEGER NOT NULL,
    first_wait INTEGER NOT NULL,
    waits INTEGER NOT NULL,
    first_handoff INTEGER NOT NULL,
    handoffs INTEGER NOT NULL
);

CREATE TABLE regions ( -- functions and other named stretches of code; one row a name
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    category TEXT NOT NULL,       -- such as 'MPI', 'OpenMP', 'GPU', 'I/O', 'Application'
    colour TEXT NOT NULL,         -- '#rrggbb'
    file TEXT,
    line INTEGER,
    role TEXT NOT NULL            -- what it is for, such as 'work', 'mpi_receive' or 'omp_barrier'
);

CREATE TABLE call_paths ( -- the call tree of all locations; a parent comes before its children
    id INTEGER PRIMARY KEY,
    parent INTEGER REFERENCES call_paths,
    region INTEGER NOT NULL REFERENCES regions
);

CREATE TABLE states ( -- one visit to a region; ordered by location, then as they were entered
    id INTEGER PRIMARY KEY,
    location INTEGER NOT NULL REFERENCES locations,
    region INTEGER NOT NULL REFERENCES regions,
    depth INTEGER NOT NULL,        -- states of one location and depth never overlap
    start_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    exclusive_ns INTEGER NOT NULL, -- time during which it was the open state entered last
    call_path INTEGER NOT NULL REFERENCES call_paths,
    unfinished INTEGER NOT NULL DEFAULT 0 -- 1: its leave is missing, and Tracedeck chose the end
);

CREATE TABLE state_attributes ( -- arguments and parameters, for the states that have any
    state INTEGER PRIMARY KEY REFERENCES states,
    attributes TEXT NOT NULL       -- a JSON object
);

CREATE TABLE activities ( -- what is no part of a call stack; ordered by location and end
    id INTEGER PRIMARY KEY,
    location INTEGER NOT NULL REFERENCES locations,
    start_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    bytes INTEGER,
    peer INTEGER REFERENCES locations,
    lane INTEGER NOT NULL,         -- those of one location and lane never overlap, except in 31
    unfinished INTEGER NOT NULL,   -- 1: its end is missing, and Tracedeck chose one
    relayed INTEGER NOT NULL,      -- 1: I/O that carries out a higher layer's, and repeats its bytes
    kind TEXT NOT NULL,            -- 'instant', 'async', 'io', 'rma', 'lock' or 'task'
    name TEXT NOT NULL,            -- for I/O and RMA the operation, such as 'read' or 'put'
    object TEXT,                   -- the file, window, lock or task
    attributes TEXT                -- a JSON object
);

CREATE TABLE counters (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    mode TEXT NOT NULL,            -- such as 'accumulated_start' or 'absolute_point'
    description TEXT NOT NULL,
    cpu_events INTEGER NOT NULL,   -- 1: by its name, it counts a CPU's hardware events
    finding TEXT,                  -- the kind of the gravest finding about it
    advice TEXT                    -- what that means, and what to do
);

CREATE TABLE counter_samples ( -- ordered by counter, location and time
    id INTEGER PRIMARY KEY,
    counter INTEGER NOT NULL REFERENCES counters,
    location INTEGER NOT NULL REFERENCES locations,
    time_ns INTEGER NOT NULL,
    value NUMERIC,                 -- scaled to the counter's unit; NULL if not a number
    fault TEXT                     -- 'reset' or 'implausible': the step up to here doesn't count
);

CREATE TABLE counter_series ( -- where one counter's samples on one location are
    id INTEGER PRIMARY KEY,
    counter INTEGER NOT NULL REFERENCES counters,
    location INTEGER NOT NULL REFERENCES locations,
    first_sample INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    UNIQUE (counter, location)
);

CREATE TABLE communicators (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    size INTEGER NOT NULL
);

CREATE TABLE messages ( -- matched pairs, ordered by sender and send time
    id INTEGER PRIMARY KEY,
    sender INTEGER NOT NULL REFERENCES locations,
    receiver INTEGER NOT NULL REFERENCES locations,
    send_ns INTEGER NOT NULL,
    receive_ns INTEGER NOT NULL,   -- when the receive completed
    bytes INTEGER NOT NULL,
    tag INTEGER NOT NULL,
    communicator INTEGER REFERENCES communicators
);

CREATE TABLE unmatched_messages ( -- ends with no partner, ordered by location and time
    id INTEGER PRIMARY KEY,
    location INTEGER NOT NULL REFERENCES locations,
    peer INTEGER REFERENCES locations,
    is_send INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    tag INTEGER NOT NULL,
    communicator INTEGER REFERENCES communicators
);

CREATE TABLE collectives ( -- one location's part in one operation; ordered by location and end
    id INTEGER PRIMARY KEY,
    location INTEGER NOT NULL REFERENCES locations,
    operation TEXT NOT NULL,       -- such as 'allreduce'
    communicator INTEGER REFERENCES communicators,
    sequence INTEGER NOT NULL,     -- the parts of one operation share communicator and sequence
    root INTEGER REFERENCES locations,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    bytes_sent INTEGER NOT NULL,
    bytes_received INTEGER NOT NULL
);

CREATE TABLE waits ( -- time spent waiting for a partner; ordered by location and time
    id INTEGER PRIMARY KEY,
    location INTEGER NOT NULL REFERENCES locations,
    start_ns INTEGER NOT NULL,     -- those of one location never overlap
    duration_ns INTEGER NOT NULL,
    kind TEXT NOT NULL REFERENCES wait_patterns,
    partner INTEGER NOT NULL REFERENCES locations, -- that came late
    cause INTEGER NOT NULL REFERENCES locations, -- to whom most of it goes back
    state INTEGER REFERENCES states,             -- the call that waited; NULL for an idle thread
    call_path INTEGER REFERENCES call_paths,
    cause_path INTEGER REFERENCES call_paths,    -- where the cause lost the time; NULL: in no state
    cause_ns INTEGER NOT NULL      -- the part that goes back there; delay_costs has the others
);

CREATE TABLE handoffs ( -- a thread stands still while another location works for it; no loss
    id INTEGER PRIMARY KEY,        -- ordered by location and time
    location INTEGER NOT NULL REFERENCES locations,
    start_ns INTEGER NOT NULL,     -- they overlap neither each other nor the location's waits
    duration_ns INTEGER NOT NULL,
    partner INTEGER NOT NULL REFERENCES locations, -- such as a GPU's stream
    state INTEGER REFERENCES states,
    call_path INTEGER REFERENCES call_paths
);

CREATE TABLE wait_patterns ( -- the kinds of wait, and how far the trace can show each
    kind TEXT PRIMARY KEY,         -- such as 'late_sender'
    coverage TEXT NOT NULL,        -- 'complete', 'partial' or 'unavailable'
    checked INTEGER NOT NULL,      -- messages, or parts in collectives
    note TEXT,                     -- what the trace lacks
    inferred INTEGER NOT NULL      -- of those checked, the calls whose partners no record names
);

CREATE TABLE run_span ( -- one row: the trace without its start-up and shut-down
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL
);

CREATE TABLE replays ( -- how long that span would be with some time left out
    without TEXT NOT NULL,         -- 'nothing', 'parallel_overhead', a kind of cost such as 'io',
                                   -- or the regions that cause waits on a 'location' or 'process',
                                   -- or the extra work of some slow 'locations' or 'processes'
    location INTEGER REFERENCES locations, -- that location, or the first of that process; a row each
    length_ns INTEGER NOT NULL
);

CREATE TABLE critical_path ( -- its segments, in order of time and with no gaps
    id INTEGER PRIMARY KEY,
    location INTEGER NOT NULL REFERENCES locations,
    start_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL
);

CREATE TABLE devices ( -- GPUs, by process and number; one that two processes use has two rows
    id INTEGER PRIMARY KEY,
    number INTEGER,                -- as the tracer counts them
    kernels INTEGER NOT NULL,
    copies INTEGER NOT NULL,       -- and fills
    start_ns INTEGER NOT NULL,     -- of the first of either
    end_ns INTEGER NOT NULL
);

CREATE TABLE streams ( -- the GPU locations that have states
    device INTEGER NOT NULL REFERENCES devices,
    location INTEGER NOT NULL UNIQUE REFERENCES locations,
    PRIMARY KEY (device, location)
) WITHOUT ROWID;

CREATE TABLE findings ( -- what was irregular, and what Tracedeck did about it
    kind TEXT NOT NULL,
    severity TEXT NOT NULL,        -- 'info' or 'warning'
    count INTEGER NOT NULL,
    message TEXT NOT NULL,
    location INTEGER REFERENCES locations, -- where and when it first happened
    time_ns INTEGER
);

CREATE TABLE causality ( -- effects that come before their causes
    kind TEXT NOT NULL,            -- 'messages' counts receives; 'collectives', the ends of parts
    checked INTEGER NOT NULL,
    recorded INTEGER NOT NULL,     -- too early as recorded
    after_fit INTEGER NOT NULL,    -- with the offsets and drifts in `clocks`
    remaining INTEGER NOT NULL     -- in this file
);

-- With t = recorded time + clock_steps.total_ns, a time in this file is
-- t + offset_ns + drift * (t - since_ns) + shift - origin_ns.
CREATE TABLE clocks ( -- the locations whose times are not as recorded
    location INTEGER PRIMARY KEY REFERENCES locations,
    steps_back INTEGER NOT NULL,
    since_ns INTEGER NOT NULL,
    offset_ns INTEGER NOT NULL,
    drift REAL NOT NULL,
    shifts INTEGER,                -- its rows in clock_shifts; threads share them
    moves INTEGER NOT NULL,        -- the receives and collectives that needed a shift
    largest_shift_ns INTEGER NOT NULL,
    origin_ns INTEGER NOT NULL
);

CREATE TABLE clock_shifts ( -- linear between rows, and 0 outside them
    shifts INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    shift_ns INTEGER NOT NULL,
    PRIMARY KEY (shifts, time_ns)
) WITHOUT ROWID;

CREATE TABLE clock_steps ( -- where a location's recorded time stepped back, or ahead again
    location INTEGER NOT NULL REFERENCES locations,
    time_ns INTEGER NOT NULL,      -- of the event after it
    total_ns INTEGER NOT NULL,     -- added to the recorded times from here on
    PRIMARY KEY (location, time_ns)
) WITHOUT ROWID;

CREATE VIEW named_states AS
SELECT states.id, locations.process, locations.name AS location, regions.name AS region,
       regions.category, depth, start_ns, duration_ns, exclusive_ns
FROM states
JOIN locations ON locations.id = states.location
JOIN regions ON regions.id = states.region;

CREATE VIEW named_samples AS
SELECT counters.name AS counter, locations.process, locations.name AS location, time_ns, value
FROM counter_series AS series
JOIN counters ON counters.id = series.counter
JOIN locations ON locations.id = series.location
JOIN counter_samples ON counter_samples.id BETWEEN first_sample AND first_sample + samples - 1;

CREATE VIEW instants AS
SELECT id, location, start_ns AS time_ns, name, attributes FROM activities WHERE kind = 'instant';

CREATE VIEW io_operations AS
SELECT id, location, name AS operation, object AS file, start_ns, duration_ns, bytes, unfinished,
       relayed
FROM activities WHERE kind = 'io';

CREATE VIEW delay_costs AS -- the root causes of each wait; their costs add up to its length
SELECT id AS wait, cause AS location, cause_path AS call_path, cause_ns AS cost_ns FROM waits
UNION ALL SELECT id / 16, cause, cause_path, cause_ns FROM further_causes;

CREATE VIEW launches AS -- each kernel, copy or fill whose launching call is known; both are states
SELECT state, launch, delay_ns FROM gpu_work WHERE launch IS NOT NULL;

-- The remaining tables make queries fast. They are not public; schema/tiles.h explains them.

CREATE TABLE message_blocks ( -- private: runs of one location's rows in a message table
    is_group INTEGER NOT NULL,
    unmatched INTEGER NOT NULL,    -- 0: in messages, by sender; 1: in unmatched_messages
    first_row INTEGER NOT NULL,
    location INTEGER NOT NULL,
    rows INTEGER NOT NULL,
    earliest_ns INTEGER NOT NULL,  -- of either end
    latest_ns INTEGER NOT NULL,
    lowest_peer INTEGER NOT NULL,
    highest_peer INTEGER NOT NULL,
    PRIMARY KEY (is_group, unmatched, first_row)
) WITHOUT ROWID;

CREATE TABLE activity_blocks ( -- private: runs of up to 256 of one location's activities
    location INTEGER NOT NULL,
    latest_ns INTEGER NOT NULL,
    first_row INTEGER NOT NULL,
    rows INTEGER NOT NULL,
    earliest_ns INTEGER NOT NULL,
    kinds INTEGER NOT NULL,        -- a bit for each kind in it; see schema/activity.h
    lanes INTEGER NOT NULL,        -- its highest lane, plus 1
    onward_ns INTEGER NOT NULL,    -- the earliest start in it and in the location's later blocks
    PRIMARY KEY (location, latest_ns, first_row) -- which is also the order of first_row
) WITHOUT ROWID;

CREATE TABLE critical_path_blocks ( -- private; see schema/waits.h
    subject INTEGER NOT NULL,
    block INTEGER NOT NULL,
    id INTEGER NOT NULL,           -- of a region or a location
    path_ns INTEGER NOT NULL,
    PRIMARY KEY (subject, block, id)
) WITHOUT ROWID;

CREATE TABLE further_causes ( -- private: those of a wait after its first; see schema/waits.h
    id INTEGER PRIMARY KEY,
    cause INTEGER NOT NULL,
    cause_path INTEGER,
    cause_ns INTEGER NOT NULL
);

CREATE TABLE gpu_phases ( -- private; see schema/gpu.h
    id INTEGER PRIMARY KEY,
    start_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    key INTEGER NOT NULL
);

CREATE TABLE gpu_work ( -- private; see schema/gpu.h
    id INTEGER PRIMARY KEY,
    start_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    state INTEGER NOT NULL,
    launch INTEGER,                -- the state of the host's call
    launch_path INTEGER,
    launch_start_ns INTEGER,
    delay_ns INTEGER               -- from that call's end; 0 if the work starts sooner
);

CREATE TABLE ideal_times ( -- private: how far the replay without parallel overhead has got
    time_ns INTEGER PRIMARY KEY,
    ideal_ns INTEGER NOT NULL
);

CREATE TABLE longest_calls ( -- private: in a stretch of a location, a region's call with the most
    region INTEGER NOT NULL,       -- time of its own, which leaves out its callees and its waits
    own_ns INTEGER NOT NULL,       -- up to the stretch's end
    state INTEGER NOT NULL,
    location INTEGER NOT NULL,
    from_ns INTEGER NOT NULL,
    to_ns INTEGER NOT NULL,
    PRIMARY KEY (region, own_ns, state)
) WITHOUT ROWID;

CREATE TABLE summaries ( -- private
    id INTEGER PRIMARY KEY,
    data BLOB NOT NULL
);

CREATE TABLE tiles ( -- private
    layer INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    level INTEGER NOT NULL,
    position INTEGER NOT NULL,
    summary INTEGER NOT NULL,
    PRIMARY KEY (layer, owner, level, position)
) WITHOUT ROWID;
