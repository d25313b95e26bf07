-- Work in progress: one draft for each user and cluster, and one for each change that the user is editing.
CREATE TABLE drafts (
    user_id    INTEGER NOT NULL REFERENCES users,
    cluster_id INTEGER NOT NULL REFERENCES clusters,
    change_id  INTEGER NOT NULL, -- 0 for a new change
    base       INTEGER NOT NULL,
    text       TEXT,
    edits      TEXT NOT NULL, -- JSON
    serial     INTEGER NOT NULL,
    window     TEXT NOT NULL,
    PRIMARY KEY (user_id, cluster_id, change_id),
    FOREIGN KEY (cluster_id, base) REFERENCES revisions (cluster_id, number)
) STRICT;
