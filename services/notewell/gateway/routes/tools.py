"""Agent tools over HTTP."""

from fastapi import APIRouter

router = APIRouter(tags=["assistant"])
