"""The part of Qdrant's REST API that Notewell calls, for machines where no Qdrant server can be installed."""

import sys

import uvicorn
from fastapi import FastAPI
from qdrant_client import QdrantClient, models

app, engine = FastAPI(), QdrantClient(":memory:")


def ok(result):
    return {"result": result, "status": "ok", "time": 0}


@app.get("/readyz")
async def ready():
    return {}


@app.get("/collections/{name}/exists")
async def exists(name: str):
    return ok({"exists": engine.collection_exists(name)})


@app.put("/collections/{name}")
async def create(name: str, body: models.CreateCollection):
    return ok(engine.collection_exists(name) or engine.create_collection(name, body.vectors))


@app.put("/collections/{name}/points")
async def upsert(name: str, body: models.PointsList):
    return ok(engine.upsert(name, body.points))


@app.post("/collections/{name}/points/delete")
async def delete(name: str, body: models.PointIdsList):
    return ok(engine.delete(name, body.points))


@app.post("/collections/{name}/points/query")
async def query(name: str, body: models.QueryRequest):
    return ok(engine.query_points(name, body.query, query_filter=body.filter, limit=body.limit))


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
