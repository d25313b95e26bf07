-- Times are milliseconds since 1970. Columns marked JSON hold what is only ever read whole.

-- People

CREATE TABLE users (
    id            INTEGER PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role          TEXT NOT NULL,
    password_hash TEXT,
    disabled      INTEGER NOT NULL DEFAULT 0,
    created_at    INTEGER NOT NULL,
    last_sign_in  INTEGER
) STRICT;

-- Cookies and API tokens. A revoked token stays, because the audit log names it.
CREATE TABLE credentials (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id     INTEGER NOT NULL REFERENCES users,
    secret_hash TEXT NOT NULL UNIQUE,
    token_name  TEXT, -- null for a cookie
    created_at  INTEGER NOT NULL,
    expires_at  INTEGER,
    last_used   INTEGER,
    revoked     INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX credentials_of_user ON credentials (user_id);

CREATE TABLE invitations (
    secret_hash TEXT PRIMARY KEY,
    user_id     INTEGER REFERENCES users, -- null for the first admin
    expires_at  INTEGER NOT NULL
) STRICT;

-- Clusters. Their addresses and credentials are in queuewright.toml alone.

CREATE TABLE clusters (
    id                    INTEGER PRIMARY KEY,
    name                  TEXT NOT NULL UNIQUE,
    scheduler             TEXT NOT NULL,
    live_revision         INTEGER,
    -- Null leaves these to the connector.
    poll_interval_seconds INTEGER,
    poll_timeout_seconds  INTEGER,
    health_retention_days INTEGER,
    FOREIGN KEY (id, live_revision) REFERENCES revisions (cluster_id, number)
) STRICT;

CREATE TABLE cluster_roles (
    user_id    INTEGER NOT NULL REFERENCES users,
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    role       TEXT NOT NULL,
    PRIMARY KEY (user_id, cluster_id)
) STRICT;

-- What is wanted

CREATE TABLE documents (
    hash    TEXT PRIMARY KEY,
    gzipped BLOB NOT NULL
) STRICT;

-- A bundle is a set of named documents, and is known by a hash of its names and their hashes.
CREATE TABLE bundle_documents (
    bundle   TEXT NOT NULL,
    name     TEXT NOT NULL,
    document TEXT NOT NULL REFERENCES documents,
    PRIMARY KEY (bundle, name)
) STRICT;

CREATE TABLE revisions (
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    number     INTEGER NOT NULL,
    parent     INTEGER,
    bundle     TEXT NOT NULL,
    title      TEXT NOT NULL,
    origin     TEXT NOT NULL,
    author_id  INTEGER REFERENCES users,
    attempt_id INTEGER UNIQUE REFERENCES attempts,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (cluster_id, number),
    FOREIGN KEY (cluster_id, parent) REFERENCES revisions (cluster_id, number)
) STRICT;

CREATE TABLE changes (
    id           INTEGER PRIMARY KEY,
    cluster_id   INTEGER NOT NULL REFERENCES clusters,
    author_id    INTEGER NOT NULL REFERENCES users,
    version      INTEGER NOT NULL,
    state        TEXT NOT NULL,
    state_detail TEXT,
    open         INTEGER NOT NULL AS (state NOT IN ('live', 'rejected', 'withdrawn')),
    reverts      INTEGER, -- the outside edit that it replaces
    created_at   INTEGER NOT NULL,
    updated_at   INTEGER NOT NULL,
    FOREIGN KEY (cluster_id, reverts) REFERENCES revisions (cluster_id, number)
) STRICT;
CREATE INDEX changes_of_cluster ON changes (cluster_id, open);

CREATE TABLE change_versions (
    change_id     INTEGER NOT NULL REFERENCES changes,
    number        INTEGER NOT NULL,
    author_id     INTEGER NOT NULL REFERENCES users,
    title         TEXT NOT NULL,
    reason        TEXT NOT NULL,
    base          INTEGER NOT NULL,
    bundle        TEXT NOT NULL,
    danger_reason TEXT,
    created_at    INTEGER NOT NULL,
    edits         TEXT,          -- JSON
    differences   TEXT NOT NULL, -- JSON
    diagnostics   TEXT NOT NULL, -- JSON
    new_dangers   TEXT NOT NULL, -- JSON
    plan          TEXT NOT NULL, -- JSON
    PRIMARY KEY (change_id, number)
) STRICT;

CREATE TABLE approvals (
    change_id INTEGER NOT NULL,
    version   INTEGER NOT NULL,
    user_id   INTEGER NOT NULL REFERENCES users,
    address   TEXT NOT NULL,
    at        INTEGER NOT NULL,
    PRIMARY KEY (change_id, version, user_id, address),
    FOREIGN KEY (change_id, version) REFERENCES change_versions (change_id, number)
) STRICT;

-- What was attempted

CREATE TABLE attempts (
    id           INTEGER PRIMARY KEY,
    change_id    INTEGER NOT NULL,
    version      INTEGER NOT NULL,
    address      TEXT NOT NULL,
    marker       TEXT NOT NULL,
    written      INTEGER NOT NULL DEFAULT 0, -- something may have been stored
    undo_reason  TEXT,                       -- set once it is being taken back
    outcome      TEXT,
    verification TEXT,
    started_at   INTEGER NOT NULL,
    finished_at  INTEGER,
    mismatches   TEXT NOT NULL DEFAULT '[]',   -- JSON
    memo         TEXT NOT NULL DEFAULT 'null', -- JSON, the connector's own
    FOREIGN KEY (change_id, version) REFERENCES change_versions (change_id, number)
) STRICT;
CREATE INDEX attempts_of_change ON attempts (change_id, version);
CREATE INDEX attempts_by_time ON attempts (started_at);

CREATE TABLE attempt_steps (
    attempt_id  INTEGER NOT NULL REFERENCES attempts,
    position    INTEGER NOT NULL,
    title       TEXT NOT NULL,
    effect      TEXT NOT NULL,
    action      TEXT NOT NULL, -- JSON, the connector's own
    undoes      INTEGER NOT NULL,
    state       TEXT NOT NULL,
    message     TEXT,
    started_at  INTEGER,
    finished_at INTEGER,
    PRIMARY KEY (attempt_id, position)
) STRICT;

-- What the running scheduler showed of each changed field.
CREATE TABLE attempt_fields (
    attempt_id INTEGER NOT NULL REFERENCES attempts,
    queue      TEXT,
    field      TEXT NOT NULL,
    status     TEXT NOT NULL
) STRICT;
CREATE INDEX fields_of_attempt ON attempt_fields (attempt_id);

-- What was seen

CREATE TABLE sightings (
    cluster_id     INTEGER PRIMARY KEY REFERENCES clusters,
    seen_at        INTEGER NOT NULL,
    revision       INTEGER, -- what it was compared with
    sync           TEXT NOT NULL,
    detail         TEXT,
    outside_bundle TEXT,
    mismatches     TEXT NOT NULL, -- JSON
    notices        TEXT NOT NULL, -- JSON
    environment    TEXT,          -- JSON
    usage          TEXT           -- JSON
) STRICT;

CREATE TABLE health_checks (
    id             INTEGER PRIMARY KEY,
    cluster_id     INTEGER NOT NULL REFERENCES clusters,
    name           TEXT NOT NULL,
    description    TEXT NOT NULL,
    from_scheduler INTEGER NOT NULL,
    retired        INTEGER NOT NULL DEFAULT 0,
    status         TEXT NOT NULL,
    diagnosis      TEXT,
    checked_at     INTEGER NOT NULL,
    UNIQUE (cluster_id, name)
) STRICT;

-- Polls in a row with the same result make one run.
CREATE TABLE health_runs (
    id       INTEGER PRIMARY KEY,
    check_id INTEGER NOT NULL REFERENCES health_checks,
    status   TEXT NOT NULL,
    since    INTEGER NOT NULL,
    until    INTEGER NOT NULL
) STRICT;
CREATE INDEX runs_of_check ON health_runs (check_id, until);

CREATE TABLE incidents (
    id        INTEGER PRIMARY KEY,
    check_id  INTEGER NOT NULL REFERENCES health_checks,
    since     INTEGER NOT NULL,
    until     INTEGER,
    diagnosis TEXT NOT NULL
) STRICT;
CREATE INDEX incidents_of_check ON incidents (check_id, until);
CREATE UNIQUE INDEX one_open_incident ON incidents (check_id) WHERE until IS NULL;

-- Each poll is added to one row for each step; fine steps are dropped sooner.
CREATE TABLE latencies (
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    step       INTEGER NOT NULL,
    since      INTEGER NOT NULL,
    polls      INTEGER NOT NULL,
    total_ms   REAL NOT NULL,
    max_ms     REAL NOT NULL,
    PRIMARY KEY (cluster_id, step, since)
) STRICT, WITHOUT ROWID;

-- Who did what. A change's timeline is its part of this log.

CREATE TABLE audit_log (
    id         INTEGER PRIMARY KEY,
    at         INTEGER NOT NULL,
    user_id    INTEGER REFERENCES users,
    token_id   INTEGER REFERENCES credentials,
    subject    TEXT NOT NULL,
    event      TEXT NOT NULL,
    cluster_id INTEGER REFERENCES clusters,
    change_id  INTEGER REFERENCES changes,
    version    INTEGER,
    detail     TEXT NOT NULL
) STRICT;
CREATE INDEX audit_of_cluster ON audit_log (cluster_id);
CREATE INDEX audit_of_change ON audit_log (change_id);
CREATE INDEX audit_of_token ON audit_log (token_id) WHERE token_id IS NOT NULL;

-- History is only ever added to.
CREATE TRIGGER no_update_of_documents BEFORE UPDATE ON documents BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_delete_of_documents BEFORE DELETE ON documents BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_update_of_bundle_documents BEFORE UPDATE ON bundle_documents BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_delete_of_bundle_documents BEFORE DELETE ON bundle_documents BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_update_of_revisions BEFORE UPDATE ON revisions BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_delete_of_revisions BEFORE DELETE ON revisions BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_update_of_change_versions BEFORE UPDATE ON change_versions BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_delete_of_change_versions BEFORE DELETE ON change_versions BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_update_of_approvals BEFORE UPDATE ON approvals BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_delete_of_approvals BEFORE DELETE ON approvals BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_update_of_audit_log BEFORE UPDATE ON audit_log BEGIN SELECT raise(ABORT, 'history is immutable'); END;
CREATE TRIGGER no_delete_of_audit_log BEFORE DELETE ON audit_log BEGIN SELECT raise(ABORT, 'history is immutable'); END;
