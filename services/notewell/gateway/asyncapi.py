"""Describes the topics that a platform writes and reads, as an AsyncAPI document made from their models."""

from importlib.metadata import version
from typing import Any

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from notewell.gateway.examples import EXAMPLES
from notewell.shared.events.topics import TOPICS, Topic

_PUBLIC = [topic for topic in TOPICS if topic.direction != "internal"]
_DESCRIPTION = (
    "Values are JSON in UTF-8. Notewell sends CloudEvents attributes as `ce_*` headers, and needs none from the "
    "platform. Delivery is at least once, and an event's id is the same on every redelivery."
)


def _mode(topic: Topic[Any]) -> JsonSchemaMode:
    return "validation" if topic.direction == "in" else "serialization"


def _channel(topic: Topic[Any], payload: dict[str, Any]) -> dict[str, Any]:
    message = {"payload": payload, "examples": [{"payload": example} for example in EXAMPLES[topic.model.__name__]]}
    return {
        "address": topic.name,
        "description": topic.summary,
        "messages": {topic.model.__name__: message},
        "bindings": {"kafka": {"topicConfiguration": {"retention.ms": topic.retention_hours * 3_600_000}}},
    }


def _operation(topic: Topic[Any]) -> dict[str, Any]:
    return {"action": "receive" if topic.direction == "in" else "send", "channel": {"$ref": f"#/channels/{topic.name}"}}


def asyncapi() -> dict[str, Any]:
    payloads, schemas = models_json_schema(
        [(topic.model, _mode(topic)) for topic in _PUBLIC], ref_template="#/components/schemas/{model}"
    )
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Notewell", "version": version("notewell"), "description": _DESCRIPTION},
        "defaultContentType": "application/json",
        "channels": {topic.name: _channel(topic, payloads[topic.model, _mode(topic)]) for topic in _PUBLIC},
        "operations": {topic.name: _operation(topic) for topic in _PUBLIC},
        "components": {"schemas": schemas["$defs"]},
    }
