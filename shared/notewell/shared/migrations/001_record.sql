-- The directory: what the platform has told us, with settings and fences. `situation.py` gives each kind's fields.
CREATE TABLE directory (
    org_id text NOT NULL,
    kind   text NOT NULL,
    id     text NOT NULL,
    data   jsonb NOT NULL,
    PRIMARY KEY (org_id, kind, id)
);

-- Like ||, but objects one level down are merged too.
CREATE FUNCTION merged(stored jsonb, change jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT stored || coalesce(jsonb_object_agg(
        key, CASE WHEN jsonb_typeof(stored -> key) = 'object' THEN (stored -> key) || value ELSE value END), '{}')
    FROM jsonb_each(change)
$$;

-- A page of related memories. Its summary is computed when read, so a removal cannot leave a stale one.
CREATE TABLE subjects (
    id          uuid PRIMARY KEY,
    org_id      text NOT NULL,
    space       uuid NOT NULL,
    narrowed_to text NOT NULL,
    grouping    text NOT NULL,
    title       text NOT NULL,
    -- Empty for a fixed title such as Profile, which no memory joins by mentioning it.
    terms       integer[] NOT NULL,
    updated_at  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX subjects_by_recency ON subjects (space, updated_at DESC);
CREATE INDEX subjects_about_you ON subjects (space) WHERE grouping = 'you';
CREATE INDEX subjects_by_term ON subjects USING gin (terms) WITH (fastupdate = off);

CREATE TABLE memories (
    id            uuid PRIMARY KEY,
    seq           bigint GENERATED ALWAYS AS IDENTITY,
    org_id        text NOT NULL,
    scope         text NOT NULL,
    space         uuid NOT NULL,
    owner_id      text,
    workspace_id  text,
    narrowed_to   text NOT NULL,
    project_id    text,
    reviewable    boolean NOT NULL,
    text          text NOT NULL,
    -- Hashes of the text and of its search terms, salted with the space so that each owner has short posting lists.
    fingerprint   uuid NOT NULL,
    terms         integer[] NOT NULL,
    kind          text NOT NULL,
    about         text NOT NULL,
    status        text NOT NULL,
    subject_id    uuid NOT NULL REFERENCES subjects,
    -- The title that this memory would give its subject, should the one that named it be removed.
    own_title     text NOT NULL,
    source        text NOT NULL,
    author_id     text,
    by_agent      boolean NOT NULL,
    chats         integer,
    said_at       timestamptz NOT NULL,
    last_said_at  timestamptz NOT NULL,
    ended_at      timestamptz,
    updated_at    timestamptz NOT NULL DEFAULT now(),
    replaced_by   uuid REFERENCES memories ON DELETE SET NULL,
    would_replace uuid REFERENCES memories ON DELETE SET NULL,
    -- For commitments.
    state         text,
    due_at        timestamptz,
    assignee_id   text,
    assignee_name text
);
CREATE INDEX memories_by_recency ON memories (space, status, seq DESC);
CREATE INDEX memories_by_subject ON memories (subject_id, status, seq DESC);
CREATE INDEX memories_by_fingerprint ON memories (fingerprint);
CREATE INDEX memories_by_term ON memories USING gin (terms) WITH (fastupdate = off);
CREATE INDEX memories_by_org ON memories (org_id);
CREATE INDEX memories_by_successor ON memories (replaced_by) WHERE replaced_by IS NOT NULL;
CREATE INDEX memories_by_target ON memories (would_replace) WHERE would_replace IS NOT NULL;
CREATE INDEX open_commitments ON memories (space, due_at, seq) WHERE state = 'open' AND status = 'kept';

CREATE TABLE evidence (
    memory_id         uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    org_id            text NOT NULL,
    turn_id           text NOT NULL,
    chat_id           text NOT NULL,
    speaker_id        text,
    quote             text,
    open_to_workspace boolean NOT NULL,
    said_at           timestamptz NOT NULL,
    PRIMARY KEY (memory_id, turn_id)
);
CREATE INDEX evidence_by_turn ON evidence (org_id, turn_id);
CREATE INDEX evidence_by_chat ON evidence (org_id, chat_id);
CREATE INDEX evidence_by_speaker ON evidence (org_id, speaker_id);

-- What a deleted memory leaves, so that older work cannot bring it back. Hashes, never text.
CREATE TABLE fences (
    org_id      text NOT NULL,
    space       uuid NOT NULL,
    fingerprint uuid NOT NULL,
    signature   bytea,
    at          timestamptz NOT NULL
);
CREATE INDEX fences_by_space ON fences (space, at);

-- The past-chat archive: each message in pieces, with secrets and id numbers masked.
CREATE TABLE passages (
    id           uuid PRIMARY KEY,
    seq          bigint GENERATED ALWAYS AS IDENTITY,
    org_id       text NOT NULL,
    user_id      text NOT NULL,
    -- Null while no search may find it: the chat was shared, or is kept only for a daily read.
    shelf        uuid,
    workspace_id text,
    project_id   text,
    chat_id      text NOT NULL,
    chat_title   text,
    turn_id      text NOT NULL,
    role         text NOT NULL,
    speaker      text,
    text         text NOT NULL,
    -- Hashes of the text's search terms, four bytes each.
    terms        bytea NOT NULL,
    said_at      timestamptz NOT NULL,
    received_at  timestamptz NOT NULL
);
CREATE INDEX passages_by_shelf ON passages (shelf, seq);
CREATE INDEX passages_by_person ON passages (org_id, user_id, seq);
CREATE INDEX passages_by_chat ON passages (org_id, chat_id, seq);
CREATE INDEX passages_by_turn ON passages (org_id, turn_id);

-- Tells recall whether what it has cached is current. Triggers keep it, so that no way of writing can forget to.
CREATE TABLE editions (
    -- A shelf, a space, or the hash of an organization's id for its directory.
    source  uuid PRIMARY KEY,
    -- Changes with every write, except that passages added to a shelf are only counted.
    edition uuid NOT NULL DEFAULT gen_random_uuid(),
    added   bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);

CREATE FUNCTION new_editions() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    sources uuid[];
BEGIN
    IF TG_TABLE_NAME = 'directory' THEN
        sources := ARRAY[encode(substr(sha256(convert_to(coalesce(NEW.org_id, OLD.org_id), 'UTF8')), 1, 16), 'hex')];
    ELSIF TG_TABLE_NAME = 'passages' THEN
        sources := ARRAY(SELECT DISTINCT shelf FROM touched WHERE shelf IS NOT NULL ORDER BY 1);
    ELSE
        sources := ARRAY(SELECT DISTINCT space FROM touched ORDER BY 1);
    END IF;
    INSERT INTO editions (source) SELECT unnest(sources) ON CONFLICT (source) DO UPDATE SET edition = excluded.edition;
    RETURN NULL;
END $$;

CREATE FUNCTION count_passages() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO editions (source, added) SELECT shelf, count(*) FROM touched WHERE shelf IS NOT NULL GROUP BY 1 ORDER BY 1
    ON CONFLICT (source) DO UPDATE SET added = editions.added + excluded.added;
    RETURN NULL;
END $$;

CREATE TRIGGER added AFTER INSERT ON passages REFERENCING NEW TABLE AS touched EXECUTE FUNCTION count_passages();
CREATE TRIGGER removed AFTER DELETE ON passages REFERENCING OLD TABLE AS touched EXECUTE FUNCTION new_editions();
CREATE TRIGGER moved_from AFTER UPDATE ON passages REFERENCING OLD TABLE AS touched EXECUTE FUNCTION new_editions();
CREATE TRIGGER moved_to AFTER UPDATE ON passages REFERENCING NEW TABLE AS touched EXECUTE FUNCTION new_editions();
CREATE TRIGGER added AFTER INSERT ON memories REFERENCING NEW TABLE AS touched EXECUTE FUNCTION new_editions();
CREATE TRIGGER removed AFTER DELETE ON memories REFERENCING OLD TABLE AS touched EXECUTE FUNCTION new_editions();
CREATE TRIGGER changed AFTER UPDATE ON memories REFERENCING OLD TABLE AS touched EXECUTE FUNCTION new_editions();
CREATE TRIGGER changed AFTER UPDATE ON subjects REFERENCING OLD TABLE AS touched EXECUTE FUNCTION new_editions();
-- Context names the authors of shared memories, and a project's mode can hide its memories.
CREATE TRIGGER added AFTER INSERT ON directory FOR EACH ROW
    WHEN (NEW.kind = 'member' AND NEW.data ? 'name' OR NEW.data ? 'mode') EXECUTE FUNCTION new_editions();
CREATE TRIGGER removed AFTER DELETE ON directory FOR EACH ROW
    WHEN (OLD.kind IN ('member', 'project')) EXECUTE FUNCTION new_editions();
CREATE TRIGGER changed AFTER UPDATE ON directory FOR EACH ROW
    WHEN ((OLD.data -> 'name', OLD.data -> 'mode') IS DISTINCT FROM (NEW.data -> 'name', NEW.data -> 'mode'))
    EXECUTE FUNCTION new_editions();

CREATE TABLE notes (
    org_id       text NOT NULL,
    chat_id      text NOT NULL,
    user_id      text NOT NULL,
    workspace_id text,
    -- How the chat was shared when they were written. They come back only while that still holds.
    sharing      text NOT NULL,
    text         text NOT NULL,
    PRIMARY KEY (org_id, chat_id, user_id, sharing)
);

CREATE TABLE reminders (
    memory_id uuid PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    id        uuid NOT NULL,
    fire_at   timestamptz NOT NULL
);
CREATE INDEX reminders_by_time ON reminders (fire_at);

-- Another system's commitment, as far as its events have arrived.
CREATE TABLE commitment_refs (
    org_id     text NOT NULL,
    ref        text NOT NULL,
    memory_id  uuid,
    state      text NOT NULL,
    due_at     timestamptz,
    due_set_at timestamptz,
    PRIMARY KEY (org_id, ref)
);

CREATE TABLE org_keys (
    id         uuid PRIMARY KEY,
    org_id     text NOT NULL,
    name       text NOT NULL,
    digest     bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE approvals (
    id         uuid PRIMARY KEY,
    org_id     text NOT NULL,
    user_id    text NOT NULL,
    chat_id    text NOT NULL,
    agent_id   text,
    state      text NOT NULL DEFAULT 'waiting',
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX approvals_by_person ON approvals (org_id, user_id);

CREATE TABLE audit_log (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org_id   text NOT NULL,
    actor_id text,
    action   text NOT NULL,
    owner_id text,
    at       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX audit_log_by_org ON audit_log (org_id, id DESC);

-- Empty ids stand for no person or no workspace.
CREATE TABLE usage (
    org_id              text NOT NULL,
    day                 date NOT NULL,
    user_id             text NOT NULL,
    workspace_id        text NOT NULL,
    model_input_tokens  bigint NOT NULL,
    model_output_tokens bigint NOT NULL,
    embedding_tokens    bigint NOT NULL,
    PRIMARY KEY (org_id, day, user_id, workspace_id)
);
