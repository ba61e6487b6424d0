CREATE TABLE imports (
    id           uuid PRIMARY KEY,
    org_id       text NOT NULL,
    user_id      text NOT NULL,
    state        text NOT NULL DEFAULT 'running',
    format       text NOT NULL,
    total        integer NOT NULL,
    done         integer NOT NULL DEFAULT 0,
    -- Counts and positions, never the upload's words.
    report       jsonb NOT NULL,
    error        text,
    started_at   timestamptz NOT NULL,
    finished_at  timestamptz,
    -- Until then, one replica is working on it. The import that has waited longest goes next.
    leased_until timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX imports_by_person ON imports (org_id, user_id, started_at DESC);
CREATE INDEX running_imports ON imports (leased_until) WHERE state = 'running';
CREATE INDEX imports_by_age ON imports (started_at);

-- The person's own words from an upload. A row leaves as soon as it has been judged, or with its import.
CREATE TABLE import_items (
    import_id uuid NOT NULL REFERENCES imports ON DELETE CASCADE,
    -- A restored memory comes one stage after the memory that it points at.
    stage     integer NOT NULL,
    said_at   timestamptz NOT NULL,
    position  integer NOT NULL,
    body      text NOT NULL,
    PRIMARY KEY (import_id, stage, said_at, position)
);
