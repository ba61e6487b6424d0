-- The organization's settings when the turn was said, so that a change while it waits cannot widen who sees it.
ALTER TABLE held_turns ADD COLUMN behaviour jsonb NOT NULL DEFAULT '{}';
