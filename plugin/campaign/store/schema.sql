CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO facts VALUES ('revision', 0), ('erased_pay', 0);

CREATE TABLE sentences (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL,  -- its line of the marks file, without the marks
    pilot INTEGER NOT NULL DEFAULT 0,  -- drawn by this campaign
    sample TEXT  -- 'gold' or 'test': drawn for the experts to mark blind
);

CREATE TABLE annotators (
    name TEXT PRIMARY KEY,
    ruling TEXT,  -- the owner's: 'excluded' or 'reinstated'
    stopped TEXT  -- why the gate stopped them
);

-- An account and a project on the server. An expert has one for each role.
CREATE TABLE seats (
    key TEXT PRIMARY KEY,
    annotator TEXT NOT NULL REFERENCES annotators ON DELETE CASCADE,
    role TEXT NOT NULL,
    quota INTEGER,
    participant INTEGER NOT NULL DEFAULT 0,  -- came by the open link
    state TEXT NOT NULL DEFAULT 'working',
    project INTEGER,
    user INTEGER,
    created_at REAL NOT NULL,
    seen_at REAL NOT NULL DEFAULT 0,
    changed_at REAL NOT NULL DEFAULT 0,  -- the server's last update that has been read
    UNIQUE (annotator, role)
);

-- Recorded before its task is created, so that no task is ever unaccounted for.
CREATE TABLE assignments (
    key TEXT PRIMARY KEY,
    sentence TEXT NOT NULL REFERENCES sentences (id),
    annotator TEXT NOT NULL REFERENCES annotators ON DELETE CASCADE,
    role TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    price REAL NOT NULL,
    since REAL NOT NULL,  -- when its state or its marks last changed
    judgement TEXT,
    seconds REAL
);
CREATE UNIQUE INDEX once ON assignments (annotator, role, sentence) WHERE state != 'withdrawn';
CREATE INDEX by_annotator ON assignments (annotator, role, state);
CREATE INDEX by_state ON assignments (role, state, since, price);
CREATE INDEX by_sentence ON assignments (sentence, role);

-- The server's tasks as last seen. A slow server can make two for one assignment.
CREATE TABLE tasks (
    seat TEXT NOT NULL REFERENCES seats ON DELETE CASCADE,
    id INTEGER NOT NULL,
    assignment TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    outcome TEXT NOT NULL,
    updated_at REAL NOT NULL,
    judgement TEXT,
    seconds REAL,
    PRIMARY KEY (seat, id)
) WITHOUT ROWID;
CREATE INDEX by_assignment ON tasks (assignment);
CREATE INDEX by_outcome ON tasks (seat, outcome);

-- Seats of removed annotators that the server has yet to delete.
CREATE TABLE erasures (key TEXT PRIMARY KEY);

-- The revision counts the changes that call for a new fit.
CREATE TRIGGER vote_changed AFTER UPDATE OF judgement ON assignments
WHEN old.judgement IS NOT new.judgement
BEGIN UPDATE facts SET value = value + 1 WHERE name = 'revision'; END;
CREATE TRIGGER ruling_changed AFTER UPDATE OF ruling ON annotators
BEGIN UPDATE facts SET value = value + 1 WHERE name = 'revision'; END;
CREATE TRIGGER annotator_removed AFTER DELETE ON annotators
BEGIN UPDATE facts SET value = value + 1 WHERE name = 'revision'; END;
