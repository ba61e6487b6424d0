-- Work that has had its effect. A claim holds only a hash and outlives an erase, so a replay changes nothing.
CREATE TABLE inbox (
    key uuid PRIMARY KEY,
    at  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX inbox_by_age ON inbox USING brin (at);

-- Step labels are stored without their subject's title, which is looked up when they are read.
CREATE TABLE receipts (
    key     uuid PRIMARY KEY,
    org_id  text NOT NULL,
    user_id text,
    result  jsonb NOT NULL,
    at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX receipts_by_person ON receipts (org_id, user_id);
CREATE INDEX receipts_by_age ON receipts USING brin (at);

CREATE TABLE outbox (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic    text NOT NULL,
    key      text NOT NULL,
    value    bytea NOT NULL,
    event_id text NOT NULL,
    trace_id text
);

-- What server-sent events replay from. Like receipts, it holds no titles.
CREATE TABLE feed (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org_id    text NOT NULL,
    space     uuid NOT NULL,
    actor_id  text,
    type      text NOT NULL,
    memory_id uuid,
    body      jsonb NOT NULL,
    at        timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX feed_by_space ON feed (space, id);
CREATE INDEX feed_by_age ON feed USING brin (at);

-- Chat text on its way from the privacy filter to the archive. It stays off the bus, where only cleared text may go.
CREATE TABLE parcels (
    key     uuid PRIMARY KEY,
    org_id  text NOT NULL,
    user_id text,
    body    jsonb NOT NULL,
    at      timestamptz NOT NULL DEFAULT now()
);

-- Cleared turns that wait for their chat's fifth.
CREATE TABLE held_turns (
    seq     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org_id  text NOT NULL,
    user_id text NOT NULL,
    chat_id text NOT NULL,
    turn_id text NOT NULL,
    work    jsonb NOT NULL,
    at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX held_turns_by_chat ON held_turns (org_id, user_id, chat_id);

-- Points that the vector index has yet to be brought in line with: added, changed or gone.
CREATE TABLE index_backlog (
    seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id  uuid NOT NULL
);

CREATE TABLE dead_letters (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic     text NOT NULL,
    partition integer NOT NULL,
    "offset"  bigint NOT NULL,
    service   text NOT NULL,
    cause     text NOT NULL,
    at        timestamptz NOT NULL DEFAULT now(),
    UNIQUE (topic, partition, "offset", service)
);

-- The embedded bus. A record leaves once it is handled; a dead one is parked for replay.
CREATE TABLE bus_log (
    "offset"    bigint GENERATED ALWAYS AS IDENTITY,
    topic       text NOT NULL,
    key         text NOT NULL,
    value       bytea NOT NULL,
    trace_id    text,
    received_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    parked      boolean NOT NULL DEFAULT false,
    PRIMARY KEY (topic, "offset")
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);

-- Turns that wait for a language model, with their secrets masked.
CREATE TABLE model_queue (
    seq          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key          uuid NOT NULL UNIQUE,
    org_id       text NOT NULL,
    user_id      text,
    item         jsonb NOT NULL,
    leased_until timestamptz NOT NULL DEFAULT '-infinity',
    leases       integer NOT NULL DEFAULT 0
);
CREATE INDEX model_queue_by_person ON model_queue (org_id, user_id, seq);
