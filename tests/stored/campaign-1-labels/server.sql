-- Our tables after the migration 0003, for an open link and one finished participant.
INSERT INTO "django_migrations" VALUES(NULL,'focuscrowd','0001_initial','2026-12-26 07:17:20.054696');
INSERT INTO "django_migrations" VALUES(NULL,'focuscrowd','0002_progress_and_endings','2026-12-26 08:12:13.255137');
INSERT INTO "django_migrations" VALUES(NULL,'focuscrowd','0003_wording','2026-12-26 11:24:35.945641');
CREATE TABLE "focuscrowd_door" ("campaign" varchar(64) NOT NULL PRIMARY KEY, "link_digest" varchar(64) NOT NULL, "language" varchar(16) NOT NULL, "capacity" integer NOT NULL, "admitted" integer NOT NULL, "id_parameter" text NOT NULL, "consent" text NOT NULL, "total" integer NULL, "return_url" text NOT NULL, "contact" text NOT NULL);
INSERT INTO "focuscrowd_door" VALUES('dea4dfbb','fbbbb6de2aa74c3c9570d2d8db1de31eadb66113c96034a7adb21243754d7683','de',2,1,'PROLIFIC_PID','We store little.',3,'','lab@example.org');
CREATE TABLE "focuscrowd_seat" ("key" varchar(64) NOT NULL PRIMARY KEY, "campaign" varchar(64) NOT NULL, "user_id" integer NOT NULL UNIQUE REFERENCES "htx_user" ("id") DEFERRABLE INITIALLY DEFERRED, "project_id" integer NULL, "link_digest" varchar(64) NOT NULL, "language" varchar(16) NOT NULL, "state" varchar(16) NOT NULL, "completion_url" text NOT NULL, "participant" varchar(200) NULL, "browser_digest" varchar(64) NOT NULL, "seen_at" real NOT NULL, "changed_at" real NOT NULL, "ending" varchar(16) NOT NULL, "total" integer NULL, "max_skips" integer NULL, "contact" text NOT NULL);
INSERT INTO "focuscrowd_seat" VALUES('bfb6bde822f3b0992caf4144','dea4dfbb',2,NULL,'dfb417454d7432715ecfaa33d89abdaba4457c3b2cbd85a4a20620d0cd806da6','de','finished','https://platform.invalid/?cc=DONE','p1','bdb339768bc5e4fecbe55a442056919b2b325907d49bcbf3bf8de13781996a83',1.79828441842367482183e+09,1.79828441719115519523e+09,'finished',3,5,'lab@example.org');
CREATE TABLE "focuscrowd_wording" ("campaign" varchar(64) NOT NULL PRIMARY KEY, "words" text NOT NULL CHECK ((JSON_VALID("words") OR "words" IS NULL)));
INSERT INTO "focuscrowd_wording" VALUES('dea4dfbb','{}');
INSERT INTO "htx_user" VALUES(2,'!IIoyWfJixN2JWciFVAzTwQWSDV2kusrtO8bHfjX0','2026-12-26 11:25:29.477338',0,'8a534f70328c','8a534f70328c@focuscrowd.invalid','','',0,1,'2026-12-26 11:25:29.378920','2026-12-26 11:26:57.018851','2026-12-26 11:26:57.160760','','',1,NULL,'{}');
CREATE UNIQUE INDEX "focuscrowd_seat_campaign_participant_a9afc9c5_uniq" ON "focuscrowd_seat" ("campaign", "participant");
CREATE INDEX "focuscrowd_seat_campaign_37a6aba7" ON "focuscrowd_seat" ("campaign");
CREATE INDEX "focuscrowd_seat_project_id_703627e0" ON "focuscrowd_seat" ("project_id");
CREATE INDEX "focuscrowd_seat_link_digest_a83ee567" ON "focuscrowd_seat" ("link_digest");
CREATE INDEX "focuscrowd_door_link_digest_d335d7a1" ON "focuscrowd_door" ("link_digest");
