-- A due reminder that has to wait names the directory entry that holds it, and leaves the index that is polled.
ALTER TABLE reminders ADD held_in text, ADD held_by text, ADD recheck_at timestamptz;
DROP INDEX reminders_by_time;
CREATE INDEX reminders_by_time ON reminders (fire_at) WHERE recheck_at IS NULL;
CREATE INDEX reminders_to_recheck ON reminders (recheck_at) WHERE recheck_at IS NOT NULL;
CREATE INDEX reminders_by_holder ON reminders (held_in, held_by) WHERE held_in IS NOT NULL;
-- Fired rows leave dead entries at the very end of the index that the poll reads.
ALTER TABLE reminders SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);

-- A trigger, so that no way of turning a switch can forget to wake what waits on it.
CREATE FUNCTION recheck_held_reminders() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.data IS NOT DISTINCT FROM NEW.data THEN
        RETURN NULL;
    ELSIF NEW.kind = 'org' THEN
        UPDATE reminders SET recheck_at = now() WHERE held_in = NEW.org_id;
    ELSE
        UPDATE reminders SET recheck_at = now() WHERE held_in = NEW.org_id AND held_by = NEW.kind || ':' || NEW.id;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER switched AFTER INSERT OR UPDATE ON directory
    FOR EACH ROW WHEN (NEW.kind <> 'chat') EXECUTE FUNCTION recheck_held_reminders();

-- Reminders that have fired. The commitment's words are looked up when they are shown or sent.
CREATE TABLE notifications (
    id        uuid PRIMARY KEY,
    seq       bigint GENERATED ALWAYS AS IDENTITY,
    org_id    text NOT NULL,
    user_id   text NOT NULL,
    memory_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    due_at    timestamptz NOT NULL,
    in_app    boolean NOT NULL,
    read      boolean NOT NULL DEFAULT false,
    at        timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX notifications_by_person ON notifications (org_id, user_id, seq DESC);
CREATE INDEX notifications_by_memory ON notifications (memory_id);
CREATE INDEX notifications_by_age ON notifications (at);

-- E-mails and webhook calls. A body holds no memory text and no step title, and goes once it is accepted.
CREATE TABLE deliveries (
    target   text NOT NULL,
    id       uuid NOT NULL,
    org_id   text,
    user_id  text,
    -- Each replica has at most one delivery of a lane under way.
    lane     uuid NOT NULL,
    body     jsonb,
    state    text NOT NULL DEFAULT 'pending',
    attempts integer NOT NULL DEFAULT 0,
    -- While pending, when to try next. After that, when it ended.
    at       timestamptz NOT NULL DEFAULT now(),
    cause    text,
    PRIMARY KEY (target, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX deliveries_pending ON deliveries (target, at) WHERE state = 'pending';
CREATE INDEX deliveries_ended ON deliveries (state, at) WHERE state <> 'pending';
CREATE INDEX deliveries_by_person ON deliveries (org_id, user_id);

-- For the daily read: the chat as its turn described it, and who could learn from the words when they were said.
ALTER TABLE passages
    ADD chat jsonb, ADD for_person boolean NOT NULL DEFAULT false, ADD for_org boolean NOT NULL DEFAULT false;
CREATE INDEX passages_by_arrival ON passages (org_id, received_at) WHERE role = 'user';
CREATE INDEX directory_wanting_suggestions ON directory (org_id)
    WHERE data -> 'settings' ->> 'daily_suggestions' = 'true';

-- An empty user_id is the organization's run.
CREATE TABLE suggestion_runs (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    org_id      text NOT NULL,
    user_id     text NOT NULL,
    day         date NOT NULL,
    on_request  boolean NOT NULL,
    state       text NOT NULL DEFAULT 'pending',
    reason      text,
    chats       integer NOT NULL DEFAULT 0,
    suggested   integer NOT NULL DEFAULT 0,
    -- The keys of the work sent so far, so that a run that is taken over does not start counting again.
    sent        uuid[] NOT NULL DEFAULT '{}',
    attempts    integer NOT NULL DEFAULT 0,
    taken_until timestamptz NOT NULL DEFAULT '-infinity',
    at          timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX one_run_a_day ON suggestion_runs (org_id, user_id, day) WHERE NOT on_request;
CREATE UNIQUE INDEX one_run_at_a_time ON suggestion_runs (org_id, user_id) WHERE state = 'pending';
CREATE INDEX suggestion_runs_in_line ON suggestion_runs (on_request DESC, at) WHERE state = 'pending';
CREATE INDEX suggestion_runs_by_reader ON suggestion_runs (org_id, user_id, at DESC);
CREATE INDEX suggestion_runs_by_age ON suggestion_runs (at);

-- How far the daily read has got in what one person said in one chat.
CREATE TABLE chats_seen (
    org_id  text NOT NULL,
    user_id text NOT NULL,
    chat_id text NOT NULL,
    by_org  boolean NOT NULL,
    seq     bigint NOT NULL,
    at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, user_id, chat_id, by_org)
);
CREATE INDEX chats_seen_by_age ON chats_seen (at);
