"""Walks the OpenAPI document, so that no route can be added without authentication and tenant checks.

Requests are made from each route's schema, and filled with the ids of things that belong to someone else.
"""

import re
from itertools import product

import pytest

from tests.support.machine import wait_until
from tests.support.platform import Caller, platform_on

OPEN_TO_ALL = {"/healthz", "/readyz", "/metrics"}
# They show nothing of any organization's.
THE_SAME_FOR_ALL = {"/v1/tools", "/v1/imports/prompt", "/v1/models", "/v1/chat/completions"}
PERSONAL, SHARED = "Varlonwick", "Tessomwick"
CHAT = {"id": "the-chat", "visibility": "private", "workspace_id": "red"}
# For bodies with rules that their schema does not state.
BODIES = {
    ("patch", "/v1/memories/{memory_id}"): {"text": "I run nothing"},
    ("post", "/v1/directory"): {"type": "org.deleted"},
    ("post", "/v1/commitment-events"): {"type": "commitment.done"},
    ("post", "/v1/tools/call"): {"name": "memory_search", "arguments": {"query": "Which depot do I run?"}},
}


class Api:
    def __init__(self, document):
        self.schemas = document["components"]["schemas"]
        found = [(method, path, it) for path, methods in document["paths"].items() for method, it in methods.items()]
        # Reads go first and an erase last, so that no call hides something from a later one.
        self.operations = sorted(found, key=lambda one: (one[1].endswith("/erase"), one[0] != "get"))

    def example(self, schema, name, known):
        """Required fields, and any others that can name something of the owner's."""
        schema = self.schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        if name in known:
            return known[name]
        if "anyOf" in schema:
            return self.example(schema["anyOf"][0], name, known)
        if "enum" in schema:
            return schema["enum"][0]
        if schema.get("type") == "object":
            fields, required = schema.get("properties", {}), schema.get("required", ())
            wanted = [field for field in fields if field in required or (field == "chat" and "chat" in known)]
            return {field: self.example(fields[field], field, known) for field in wanted}
        if schema.get("type") == "array":
            return [self.example(schema["items"], name, known)]
        return {"integer": 1, "number": 1, "boolean": False}.get(schema.get("type"), "anything")

    def requests(self, method, path, operation, known, ids):
        content = operation.get("requestBody", {}).get("content", {}).get("application/json")
        body = content and self.example(content["schema"], None, known) | BODIES.get((method, path), {})
        parameters = [p for p in operation.get("parameters", ()) if "in" in p]
        in_path = {p["name"]: p["schema"].get("enum", ids) for p in parameters if p["in"] == "path"}
        naming = {p["name"]: known[p["name"]] for p in parameters if p["in"] == "query" and p["name"] in known}
        for values in product(*in_path.values()):
            for query in [{}, naming] if naming else [{}]:
                yield path.format_map(dict(zip(in_path, values, strict=True))), body, query

    def walk(self, caller, known, ids=("x",), only=lambda method, path: True):
        """Gives each route's answers. Of a stream, only what is waiting when it opens."""
        for method, path, operation in self.operations:
            if path.startswith("/v1/") and only(method, path):
                requests = self.requests(method, path, operation, known, ids)
                yield f"{method} {path}", [answer_to(caller, method, *request) for request in requests]


def answer_to(caller, method, path, body, query):
    with caller.client.stream(method, path, json=body, params=query, headers=caller.headers) as response:
        is_endless = "event-stream" in response.headers.get("content-type", "")
        return response.status_code, next(response.iter_text()) if is_endless else response.read().decode()


@pytest.fixture
def api(local):
    return Api(local.client.get("/openapi.json").json())


def test_every_route_refuses_missing_and_bad_credentials(local, api):
    assert {path for _, path, _ in api.operations if not path.startswith("/v1/")} <= OPEN_TO_ALL
    asked = [(method, re.sub(r"{\w+}", "x", path)) for method, path, _ in api.operations if path not in OPEN_TO_ALL]
    assert len(asked) > 50
    for credentials in (None, "Bearer wrong", "Bearer nwk_wrong", f"Basic {local.deployment.key}"):
        headers = {"Notewell-Org": local.org, "Notewell-User": "sam"}
        caller = Caller(local.client, headers | ({"Authorization": credentials} if credentials else {}))
        assert [one for one in [*asked, ("post", "/mcp")] if caller.status(*one) != 401] == []


def test_no_route_serves_the_token_of_a_deleted_person(local, api):
    admin = local.admin(workspaces={"red": "owner"})
    local.inform("member.deleted", member={"id": "ada"})
    some_id = "00000000-0000-0000-0000-000000000000"
    answers = api.walk(admin, {"chat": CHAT, "ids": [some_id]}, [some_id], lambda _, path: path not in THE_SAME_FOR_ALL)
    assert {route: given for route, given in answers if {status for status, _ in given} - {401, 404}} == {}


