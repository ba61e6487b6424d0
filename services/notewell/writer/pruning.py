"""How long the pipeline's tables keep their rows."""

from datetime import timedelta

from notewell.shared.events.topics import TOPICS

_OUTBOUND = ", ".join(f"'{topic.name}'" for topic in TOPICS if topic.direction == "out")
RETENTION = (
    # Far longer than any topic's retention, so that no replay can outlive its claim.
    ("inbox", "at", timedelta(days=400)),
    ("receipts", "at", timedelta(days=30)),
    ("feed", "at", timedelta(days=7)),
    ("approvals", "created_at", timedelta(days=1)),
    ("parcels", "at", timedelta(days=3)),
    ("dead_letters", "at", timedelta(days=7)),
    ("audit_log", "at", timedelta(days=730)),
    ("bus_log", "parked AND received_at", timedelta(days=3)),
    # After a restart, webhooks get their minute to take these first.
    ("bus_log", f"topic IN ({_OUTBOUND}) AND greatest(received_at, pg_postmaster_start_time())", timedelta(minutes=1)),
)
