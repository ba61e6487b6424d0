"""The routes that every process serves for its operator."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from notewell.shared.errors import Code, Refused
from notewell.shared.runtime import Runtime


def health_routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(tags=["health"])

    @router.get("/healthz", summary="The process is alive")
    async def healthz() -> dict[str, str]:
        return {"status": "ok"}

    @router.get("/readyz", summary="The process can do its work")
    async def readyz() -> dict[str, str]:
        if faults := await runtime.faults():
            raise Refused(Code.UNAVAILABLE, "; ".join(faults))
        return {"status": "ready"}

    @router.get("/metrics", summary="Prometheus metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return router
