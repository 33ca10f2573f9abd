-- +goose Up
CREATE SCHEMA hotness;

-- Whatever can change a board takes the next revision in its transaction, so
-- a board made at the present revision is still right.
CREATE TABLE hotness.state (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    revision bigint NOT NULL
) WITH (fillfactor = 10);
INSERT INTO hotness.state (revision) VALUES (platform.next_version(0));

-- What boards need to know of an article. A deleted one keeps an empty row,
-- whose version turns away older changes.
CREATE TABLE hotness.articles (
    id           text COLLATE "C" PRIMARY KEY,
    -- A short name for cursors and snapshots.
    serial       bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    version      bigint           NOT NULL DEFAULT 0,
    published    boolean          NOT NULL DEFAULT false,
    -- Taken down by an editor.
    held         boolean          NOT NULL DEFAULT false,
    published_at timestamptz      NOT NULL DEFAULT 'epoch',
    -- The revisions at which it last became listed, embargo aside, and changed channel.
    appeared     bigint           NOT NULL DEFAULT 0,
    moved        bigint           NOT NULL DEFAULT 0,
    channel      text COLLATE "C" NOT NULL DEFAULT '',
    author       text COLLATE "C" NOT NULL DEFAULT '',
    tags         jsonb,
    -- The article as items show it; null if it is not registered.
    document     json
);
CREATE INDEX ON hotness.articles (published_at DESC, id) WHERE published AND NOT held;
CREATE INDEX ON hotness.articles (channel, published_at DESC, id) WHERE published AND NOT held;
CREATE INDEX ON hotness.articles (appeared) WHERE published AND NOT held;
CREATE INDEX ON hotness.articles (moved) WHERE published AND NOT held;
CREATE INDEX ON hotness.articles USING gin (tags jsonb_path_ops);

-- What is left of an amount after some seconds. PostgreSQL treats an underflow
-- as an error, so what is next to nothing becomes nothing.
CREATE FUNCTION hotness.fade(amount float8, seconds float8, half_life float8) RETURNS float8
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE
        WHEN seconds <= 0 THEN amount
        WHEN abs(amount) < 1e-20 OR seconds > 100 * half_life THEN 0
        ELSE amount * power(2, -seconds / half_life)
    END;

-- An article's score, signal by signal and before weights, so that one row
-- serves every board and every formula. The columns up to quarter_shares are
-- its newest aggregate. past_* is the sum of its earlier quarter hours, faded
-- by half_life (in seconds) to the start of its newest.
CREATE TABLE hotness.scores (
    article_id  text COLLATE "C" PRIMARY KEY,
    version     bigint NOT NULL,
    views       bigint NOT NULL,
    likes       bigint NOT NULL,
    comments    bigint NOT NULL,
    collections bigint NOT NULL,
    shares      bigint NOT NULL,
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
    half_life        float8 NOT NULL,
    past_views       float8 NOT NULL DEFAULT 0,
    past_likes       float8 NOT NULL DEFAULT 0,
    past_comments    float8 NOT NULL DEFAULT 0,
    past_collections float8 NOT NULL DEFAULT 0,
    past_shares      float8 NOT NULL DEFAULT 0,
    -- An index on a score would be rewritten by every window. These two tiers
    -- move only when counts double, and still let a board skip nearly all rows.
    -- The lifetime counts add up to at most 2^size.
    size integer GENERATED ALWAYS AS (ceil(ln(greatest(7,
        greatest(views, 0)::float8 + greatest(likes, 0) + greatest(comments, 0) + greatest(collections, 0) + greatest(shares, 0)
    ) + 0.5) / ln(2::float8))) STORED,
    -- At Unix time t, the faded counts add up to at most 2^(heat - t/half_life).
    heat integer GENERATED ALWAYS AS (ceil(ln(greatest(4,
        greatest(quarter_views + past_views, 0) + greatest(quarter_likes + past_likes, 0) + greatest(quarter_comments + past_comments, 0)
        + greatest(quarter_collections + past_collections, 0) + greatest(quarter_shares + past_shares, 0)
    )) / ln(2::float8) + quarter * 900::float8 / half_life)) STORED
) WITH (fillfactor = 50);
CREATE INDEX ON hotness.scores (size);
CREATE INDEX ON hotness.scores (half_life, heat);
CREATE INDEX ON hotness.scores (day);

-- The periods before an article's newest, as far back as a board can need them.
CREATE TABLE hotness.earlier_days (
    article_id  text COLLATE "C" NOT NULL,
    version     bigint  NOT NULL,
    period      integer NOT NULL,
    views       bigint  NOT NULL,
    likes       bigint  NOT NULL,
    comments    bigint  NOT NULL,
    collections bigint  NOT NULL,
    shares      bigint  NOT NULL,
    PRIMARY KEY (article_id, period)
);
CREATE INDEX ON hotness.earlier_days USING brin (period);
CREATE TABLE hotness.earlier_quarters (LIKE hotness.earlier_days INCLUDING ALL);

-- The formulas applied through the API. The last one holds.
CREATE TABLE hotness.formulas (
    version    integer PRIMARY KEY,
    formula    jsonb       NOT NULL,
    applied_at timestamptz NOT NULL,
    applied_by text        NOT NULL
);

-- Editorial rules. An empty text or a zero is an absent field.
CREATE TABLE hotness.rules (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind       text             NOT NULL,
    article_id text COLLATE "C" NOT NULL,
    board      text             NOT NULL,
    channel    text COLLATE "C" NOT NULL,
    site_only  boolean          NOT NULL,
    position   integer          NOT NULL,
    factor     float8           NOT NULL,
    per_author integer          NOT NULL,
    starts_at  timestamptz,
    expires_at timestamptz,
    note       text             NOT NULL,
    created_at timestamptz      NOT NULL,
    created_by text             NOT NULL
);

-- Boards as they stood: the articles' serials in order, and their scores.
CREATE TABLE hotness.snapshots (
    board   text             NOT NULL,
    channel text COLLATE "C" NOT NULL,
    at      timestamptz      NOT NULL,
    serials bigint[]         NOT NULL,
    scores  float8[]         NOT NULL,
    PRIMARY KEY (board, channel, at)
);
CREATE INDEX ON hotness.snapshots (at);

-- Each article's best rank in a snapshot. An empty channel is the site's board.
CREATE TABLE hotness.peaks (
    serial  bigint           NOT NULL,
    board   text             NOT NULL,
    channel text COLLATE "C" NOT NULL,
    rank    integer          NOT NULL,
    at      timestamptz      NOT NULL,
    PRIMARY KEY (serial, board, channel)
);
