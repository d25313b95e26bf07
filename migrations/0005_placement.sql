-- Where jobs are meant to land. A change that breaks one says so to its reviewers.
CREATE TABLE placement_examples (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    job        TEXT NOT NULL, -- JSON
    expected   TEXT,          -- null for a rejection
    author_id  INTEGER NOT NULL REFERENCES users,
    saved_at   INTEGER NOT NULL,
    UNIQUE (cluster_id, job)
) STRICT;

-- The latest application of each user in each queue, for replaying them under a change's rules.
CREATE TABLE seen_applications (
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    user       TEXT NOT NULL,
    queue      TEXT NOT NULL,
    groups     TEXT, -- JSON; null where the scheduler does not show them
    name       TEXT,
    seen_at    INTEGER NOT NULL,
    PRIMARY KEY (cluster_id, user, queue)
) STRICT;