class Owner:
    """A person with something of every kind, each holding a marker word."""

    def __init__(self, platform):
        self.sam, admin = platform.person(workspaces={"red": "owner"}), platform.admin()
        chat = platform.chat(**CHAT)
        turn_id = chat.say(f"I run the {PERSONAL} depot.")["turn_id"]
        chat.assistant("POST", "/v1/notes", {"text": f"The {PERSONAL} rota is half done", "chat": CHAT})
        self.sam.add(f"Send {PERSONAL} the quote", due_at="2020-01-01T09:00:00Z")
        self.sam.add(f"Our pallet supplier is {PERSONAL}", scope="workspace", workspace_id="red")
        imported = self.sam("POST", "/v1/imports", {"text": f"- I write our reports in {PERSONAL} format"})["id"]
        wait_until(lambda: self.sam("GET", f"/v1/imports/{imported}")["state"] == "done", "the import", 60)
        wait_until(lambda: self.sam("GET", "/v1/notifications")["notifications"], "the reminder", 60)
        platform.configure(approval="per_agent")
        platform.inform("agent.updated", agent={"id": "scout", "search": "ask"})
        platform.chat(agent_id="scout").search("depot")
        self.admin, own = admin, self.sam.memories()
        lists = [self.sam("GET", f"/v1/{kind}")[kind] for kind in ("approvals", "notifications")]
        self.ids = [
            turn_id,
            imported,
            "red",
            own[-1]["subject"]["id"],
            *(one["id"] for many in (own, *lists) for one in many),
        ]
        self.org_ids = [admin.add(f"Our head office is in {SHARED}", scope="org")["id"]]
        self.org_ids.append(admin("POST", "/v1/org/keys", {"name": SHARED})["id"])
        self.known = {"org_id": platform.org, "user_id": "sam", "owner_id": "sam", "workspace_id": "red", "chat": CHAT}
        self.known |= {"query": "Which depot do I run?", "chat_id": CHAT["id"], "ids": [own[0]["id"]]}
        self.known["title"] = own[-1]["subject"]["title"]

    def belongings(self):
        own = ["memories?scope=personal", "memories?scope=workspace", "me", "approvals", "notifications", "imports"]
        shared = [self.admin("GET", f"/v1/memories/{self.org_ids[0]}"), self.admin("GET", "/v1/org/keys")["keys"][0]]
        return [self.sam("GET", f"/v1/{path}") for path in own] + shared


def key_of(platform):
    return platform.bearer(platform.admin()("POST", "/v1/org/keys", {"name": "crm"})["key"])


def test_no_route_shows_or_changes_what_is_someone_elses(local, api):
    owner = Owner(local)
    before = owner.belongings()
    shown = api.walk(owner.sam, owner.known, owner.ids, lambda method, path: method == "get" or "search" in path)
    assert len([route for route, answers in shown if PERSONAL in str(answers)]) >= 8

    with platform_on(local.deployment) as other:
        other.configure(admin_review=True)
        powers = {"role": "admin", "permissions": ["org-memory", "memory-write"], "workspaces": {"red": "owner"}}
        everything, both = owner.ids + owner.org_ids, (PERSONAL, SHARED)
        strangers = {
            "another organization's key": (key_of(other), owner.known, everything, both),
            "a namesake who is another's admin": (other.person("sam", **powers), owner.known, everything, both),
            "a namesake's assistant": (
                other.assistant("sam"),
                owner.known | {"org_id": f"{other.org}-2"},
                everything,
                both,
            ),
            "a colleague": (local.person("noor"), owner.known, owner.ids, [PERSONAL]),
            "an admin": (
                local.admin(permissions=["memory-write"]),
                owner.known,
                owner.ids[:2] + owner.ids[3:],
                [PERSONAL],
            ),
        }
        reached = set()
        for name, (stranger, known, ids, markers) in strangers.items():
            for route, answers in api.walk(stranger, known, ids):
                assert not any(marker in str(answers) for marker in markers), f"{route} shows {name}: {answers}"
                assert all(status < 500 for status, _ in answers), f"{route} fails for {name}: {answers}"
                reached |= {route for status, _ in answers if status not in (401, 422)}
            assert owner.belongings() == before, f"{name} changed something"
    routes = {f"{method} {path}" for method, path, _ in api.operations if path.startswith("/v1/")}
    assert routes - reached == set(), "No valid request was made to these routes: add their body to BODIES."
