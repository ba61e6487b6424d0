-- One-time sign-in links. The link's code is the key that seals the token, and only its digest is stored.
CREATE TABLE page_links (
    digest       bytea PRIMARY KEY,
    org_id       text NOT NULL,
    user_id      text NOT NULL,
    sealed_token bytea NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX page_links_by_age ON page_links (created_at);
