"""Daily suggestion runs."""

from fastapi import APIRouter

router = APIRouter(tags=["organization"])
