"""Imports and exports, as callers see them."""

from datetime import datetime
from enum import StrEnum
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from notewell.shared.memory import Category, Memory

ExportFormat = Literal["json", "markdown", "csv"]
ImportFormat = Literal["list", "chatgpt", "claude", "mem0", "notewell"]
MOST_PROBLEMS = 100


class LeftOut(StrEnum):
    """Why something in an import did not become a memory."""

    BLOCKED = "blocked"
    NOTHING_DURABLE = "nothing_durable"
    ALREADY_KNOWN = "already_known"
    REFUSED_BEFORE = "refused_before"
    REMOVED_SINCE = "removed_since"
    DO_NOT_REMEMBER = "do_not_remember"
    NOT_A_MEMORY = "not_a_memory"
    INFERRED = "inferred"
    TOO_LONG = "too_long"
    UNREADABLE = "unreadable"
    FAILED = "failed"


class ImportProblem(BaseModel):
    where: str = Field(description="A position in the upload, such as `conversation 12` or `line 3`.")
    reason: LeftOut
    detail: str = Field(description="A sentence to show. It never quotes the upload.")


class ImportReport(BaseModel):
    added: int = Field(0, description="Memories stored, including those that wait and earlier values.")
    waiting: int = Field(0, description="Those of `added` that wait for approval.")
    left_out: dict[LeftOut, int] = Field({}, description="How many entries, messages or conversations, by reason.")
    blocked: dict[Category, int] = Field({}, description="How many entries or messages lost words, by category.")
    problems: list[ImportProblem] = Field([], description=f"Up to {MOST_PROBLEMS} that deserve a look.")


class Import(ImportReport):
    id: UUID
    state: Literal["running", "done", "failed"]
    format: ImportFormat
    total: int = Field(description="Entries and messages to judge.")
    done: int = Field(0, description="How many of `total` have been judged.")
    error: str | None = Field(None, description="Why it failed or was stopped. What it had added stays.")
    started_at: datetime
    finished_at: datetime | None = None


class Imports(BaseModel):
    imports: list[Import]


class ImportPrompt(BaseModel):
    prompt: str = Field(description="To paste into another assistant. Its reply is what to import.")


class Export(BaseModel):
    format: Literal["notewell"] = "notewell"
    version: Literal[1] = 1
    exported_at: datetime
    memories: list[Memory]
