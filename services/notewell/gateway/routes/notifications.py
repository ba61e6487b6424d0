"""A person's notifications."""

from fastapi import APIRouter

router = APIRouter(tags=["person"])
