"""Plays a chat platform against a deployment, in an organization of its own."""

import asyncio
import json
import secrets
from contextlib import contextmanager
from itertools import count

import asyncpg
import httpx


class Caller:
    """Calls give the JSON of a successful answer; `request` gives the response whatever it is."""

    def __init__(self, client, headers):
        self.client, self.headers = client, headers

    def request(self, method, path, body=None, headers=None, **options):
        return self.client.request(method, path, json=body, headers=self.headers | (headers or {}), **options)

    def status(self, method, path, body=None):
        return self.request(method, path, body).status_code

    def __call__(self, method, path, body=None, **params):
        response = self.request(method, path, body, params=params or None)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return (
            response.json() if "json" in response.headers.get("content-type", "") and response.text else response.text
        )

    def memories(self, **filters):
        return self("GET", "/v1/memories", limit=500, **filters)["memories"]

    def texts(self, **filters):
        return [memory["text"] for memory in self.memories(**filters)]

    def add(self, text, **fields):
        return self("POST", "/v1/memories", {"text": text, **fields})

    def search(self, query, **fields):
        found = self("POST", "/v1/memories/search", {"query": query, **fields})
        return [hit["memory"]["text"] for hit in found["results"]]

    @contextmanager
    def events(self, after=0):
        """An iterator of (id, event, data) from the person's stream."""

        def parsed(lines):
            fields = {}
            for line in lines:
                name, _, value = line.partition(": ")
                fields[name] = value
                if not line and "data" in fields:
                    yield int(fields["id"]), fields["event"], json.loads(fields.pop("data"))

        headers = self.headers | ({} if after is None else {"Last-Event-ID": str(after)})
        with self.client.stream("GET", "/v1/events", headers=headers) as response:
            assert response.status_code == 200
            yield parsed(response.iter_lines())


class Chat:
    def __init__(self, platform, user, fields):
        self.platform, self.user, self.fields = platform, user, fields
        self.assistant = platform.assistant(user)

    def turn(self, text, reply="Okay.", **fields):
        return {
            "id": self.platform.new_id("turn"),
            "org_id": self.platform.org,
            "user": {"id": self.user},
            "chat": self.fields,
            "messages": [{"role": "user", "content": text}, {"role": "assistant", "content": reply}],
        } | fields

    def say(self, text, reply="Okay.", **fields):
        return self.platform.publish(self.turn(text, reply, **fields))

    def context(self, message=None, **fields):
        return self.assistant("POST", "/v1/context", {"chat": self.fields, "message": message, **fields})

    def save(self, text, **fields):
        return self.assistant.add(text, chat=self.fields, **fields)

    def search(self, query, **fields):
        return self.assistant.search(query, chat=self.fields, **fields)

    def search_chats(self, query, **fields):
        return self.assistant("POST", "/v1/chats/search", {"query": query, "chat": self.fields, **fields})["results"]

    def share(self, visibility="shared"):
        self.platform.inform("chat.updated", chat={"id": self.fields["id"], "visibility": visibility})


class Platform(Caller):
    def __init__(self, deployment, client):
        super().__init__(client, {"Authorization": f"Bearer {deployment.key}"})
        self.deployment, self.org, self._numbers = deployment, f"org-{secrets.token_hex(4)}", count(1)

    def new_id(self, kind):
        return f"{kind}-{next(self._numbers)}"

    def chat(self, user="sam", visibility="private", **fields):
        return Chat(self, user, {"id": self.new_id("chat"), "visibility": visibility} | fields)

    def assistant(self, user):
        return Caller(self.client, self.headers | {"Notewell-Org": self.org, "Notewell-User": user})

    def token(self, user="sam", **claims):
        return self("POST", "/v1/tokens", {"org_id": self.org, "user_id": user, **claims})["token"]

    def bearer(self, credentials):
        return Caller(self.client, {"Authorization": f"Bearer {credentials}"})

    def person(self, user="sam", **claims):
        return self.bearer(self.token(user, **claims))

    def admin(self, **claims):
        return self.person("ada", role="admin", **claims)

    def configure(self, **settings):
        return self.admin()("PATCH", "/v1/org/settings", settings)

    def publish(self, turn):
        return self("POST", "/v1/turns", turn, wait="true")

    def publish_all(self, turns):
        return self("POST", "/v1/turns/batch", {"turns": turns}, wait="true")["receipts"]

    def inform(self, kind, **subjects):
        self("POST", "/v1/directory", {"id": self.new_id("event"), "org_id": self.org, "type": kind, **subjects})

    def sql(self, query, *arguments):
        async def fetch():
            connection = await asyncpg.connect(self.deployment.database_url)
            try:
                return await connection.fetch(query, *arguments)
            finally:
                await connection.close()

        return run_alone(fetch())

    def tables_holding(self, word):
        """Looks through every row of every table, in text and in bytes."""
        tables = [row[0] for row in self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
        holding = " UNION ".join(
            f"SELECT '{table}' FROM {table} t WHERE t::text ILIKE '%' || $1 || '%' OR strpos(t::text, $2) > 0"
            for table in tables
        )
        return sorted(row[0] for row in self.sql(holding, word, word.encode().hex()))


def run_alone(coroutine):
    """On a loop of its own, leaving the one that async tests share in place."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)


@contextmanager
def platform_on(deployment):
    with httpx.Client(base_url=deployment.url, timeout=180, verify=False) as client:
        yield Platform(deployment, client)
