"""The part of Qdrant's REST API that Notewell calls, for machines where no Qdrant server can be installed.

Qdrant Edge does the searching. Every write goes to a journal before it is answered, so that SIGKILL loses nothing.
"""

import os
import sys
import tempfile
from pathlib import Path
from uuid import UUID

import numpy as np
import orjson
import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from qdrant_client import models

from notewell.shared.vectors.base import FIRST_ID, Point
from notewell.shared.vectors.shard import Shard

DONE = {"operation_id": 0, "status": "completed"}


class Engine:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.scratch = Path(tempfile.mkdtemp(dir=folder))
        self.shards, self.journal = {}, (folder / "journal").open("a+b", buffering=0)
        whole_lines, _, _ = (folder / "journal").read_bytes().rpartition(b"\n")
        self.journal.truncate(len(whole_lines) + bool(whole_lines))
        for line in whole_lines.splitlines():
            self.apply(*orjson.loads(line))

    def shard(self, name):
        if name not in self.shards:
            raise HTTPException(404, f"Collection `{name}` doesn't exist!")
        return self.shards[name]

    def write(self, *change):
        self.apply(*change)
        self.journal.write(orjson.dumps(change) + b"\n")

    def apply(self, action, name, body):
        match action:
            case "create":
                self.shards[name] = Shard.create(Path(tempfile.mkdtemp(dir=self.scratch)), body["vectors"]["size"])
            case "drop" if name in self.shards:
                self.shards.pop(name).close()
            case "upsert":
                rows = zip(body["ids"], body["payloads"], np.array(body["vectors"], np.float32), strict=True)
                self.shard(name).upsert([Point(UUID(i), UUID(payload["tenant"]), v) for i, payload, v in rows])
            case "delete":
                self.shard(name).delete([UUID(point_id) for point_id in body["points"]])


def ok(result):
    return Response(orjson.dumps({"result": result, "status": "ok", "time": 0}), media_type="application/json")


def app_for(engine, api_key):
    app, requests_made = FastAPI(), {}

    async def body_of(request, model=None):
        if api_key and request.headers.get("api-key") != api_key:
            raise HTTPException(401, "Must provide an API key or an Authorization bearer token")
        body = orjson.loads(await request.body() or b"{}")
        if model:
            model.model_validate(body)
        return body

    @app.get("/readyz")
    async def ready():
        return {}

    @app.get("/collections/{name}/exists")
    async def exists(name: str, request: Request):
        await body_of(request)
        return ok({"exists": name in engine.shards})

    @app.put("/collections/{name}")
    async def create(name: str, request: Request):
        body = await body_of(request, models.CreateCollection)
        if name in engine.shards:
            raise HTTPException(409, f"Collection `{name}` already exists!")
        engine.write("create", name, body)
        requests_made[name] = {"collection": body}
        return ok(True)

    @app.put("/collections/{name}/index")
    async def index(name: str, request: Request):
        body = await body_of(request, models.CreateFieldIndex)
        engine.shard(name)
        requests_made.setdefault(name, {})["index"] = body
        return ok(DONE)

    @app.get("/stand-in/collections")
    async def how_they_were_made():
        return {name: requests_made.get(name) for name in engine.shards}

    @app.delete("/collections/{name}")
    async def drop(name: str, request: Request):
        engine.write("drop", name, await body_of(request))
        return ok(True)

    @app.put("/collections/{name}/points")
    async def upsert(name: str, request: Request):
        engine.write("upsert", name, (await body_of(request))["batch"])
        return ok(DONE)

    @app.post("/collections/{name}/points/delete")
    async def delete(name: str, request: Request):
        engine.write("delete", name, await body_of(request))
        return ok(DONE)

    def answer(shard, search):
        tenants = [UUID(tenant) for tenant in search["filter"]["must"][0]["match"]["any"]]
        found = shard.nearest(tenants, np.array(search["query"]["nearest"], np.float32), search["limit"])
        return {"points": [{"id": point_id, "version": 0, "score": score} for point_id, score in found]}

    @app.post("/collections/{name}/points/query/batch")
    async def query(name: str, request: Request):
        return ok([answer(engine.shard(name), search) for search in (await body_of(request))["searches"]])

    @app.post("/collections/{name}/points/scroll")
    async def scroll(name: str, request: Request):
        body = await body_of(request, models.ScrollRequest)
        found = engine.shard(name).page(UUID(body["offset"]) if body.get("offset") else FIRST_ID, body["limit"] + 1)
        points = [{"id": point_id, "payload": {"tenant": tenant.hex}} for point_id, tenant in found]
        following = points.pop()["id"] if len(points) > body["limit"] else None
        return ok({"points": points, "next_page_offset": following})

    return app


if __name__ == "__main__":
    # PORT [FOLDER]; without a folder nothing outlives the process.
    with tempfile.TemporaryDirectory() as throwaway:
        engine = Engine(Path(sys.argv[2] if len(sys.argv) > 2 else throwaway))
        app = app_for(engine, os.environ.get("NOTEWELL_QDRANT_API_KEY"))
        uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
