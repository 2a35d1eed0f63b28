-- What release 1 added to Label Studio's database for an open link and one finished participant.
INSERT INTO "django_migrations" VALUES(308,'focuscrowd','0001_initial','2026-12-26 07:17:20.054696');
CREATE TABLE "focuscrowd_door" ("campaign" varchar(64) NOT NULL PRIMARY KEY, "link_digest" varchar(64) NOT NULL, "language" varchar(16) NOT NULL, "capacity" integer NOT NULL, "admitted" integer NOT NULL, "id_parameter" text NOT NULL, "consent" text NOT NULL);
INSERT INTO "focuscrowd_door" VALUES('c1','fbbbb6de2aa74c3c9570d2d8db1de31eadb66113c96034a7adb21243754d7683','en',2,1,'PROLIFIC_PID','We store little.');
CREATE TABLE "focuscrowd_seat" ("key" varchar(64) NOT NULL PRIMARY KEY, "campaign" varchar(64) NOT NULL, "user_id" integer NOT NULL UNIQUE REFERENCES "htx_user" ("id") DEFERRABLE INITIALLY DEFERRED, "project_id" integer NULL, "link_digest" varchar(64) NOT NULL, "language" varchar(16) NOT NULL, "state" varchar(16) NOT NULL, "completion_url" text NOT NULL, "participant" varchar(200) NULL, "browser_digest" varchar(64) NOT NULL, "seen_at" real NOT NULL, "changed_at" real NOT NULL);
INSERT INTO "focuscrowd_seat" VALUES('874a0010245de7d35ec065d5','c1',2,NULL,'dfb417454d7432715ecfaa33d89abdaba4457c3b2cbd85a4a20620d0cd806da6','en','finished','https://platform.invalid/?cc=DONE','p1','bdb339768bc5e4fecbe55a442056919b2b325907d49bcbf3bf8de13781996a83',1.79827330442852306368e+09,0.0);
INSERT INTO "htx_user" VALUES(2,'!6vQm29wHZ1pEkQSirWZcNryCMFniNHfzBILLgH9m','2026-12-26 08:21:44.416454',0,'5538e1772c7d','5538e1772c7d@focuscrowd.invalid','','',0,1,'2026-12-26 08:21:44.389902','2026-12-26 08:21:44.389841','2026-12-26 08:21:44.390463','','',1,NULL,'{}');
CREATE INDEX "focuscrowd_door_link_digest_d335d7a1" ON "focuscrowd_door" ("link_digest");
CREATE UNIQUE INDEX "focuscrowd_seat_campaign_participant_a9afc9c5_uniq" ON "focuscrowd_seat" ("campaign", "participant");
CREATE INDEX "focuscrowd_seat_campaign_37a6aba7" ON "focuscrowd_seat" ("campaign");
CREATE INDEX "focuscrowd_seat_project_id_703627e0" ON "focuscrowd_seat" ("project_id");
CREATE INDEX "focuscrowd_seat_link_digest_a83ee567" ON "focuscrowd_seat" ("link_digest");
