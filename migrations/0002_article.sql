-- +goose Up
CREATE SCHEMA article;

-- Every change locks this row and takes its next version.
CREATE TABLE article.catalogue (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version  bigint NOT NULL
);
INSERT INTO article.catalogue (version) VALUES (0);

-- An empty text is an absent field.
CREATE TABLE article.articles (
    id           text COLLATE "C" PRIMARY KEY,
    title        text             NOT NULL,
    channel      text COLLATE "C" NOT NULL,
    published_at timestamptz      NOT NULL,
    status       text             NOT NULL CHECK (status IN ('published', 'down')),
    url          text             NOT NULL,
    author       text             NOT NULL,
    tags         jsonb,
    -- json, unlike jsonb, keeps the client's numbers and order of keys.
    metadata     json
);
CREATE INDEX ON article.articles (channel, id);

-- The newest status that came from Kafka, where one may overtake another, or
-- the registration of its article. A takedown through the API is entered too,
-- so that an older record cannot undo it.
CREATE TABLE article.switches (
    id     text COLLATE "C" PRIMARY KEY,
    status text        NOT NULL,
    at     timestamptz NOT NULL
);
