-- +goose Up

-- Imports under way, and their rows that are not counted yet. Both tables are
-- unlogged, so readers' ids reach no log or standby. A crash of PostgreSQL
-- empties both; the file is then sent again, and behavior.imported keeps its
-- counted rows from counting twice.
CREATE UNLOGGED TABLE behavior.imports (
    id          text COLLATE "C" PRIMARY KEY,
    serial      integer GENERATED ALWAYS AS IDENTITY,
    add_to_live boolean     NOT NULL,
    touched_at  timestamptz NOT NULL,
    -- The import as the API shows it, and where counting has come to.
    progress    jsonb       NOT NULL,
    bookmark    jsonb       NOT NULL
) WITH (fillfactor = 20);

CREATE UNLOGGED TABLE behavior.import_rows (
    -- The article's lane, then 32 bits of its hash.
    place    bigint  NOT NULL,
    at       bigint  NOT NULL,
    -- Equal in rows that nothing tells apart; 0 where that does not matter.
    twin     bigint  NOT NULL,
    position bigint  NOT NULL,
    -- The start of the reader's keyed hash; 0 without a reader.
    reader   bigint  NOT NULL,
    import   integer NOT NULL,
    event    bytea   NOT NULL
);
-- This index is what sorts a file.
CREATE INDEX ON behavior.import_rows (import, place, at, twin, position);

-- The keys of the ids, view slots and plain rows that imports have counted.
-- They are kept for ever, or until their reader is erased.
CREATE TABLE behavior.imported (
    key    uuid PRIMARY KEY,
    reader bigint NOT NULL
);
CREATE INDEX ON behavior.imported (reader) WHERE reader <> 0;

-- How each imported file, known by a hash of its content, was read.
CREATE TABLE behavior.imported_files (
    file  text COLLATE "C" NOT NULL,
    name  text COLLATE "C" NOT NULL,
    value text NOT NULL,
    PRIMARY KEY (file, name)
);

-- The part of each period's counts that came from imports. The rest is live traffic.
CREATE TABLE behavior.imported_days (
    article_id  text COLLATE "C" NOT NULL,
    period      integer NOT NULL,
    views       bigint  NOT NULL,
    likes       bigint  NOT NULL,
    comments    bigint  NOT NULL,
    collections bigint  NOT NULL,
    shares      bigint  NOT NULL,
    PRIMARY KEY (article_id, period)
);
CREATE TABLE behavior.imported_quarters (LIKE behavior.imported_days INCLUDING ALL);

-- What an article's count was at a time, in Unix microseconds.
CREATE TABLE behavior.baselines (
    article_id text COLLATE "C" NOT NULL,
    signal     smallint NOT NULL,
    as_of      bigint   NOT NULL,
    amount     bigint   NOT NULL,
    PRIMARY KEY (article_id, signal)
);
