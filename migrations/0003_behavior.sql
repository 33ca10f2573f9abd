-- +goose Up
CREATE SCHEMA behavior;

-- A day is a number of days since 1970-01-01 in the site's zone, and a quarter
-- is Unix time divided by 900.

-- Whatever changes a lane's counts locks its row and takes its next version.
CREATE TABLE behavior.lanes (
    lane    integer PRIMARY KEY,
    version bigint NOT NULL
) WITH (fillfactor = 20);

-- An article's lifetime counts, with those of its newest day and its newest
-- quarter hour, so that a window writes one row an article. Earlier periods
-- move to the two tables below. The site's counts are the rows whose
-- article_id is empty: one a lane, so that lanes share no row.
--
-- Counts are signed sums; readers show a negative one as zero.
CREATE TABLE behavior.tallies (
    article_id  text COLLATE "C" NOT NULL,
    lane        integer NOT NULL,
    version     bigint  NOT NULL,
    views       bigint  NOT NULL,
    likes       bigint  NOT NULL,
    comments    bigint  NOT NULL,
    collections bigint  NOT NULL,
    shares      bigint  NOT NULL,
    day             integer NOT NULL,
    day_views       bigint  NOT NULL,
    day_likes       bigint  NOT NULL,
    day_comments    bigint  NOT NULL,
    day_collections bigint  NOT NULL,
    day_shares      bigint  NOT NULL,
    quarter             integer NOT NULL,
    quarter_views       bigint  NOT NULL,
    quarter_likes       bigint  NOT NULL,
    quarter_comments    bigint  NOT NULL,
    quarter_collections bigint  NOT NULL,
    quarter_shares      bigint  NOT NULL,
    -- An index on version would be rewritten by every window. This one moves
    -- only every 18 minutes, and still finds what changed since a version.
    era bigint GENERATED ALWAYS AS (version >> 30) STORED,
    PRIMARY KEY (article_id, lane)
) WITH (fillfactor = 50);
CREATE INDEX ON behavior.tallies (lane, era, article_id);

CREATE TABLE behavior.earlier_days (
    article_id  text COLLATE "C" NOT NULL,
    period      integer NOT NULL,
    lane        integer NOT NULL,
    views       bigint  NOT NULL,
    likes       bigint  NOT NULL,
    comments    bigint  NOT NULL,
    collections bigint  NOT NULL,
    shares      bigint  NOT NULL,
    PRIMARY KEY (article_id, period, lane)
);
CREATE TABLE behavior.earlier_quarters (LIKE behavior.earlier_days INCLUDING ALL);
CREATE INDEX ON behavior.earlier_quarters USING brin (period);

-- Every period, wherever it is kept.
CREATE VIEW behavior.days AS
    SELECT article_id, period, views, likes, comments, collections, shares FROM behavior.earlier_days
    UNION ALL
    SELECT article_id, day, day_views, day_likes, day_comments, day_collections, day_shares FROM behavior.tallies;
CREATE VIEW behavior.quarters AS
    SELECT article_id, period, views, likes, comments, collections, shares FROM behavior.earlier_quarters
    UNION ALL
    SELECT article_id, quarter, quarter_views, quarter_likes, quarter_comments, quarter_collections, quarter_shares FROM behavior.tallies;

-- Likes, collections and identified comments. The holder is the reader, or
-- the comment's id. Times are Unix microseconds.
CREATE TABLE behavior.states (
    holder     text COLLATE "C" NOT NULL,
    signal     smallint         NOT NULL,
    article_id text COLLATE "C" NOT NULL,
    active     boolean NOT NULL,
    -- The time of the newest event, which outranks older ones.
    newest     bigint  NOT NULL,
    -- Where the count was added, to take it back from there.
    added      bigint  NOT NULL,
    added_day  integer NOT NULL,
    -- Who wrote a comment, if known.
    author     text COLLATE "C" NOT NULL,
    PRIMARY KEY (holder, signal, article_id)
);
CREATE INDEX ON behavior.states (author) WHERE author <> '';
CREATE INDEX ON behavior.states (holder, added, article_id) WHERE signal = 3 AND active;

-- Counts that an admin subtracted, and that an undo must not subtract again.
CREATE TABLE behavior.corrections (
    article_id text COLLATE "C" NOT NULL,
    signal     smallint NOT NULL,
    -- The first quarter of the corrected hour, and where in it they were taken.
    hour       integer  NOT NULL,
    quarter    integer  NOT NULL,
    day        integer  NOT NULL,
    unclaimed  bigint   NOT NULL,
    PRIMARY KEY (article_id, signal, hour, quarter)
);

CREATE TABLE behavior.correction_ids (
    article_id text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    PRIMARY KEY (article_id, id)
);

-- The 16-byte keys of the event ids and view slots that one window saw first.
CREATE TABLE behavior.seen (
    lane    integer NOT NULL,
    version bigint  NOT NULL,
    minute  integer NOT NULL,
    keys    bytea   NOT NULL,
    PRIMARY KEY (lane, version)
);
CREATE INDEX ON behavior.seen (lane, minute);
ALTER TABLE behavior.seen ALTER keys SET STORAGE EXTERNAL;

-- The position of the last event that a lane took from each writer.
CREATE TABLE behavior.sources (
    lane     integer     NOT NULL,
    source   text        NOT NULL,
    position bigint      NOT NULL,
    heard_at timestamptz NOT NULL,
    PRIMARY KEY (lane, source)
) WITH (fillfactor = 20);

-- Erased readers, by a keyed hash of their id.
CREATE TABLE behavior.tombstones (
    reader_hash bytea PRIMARY KEY,
    erased_at   bigint NOT NULL
);
CREATE INDEX ON behavior.tombstones (erased_at);

CREATE TABLE behavior.searches (
    serial     bigint GENERATED ALWAYS AS IDENTITY,
    at         timestamptz      NOT NULL,
    id         text COLLATE "C" NOT NULL,
    reader     text COLLATE "C" NOT NULL,
    query      text             NOT NULL,
    normalized text COLLATE "C" NOT NULL,
    results    jsonb,
    clicked    text             NOT NULL,
    -- A keyed hash by which a resend is known. It is null without an id.
    key        bytea,
    PRIMARY KEY (at, serial)
);
CREATE UNIQUE INDEX ON behavior.searches (key) WHERE key IS NOT NULL;
CREATE INDEX ON behavior.searches (reader) WHERE reader <> '';

-- The keys of erased searches, for as long as a client may resend them.
CREATE TABLE behavior.erased_searches (
    key       bytea PRIMARY KEY,
    erased_at timestamptz NOT NULL
);
