"""The usage report."""

from fastapi import APIRouter

router = APIRouter(tags=["organization"])
