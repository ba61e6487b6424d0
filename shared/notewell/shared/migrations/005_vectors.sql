-- Each build of the vector index. One is active; `notewell reindex` builds the next beside it.
CREATE TABLE vector_indexes (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    state       text NOT NULL CHECK (state IN ('active', 'building', 'retired')),
    model       text NOT NULL,
    fingerprint text NOT NULL,
    dimensions  integer NOT NULL,
    scale       double precision NOT NULL,
    -- False while points are known to be missing. Searches then go by words, and say so.
    complete    boolean NOT NULL,
    -- The comparison with Postgres: when the next is due, and the id at which the one under way goes on.
    check_at    timestamptz NOT NULL DEFAULT now(),
    check_from  uuid,
    checked     bigint NOT NULL DEFAULT 0,
    -- Why a build was given up.
    fault       text,
    changed_at  timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX one_vector_index_in_each_state ON vector_indexes (state) WHERE state <> 'retired';

CREATE INDEX index_backlog_by_point ON index_backlog (id);

-- A writer adds a point only to the build that it believes active. While there is another, the backlog covers both.
CREATE FUNCTION queue_for_every_index() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO index_backlog (id) SELECT id FROM added WHERE EXISTS (SELECT FROM vector_indexes WHERE state <> 'active');
    RETURN NULL;
END $$;
CREATE TRIGGER indexed AFTER INSERT ON memories REFERENCING NEW TABLE AS added EXECUTE FUNCTION queue_for_every_index();
CREATE TRIGGER indexed AFTER INSERT ON passages REFERENCING NEW TABLE AS added EXECUTE FUNCTION queue_for_every_index();
