"""The OpenAI-compatible proxy."""

from fastapi import APIRouter

router = APIRouter(tags=["assistant"])
