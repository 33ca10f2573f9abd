-- The tables of the two rivals, Kafka Streams and Direct. They have no index beyond the keys,
-- compare ids as bytes, and leave room in each page so that a count is updated where it lies.
CREATE TABLE articles (
    id           text COLLATE "C" PRIMARY KEY,
    channel      text NOT NULL,
    published_at timestamptz NOT NULL
);

-- Periods are numbered from 1970, in UTC: hotboard's default zone.
CREATE TABLE quarters (
    period  int,
    article text COLLATE "C",
    views bigint, likes bigint, comments bigint, collections bigint, shares bigint,
    PRIMARY KEY (period, article)
) WITH (fillfactor = 70);
CREATE TABLE days (LIKE quarters INCLUDING ALL) WITH (fillfactor = 70);
CREATE TABLE totals (LIKE quarters INCLUDING ALL) WITH (fillfactor = 70); -- period 0

-- Kafka Streams only: the site's totals, with the partition's number as the period.
CREATE TABLE site (LIKE quarters INCLUDING ALL);

-- Direct only: Kafka Streams keeps these two in its own stores.
CREATE TABLE seen (key uuid PRIMARY KEY, received timestamptz NOT NULL DEFAULT now());
CREATE TABLE states (
    key       uuid PRIMARY KEY,
    newest    bigint NOT NULL, -- Unix microseconds
    added     int,             -- the quarter hour that holds the count; null while off
    was_added int              -- the same before the last write, which RETURNING cannot see
);
