-- Policy

ALTER TABLE clusters ADD COLUMN policy TEXT NOT NULL DEFAULT '{}'; -- JSON
ALTER TABLE users ADD COLUMN groups TEXT NOT NULL DEFAULT '[]';    -- JSON

-- Has its one row while all applies are paused.
CREATE TABLE pause (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    user_id INTEGER NOT NULL REFERENCES users,
    since   INTEGER NOT NULL,
    reason  TEXT NOT NULL
) STRICT;

-- What is approved

ALTER TABLE change_versions ADD COLUMN reach TEXT NOT NULL DEFAULT '{"subtrees": [""]}'; -- JSON
ALTER TABLE change_versions ADD COLUMN risky INTEGER NOT NULL DEFAULT 0;
ALTER TABLE change_versions ADD COLUMN expires_at INTEGER;

-- A version keeps its number on a newer base for as long as it has the same effect there.
ALTER TABLE changes ADD COLUMN carried_base INTEGER;
ALTER TABLE changes ADD COLUMN carried_bundle TEXT;

ALTER TABLE changes ADD COLUMN purpose TEXT NOT NULL DEFAULT 'ordinary';
ALTER TABLE changes ADD COLUMN undoes INTEGER REFERENCES changes;
ALTER TABLE changes ADD COLUMN clearance TEXT NOT NULL DEFAULT '{}'; -- JSON
ALTER TABLE changes ADD COLUMN accepted_harms TEXT NOT NULL DEFAULT '[]'; -- JSON
ALTER TABLE changes ADD COLUMN hold TEXT;
CREATE INDEX changes_that_undo ON changes (undoes) WHERE undoes IS NOT NULL;

-- What is still to be done for a live change

CREATE TABLE settlings (
    cluster_id   INTEGER PRIMARY KEY REFERENCES clusters,
    change_id    INTEGER NOT NULL REFERENCES changes,
    until        INTEGER NOT NULL,
    suspected_at INTEGER -- the poll that first found a mismatch
) STRICT;

CREATE TABLE expiries (
    change_id  INTEGER PRIMARY KEY REFERENCES changes,
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    at         INTEGER NOT NULL
) STRICT;

-- The scheduler was seen to match the base just before the attempt, so a mismatch is the change's doing.
ALTER TABLE attempts ADD COLUMN sound_before INTEGER NOT NULL DEFAULT 0;

-- Each revision's differences by queue, for one queue's history.
CREATE TABLE queue_history (
    cluster_id  INTEGER NOT NULL,
    queue       TEXT NOT NULL,
    revision    INTEGER NOT NULL,
    differences TEXT NOT NULL, -- JSON
    PRIMARY KEY (cluster_id, queue, revision),
    FOREIGN KEY (cluster_id, revision) REFERENCES revisions (cluster_id, number)
) STRICT, WITHOUT ROWID;

-- REPLACE deletes a row without running its delete trigger.
CREATE TRIGGER no_replace_of_audit_log BEFORE INSERT ON audit_log
WHEN EXISTS (SELECT 1 FROM audit_log WHERE id = new.id)
BEGIN SELECT raise(ABORT, 'history is immutable'); END;
