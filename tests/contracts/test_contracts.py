"""The API and the topics keep the promises in docs/openapi.json and docs/asyncapi.json."""

import json
from copy import deepcopy

import pytest
from jsonschema import Draft202012Validator

from notewell.gateway.examples import EXAMPLES
from notewell.shared.events.topics import TOPICS
from tests.contracts.compatibility import breaking_changes
from tests.contracts.update import current, published
from tests.support.topics import events_on

PUBLIC_TOPICS = [topic for topic in TOPICS if topic.direction != "internal"]


@pytest.fixture(scope="module")
def documents():
    return current()


def validate(document, schema, value):
    Draft202012Validator(schema | {"components": document["components"]}).validate(value)


@pytest.mark.parametrize("name", ["openapi.json", "asyncapi.json"])
def test_nothing_that_was_published_is_broken(documents, name):
    assert breaking_changes(published(name), documents[name]) == []


@pytest.mark.parametrize("topic", PUBLIC_TOPICS, ids=lambda topic: topic.name)
def test_each_topic_has_examples_that_fit_its_schema_and_its_model(documents, topic):
    document = documents["asyncapi.json"]
    [message] = document["channels"][topic.name]["messages"].values()
    assert message["examples"]
    for example in message["examples"]:
        validate(document, message["payload"], example["payload"])
        topic.model.model_validate_json(json.dumps(example["payload"]), extra="forbid")


def test_every_other_example_is_in_the_openapi_document_and_fits_its_schema(documents):
    document = documents["openapi.json"]
    for name in EXAMPLES.keys() - {topic.model.__name__ for topic in PUBLIC_TOPICS}:
        schema = document["components"]["schemas"][name]
        assert schema["examples"] == EXAMPLES[name]
        for example in schema["examples"]:
            validate(document, schema | {"additionalProperties": False}, example)


def test_the_server_takes_each_example_request_and_answers_as_documented(local):
    document, assistant, sent = local("GET", "/openapi.json"), local.assistant("sam"), 0
    for path, operations in document["paths"].items():
        body = operations.get("post", {}).get("requestBody", {}).get("content", {}).get("application/json", {})
        for example in EXAMPLES.get(body.get("schema", {}).get("$ref", "").rpartition("/")[2], []):
            response = assistant.request("POST", path, example | ({"org_id": local.org} if "org_id" in example else {}))
            assert response.is_success, (path, response.text)
            if content := operations["post"]["responses"][str(response.status_code)].get("content"):
                validate(document, content["application/json"]["schema"], response.json())
            sent += 1
    assert sent >= 12


def test_a_real_event_fits_the_served_asyncapi_document(local):
    local.person().add("I prefer short answers")
    document, topic = local("GET", "/asyncapi.json"), "notewell.memory-changed.v1"
    [message], [event] = document["channels"][topic]["messages"].values(), events_on(local, topic)
    validate(document, message["payload"], event)
    assert event.keys() == message["examples"][0]["payload"].keys()


def model(document, name):
    return document["components"]["schemas"][name]


def field(document, name, field):
    return model(document, name)["properties"][field]


BREAKING = {
    "GET /v1/memories: removed": lambda d: d["paths"]["/v1/memories"].pop("get"),
    "POST /v1/memories 201: removed": lambda d: d["paths"]["/v1/memories"]["post"]["responses"].pop("201"),
    "query wait: removed": lambda d: d["paths"]["/v1/turns"]["post"]["parameters"].pop(0),
    "query wait: now required": lambda d: d["paths"]["/v1/turns"]["post"]["parameters"][0].update(required=True),
    "body.chat.title: now required": lambda d: model(d, "Chat")["required"].append("title"),
    "body.chat.visibility: takes fewer values": lambda d: model(d, "Visibility")["enum"].remove("public"),
    "body.messages: maxItems is stricter": lambda d: field(d, "Turn", "messages").update(maxItems=5),
    "body.user: no longer takes null": lambda d: field(d, "Turn", "user")["anyOf"].pop(),
    "body: now refuses unknown fields": lambda d: model(d, "Turn").update(additionalProperties=False),
    "200.steps[].label: removed": lambda d: model(d, "Step")["properties"].pop("label"),
    "200.steps[].label: may now be integer": lambda d: field(d, "Step", "label").update(type="integer"),
    "200.outcome: may now be absent": lambda d: model(d, "Receipt")["required"].remove("outcome"),
    "200.outcome: a value was removed": lambda d: field(d, "Receipt", "outcome")["enum"].pop(),
}
BREAKING_TOPICS = {
    "notewell.usage.v1: removed": lambda d: d["channels"].pop("notewell.usage.v1"),
    "notewell.chat-turns.v1.at: now required": lambda d: model(d, "Turn")["required"].append("at"),
    "notewell.notifications.v1.due_at: removed": lambda d: model(d, "Notification")["properties"].pop("due_at"),
}


@pytest.mark.parametrize("said", [*BREAKING, *BREAKING_TOPICS])
def test_a_breaking_change_is_found_and_named(documents, said):
    before = documents["openapi.json" if said in BREAKING else "asyncapi.json"]
    (BREAKING | BREAKING_TOPICS)[said](after := deepcopy(before))
    assert [change for change in breaking_changes(before, after) if said in change]


def test_the_api_may_grow(documents):
    after = deepcopy(before := documents["openapi.json"])
    after["paths"]["/v1/new"] = after["paths"]["/v1/context"]
    model(after, "Chat")["properties"]["colour"] = model(after, "Receipt")["properties"]["cost"] = {"type": "string"}
    model(after, "Kind")["enum"].append("habit")
    model(after, "Turn")["required"].remove("user")
    field(after, "Turn", "messages")["maxItems"] += 1
    assert breaking_changes(before, after) == []
