BEGIN TRANSACTION;
CREATE TABLE annotators (
    name TEXT PRIMARY KEY,
    ruling TEXT,  -- the owner's: 'excluded' or 'reinstated'
    stopped TEXT  -- why the gate stopped them
);
INSERT INTO "annotators" VALUES('anna',NULL,NULL);
INSERT INTO "annotators" VALUES('ben',NULL,NULL);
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
INSERT INTO "assignments" VALUES('566c3be9ecf9cdfcec22bca5','s0','anna','crowd','submitted','in the sentences'' file',0.0,1.79828258085654520983e+09,'{"marks":[1,1,0,1],"question_form":null,"answer_type":null,"spans":[[0,1,"PER"],[1,2,"PER"],[3,4,"LOC"]]}',NULL);
INSERT INTO "assignments" VALUES('ddfc7806bb10fd5ac62b26bc','s0','ben','crowd','submitted','in the sentences'' file',0.0,1.79828258085672235489e+09,'{"marks":[0,0,0,0],"question_form":null,"answer_type":null,"spans":[]}',NULL);
CREATE TABLE erasures (key TEXT PRIMARY KEY);
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO "facts" VALUES('budget',9e999);
INSERT INTO "facts" VALUES('erased_pay',0);
INSERT INTO "facts" VALUES('has_secret',1);
INSERT INTO "facts" VALUES('id','987b7de9');
INSERT INTO "facts" VALUES('labels','[["LOC", "MISC", "ORG", "PER"], false]');
INSERT INTO "facts" VALUES('questions','none');
INSERT INTO "facts" VALUES('revision',0);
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
CREATE TABLE sentences (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL,  -- its line of the marks file, without the marks
    pilot INTEGER NOT NULL DEFAULT 0,  -- drawn by this campaign
    sample TEXT  -- 'gold' or 'test': drawn for the experts to mark blind
);
INSERT INTO "sentences" VALUES(1,'s0','{"id": "s0", "tokens": ["Tom", "Ida", "in", "Bonn"]}',0,NULL);
INSERT INTO "sentences" VALUES(2,'s1','{"id": "s1", "tokens": ["Bremen", "won"], "gold": [1, 0], "test": true, "typed_gold": [[0, 1, "ORG"]]}',0,NULL);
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
CREATE UNIQUE INDEX once ON assignments (annotator, role, sentence) WHERE state != 'withdrawn';
CREATE INDEX by_annotator ON assignments (annotator, role, state);
CREATE INDEX by_state ON assignments (role, state, since, price);
CREATE INDEX by_sentence ON assignments (sentence, role);
CREATE INDEX by_assignment ON tasks (assignment);
CREATE INDEX by_outcome ON tasks (seat, outcome);
CREATE TRIGGER vote_changed AFTER UPDATE OF judgement ON assignments
WHEN old.judgement IS NOT new.judgement
BEGIN UPDATE facts SET value = value + 1 WHERE name = 'revision'; END;
CREATE TRIGGER ruling_changed AFTER UPDATE OF ruling ON annotators
BEGIN UPDATE facts SET value = value + 1 WHERE name = 'revision'; END;
CREATE TRIGGER annotator_removed AFTER DELETE ON annotators
BEGIN UPDATE facts SET value = value + 1 WHERE name = 'revision'; END;
COMMIT;
PRAGMA user_version = 1;
