-- +goose Up

-- Versions follow the clock, so that a database restored from a backup never
-- hands out a version that something downstream has already seen.
CREATE FUNCTION platform.next_version(previous bigint) RETURNS bigint
    LANGUAGE sql VOLATILE
    RETURN greatest(previous + 1, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint);

-- What is decided at the first start and shared by all replicas.
CREATE TABLE platform.installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    id       text    NOT NULL,
    secret   text    NOT NULL,
    lanes    integer NOT NULL
);

CREATE TABLE platform.keys (
    id         text PRIMARY KEY,
    name       text        NOT NULL,
    role       text        NOT NULL,
    hash       bytea       NOT NULL UNIQUE,
    -- The sites whose pages may use a public key; null for any.
    origins    text[],
    created_at timestamptz NOT NULL,
    revoked_at timestamptz
);

-- Today's and tomorrow's. Nothing can derive a deleted one.
CREATE TABLE platform.salts (
    day  date PRIMARY KEY,
    salt text NOT NULL
);

CREATE TABLE platform.audit (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at       timestamptz NOT NULL,
    key_id   text        NOT NULL,
    key_name text        NOT NULL,
    action   text        NOT NULL,
    details  json        NOT NULL
);

-- The bus itself without Kafka, and the outbox with it. Rows live for a
-- moment, so vacuum comes early, never truncates (that would lock writers
-- out), and payloads are not worth compressing.
CREATE TABLE platform.queue (
    topic   text COLLATE "C" NOT NULL,
    lane    integer          NOT NULL,
    id      bigint GENERATED ALWAYS AS IDENTITY,
    at      timestamptz      NOT NULL,
    payload bytea            NOT NULL,
    span    bytea, -- the trace that the record belongs to, if any
    PRIMARY KEY (topic, lane, id)
) WITH (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000,
    autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false,
    toast.autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_threshold = 1000,
    toast.autovacuum_vacuum_cost_delay = 0, toast.vacuum_truncate = false
);
ALTER TABLE platform.queue ALTER payload SET STORAGE EXTERNAL;

-- How far each Kafka partition has been handled. It outranks the offset that
-- Kafka keeps for the consumer group.
CREATE TABLE platform.progress (
    topic       text    NOT NULL,
    lane        integer NOT NULL,
    topic_id    text    NOT NULL,
    next_offset bigint  NOT NULL,
    moved_at    timestamptz NOT NULL DEFAULT now(),
    -- The offset at which Kafka went on, each time that it lost the partition's end.
    epochs      bigint[],
    -- Records that Kafka dropped before they were read, and when that was last found.
    expired     bigint  NOT NULL DEFAULT 0,
    expired_at  timestamptz,
    PRIMARY KEY (topic, lane)
) WITH (fillfactor = 20);

CREATE TABLE platform.dead_letters (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic       text        NOT NULL,
    lane        integer     NOT NULL,
    received_at timestamptz NOT NULL,
    stored_at   timestamptz NOT NULL,
    reason      text        NOT NULL,
    payload     bytea       NOT NULL
);
