"""Decides when an import may go on, which of its items go next, and what the pipeline is asked to do with each."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from uuid import UUID

from notewell.gateway.importing.store import Queued, Running
from notewell.shared.events.inbound import Chat, Visibility
from notewell.shared.events.pipeline import Learn, Line, Save, Work
from notewell.shared.ids import derived
from notewell.shared.memory import Scope, Source
from notewell.shared.situation import Situation, fenced

# A live turn waits behind one batch at most, so a batch is small.
BATCH_ITEMS, _BATCH_CHARACTERS = 8, 2000


def why_stopped(situation: Situation, started_at: datetime) -> str | None:
    member = situation.member
    if fenced(started_at, member.reset_at, member.erased_at, situation.org.deleted_at):
        return "Memory was reset or erased during the import."
    if not situation.settings.enabled:
        return "Memory is off for the organization. An import needs it on."
    if not member.settings.memory:
        return "Your memory is off. Turn it on, and import again."
    return None


def batch_of(waiting: Sequence[Queued]) -> list[Queued]:
    batch, characters = [waiting[0]], len(waiting[0].item.text)
    for queued in waiting[1:]:
        characters += len(queued.item.text)
        if characters > _BATCH_CHARACTERS or queued.stage != batch[0].stage:
            break
        batch.append(queued)
    return batch


def restoring_key(running: Running, exported_id: UUID) -> UUID:
    """By the exported id, so that a memory can find the receipt of the one that it points at."""
    return derived("import", str(running.id), exported_id)


def turn_id_of(running: Running, queued: Queued) -> str:
    """The same in every import of the message, unlike its key."""
    item = queued.item
    return f"import:{derived(running.caller.user_id, item.chat, str(item.said_at), item.text)}"


def work_for(running: Running, queued: Queued, stored_ids: Mapping[UUID | None, UUID]) -> Work:
    """`stored_ids` gives, for an exported id, the memory that was stored for it."""
    item, key = queued.item, derived("import", str(running.id), queued.position)
    lines = [Line(role="user", text=item.text)]
    if item.chat:
        return Work(
            key=key,
            caller=running.caller,
            chat=Chat(id=f"import:{item.chat}", visibility=Visibility.PRIVATE),
            command=Learn(
                turn_id=turn_id_of(running, queued),
                speaker=None,
                at=queued.said_at,
                import_started_at=running.started_at,
            ),
            lines=lines,
            earlier=[Line(role="user", text=item.previous)] if item.previous else [],
        )
    save = Save(source=Source.IMPORT, scope=Scope.PERSONAL, said_at=queued.said_at, known_since=running.started_at)
    if exported := item.exported:
        links = {name: stored_ids.get(getattr(exported.restored, name)) for name in ("replaced_by", "would_replace")}
        save.kind, save.due_at, save.said_at = exported.kind, exported.due_at, item.said_at
        save.restored = exported.restored.model_copy(update=links)
        key = restoring_key(running, exported.id)
    return Work(key=key, caller=running.caller, command=save, lines=lines)
