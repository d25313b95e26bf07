-- A check's history as running totals: the milliseconds that it had spent in each status by then. A point is added only
-- when the status changes or polling pauses, and between two points the totals grow evenly. So any range is read from
-- the points at its edges, and old history is rolled up by dropping points.
DROP TABLE health_runs;
CREATE TABLE health_points (
    check_id INTEGER NOT NULL REFERENCES health_checks,
    at       INTEGER NOT NULL,
    ok       INTEGER NOT NULL,
    failing  INTEGER NOT NULL,
    stale    INTEGER NOT NULL,
    unknown  INTEGER NOT NULL,
    PRIMARY KEY (check_id, at)
) STRICT, WITHOUT ROWID;

-- More than one where old incidents have been rolled up.
ALTER TABLE incidents ADD COLUMN failures INTEGER NOT NULL DEFAULT 1;

CREATE TABLE scheduler_starts (
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    at         INTEGER NOT NULL, -- by the scheduler's clock
    settings   TEXT NOT NULL,    -- those that it started with
    PRIMARY KEY (cluster_id, at)
) STRICT;

-- One resource of one queue.
CREATE TABLE queue_series (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    queue      TEXT NOT NULL,
    resource   TEXT NOT NULL,
    last_used  INTEGER NOT NULL,
    UNIQUE (cluster_id, queue, resource)
) STRICT;

-- How often the queues were sampled in each step. `slot` counts steps since 1970.
CREATE TABLE queue_samples (
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    minutes    INTEGER NOT NULL,
    slot       INTEGER NOT NULL,
    samples    INTEGER NOT NULL,
    PRIMARY KEY (cluster_id, minutes, slot)
) STRICT, WITHOUT ROWID;

-- An idle queue has no row. Time comes first in the key, so that a sample writes neighbouring pages.
CREATE TABLE queue_use (
    cluster_id INTEGER NOT NULL,
    minutes    INTEGER NOT NULL,
    slot       INTEGER NOT NULL,
    series     INTEGER NOT NULL,
    total      REAL NOT NULL,
    peak       INTEGER NOT NULL,
    pending    INTEGER NOT NULL,
    PRIMARY KEY (cluster_id, minutes, slot, series)
) STRICT, WITHOUT ROWID;

-- Webhooks, by their names. Their addresses and secrets are in queuewright.toml alone.

CREATE TABLE webhooks (
    name     TEXT PRIMARY KEY,
    audit_id INTEGER NOT NULL -- how far it has been told of the audit log
) STRICT;

-- The checks that a webhook has been told are failing.
CREATE TABLE webhook_alerts (
    webhook  TEXT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    check_id INTEGER NOT NULL REFERENCES health_checks,
    PRIMARY KEY (webhook, check_id)
) STRICT;

CREATE TABLE deliveries (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook    TEXT NOT NULL,
    message    TEXT NOT NULL, -- JSON
    created_at INTEGER NOT NULL,
    state      TEXT NOT NULL DEFAULT 'pending',
    attempts   INTEGER NOT NULL DEFAULT 0,
    next_at    INTEGER,
    problem    TEXT
) STRICT;
CREATE INDEX pending_deliveries ON deliveries (webhook) WHERE state = 'pending';
CREATE INDEX deliveries_by_age ON deliveries (created_at);
