"""Example messages for the OpenAPI and AsyncAPI documents, by the name of their model."""

from typing import Any

_CHAT = {"id": "c1", "visibility": "private"}
_MEMORY_ID, _EVENT_ID = "0b6f1c1e-5a57-5d0c-9d3e-6a1f4c2b7e90", "7c9e6679-7425-50de-944b-e07fc1f90ae7"
_TURN = {
    "id": "t1",
    "org_id": "acme",
    "user": {"id": "sam", "name": "Sam Rivera", "timezone": "America/New_York"},
    "chat": _CHAT,
    "at": "2031-03-12T10:00:00-04:00",
    "messages": [
        {"role": "user", "content": "I run the Leeds depot. Can you draft a shift handover?"},
        {"role": "assistant", "content": "Here is a draft."},
    ],
}

EXAMPLES: dict[str, list[dict[str, Any]]] = {
    "Turn": [_TURN],
    "DirectoryEvent": [
        {"id": "e1", "org_id": "acme", "type": "chat.updated", "chat": {"id": "c9", "visibility": "shared"}},
        {
            "id": "e2",
            "org_id": "acme",
            "type": "workspace.member_added",
            "workspace": {"id": "logistics"},
            "member": {"id": "sam"},
        },
    ],
    "CommitmentEvent": [
        {
            "id": "e3",
            "org_id": "acme",
            "type": "commitment.made",
            "ref": "crm-77",
            "owner_id": "sam",
            "text": "Send the renewal quote",
            "due_at": "2031-03-14T09:00:00-04:00",
        },
        {"id": "e4", "org_id": "acme", "type": "commitment.done", "ref": "crm-77"},
    ],
    "MemoryChanged": [
        {
            "id": _EVENT_ID,
            "org_id": "acme",
            "chat_id": "c1",
            "turn_id": "t1",
            "memory_id": _MEMORY_ID,
            "type": "saved",
            "label": "Saved to memory: Profile",
            "audience": {"scope": "personal", "user_id": "sam", "workspace_id": None},
        }
    ],
    "Notification": [
        {
            "id": _EVENT_ID,
            "org_id": "acme",
            "recipient_id": "sam",
            "title": "A commitment is due",
            "memory_id": _MEMORY_ID,
            "due_at": "2031-03-14T13:00:00Z",
            "channels": ["in_app"],
        }
    ],
    "TokensUsed": [
        {
            "id": _EVENT_ID,
            "org_id": "acme",
            "user_id": "sam",
            "workspace_id": None,
            "turn_id": "t1",
            "cause": "turn",
            "at": "2031-03-12T14:00:01Z",
            "model_input_tokens": 0,
            "model_output_tokens": 0,
            "embedding_tokens": 24,
        }
    ],
    "DeadLetter": [
        {
            "topic": "notewell.chat-turns.v1",
            "partition": 3,
            "offset": 1042,
            "service": "extractor",
            "cause": "chat.visibility: Field required",
        }
    ],
    "TokenRequest": [{"org_id": "acme", "user_id": "sam"}],
    "ContextRequest": [{"chat": _CHAT, "message": "Plan my week", "budget_tokens": 1500}],
    "MemorySearch": [{"query": "Which depot do I run?", "chat": _CHAT}],
    "ChatSearch": [{"query": "shift handover last week", "chat": _CHAT}],
    "NewMemory": [{"text": "I prefer short answers", "chat": _CHAT}],
    "Naming": [{"query": "I prefer short answers", "chat": _CHAT}],
    "ToolCall": [{"name": "memory_search", "arguments": {"query": "Which depot do I run?"}, "chat": _CHAT}],
    "Receipt": [
        {
            "turn_id": "t1",
            "outcome": "changed",
            "steps": [{"type": "saved", "label": "Saved to memory: Profile", "memory_id": _MEMORY_ID}],
            "blocked": [],
            "reason": None,
        }
    ],
    "Problem": [
        {
            "type": "about:blank",
            "title": "Unprocessable Entity",
            "status": 422,
            "detail": "body.chat.visibility: Field required",
            "code": "invalid",
            "message": "body.chat.visibility: Field required",
        }
    ],
}
