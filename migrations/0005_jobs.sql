-- +goose Up

-- Its row lock also makes replicas take turns at starting a job's runs.
CREATE TABLE platform.job_schedules (
    job        text PRIMARY KEY,
    -- Empty while the job follows its default.
    cron       text        NOT NULL DEFAULT '',
    paused     boolean     NOT NULL DEFAULT false,
    -- Ticks up to this time have been dealt with.
    settled_at timestamptz NOT NULL
);

-- Runs that the program has asked for. A job may have many rows, so that the
-- transactions that ask never wait for each other.
CREATE TABLE platform.job_requests (
    id  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job text NOT NULL
);

CREATE TABLE platform.job_runs (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job              text        NOT NULL,
    cause            text        NOT NULL,
    status           text        NOT NULL DEFAULT 'running',
    due_at           timestamptz NOT NULL,
    started_at       timestamptz NOT NULL,
    finished_at      timestamptz,
    -- 0 until the shards have been listed.
    shards           integer     NOT NULL DEFAULT 0,
    shards_succeeded integer     NOT NULL DEFAULT 0,
    shards_failed    integer     NOT NULL DEFAULT 0,
    result           jsonb       NOT NULL DEFAULT '{}',
    error            text        NOT NULL DEFAULT ''
);
CREATE INDEX job_runs_history ON platform.job_runs (job, id);
CREATE UNIQUE INDEX job_runs_one_at_a_time ON platform.job_runs (job) WHERE status = 'running';
CREATE UNIQUE INDEX job_runs_one_per_tick ON platform.job_runs (job, due_at) WHERE cause = 'schedule';

-- The steps that a run still waits for. A step may be worked twice, but only
-- the transaction that deletes its row reports to the run.
CREATE TABLE platform.job_steps (
    run_id bigint  NOT NULL REFERENCES platform.job_runs ON DELETE CASCADE,
    step   integer NOT NULL,
    PRIMARY KEY (run_id, step)
);
