"""Counts what became of each part of an import."""

from collections import Counter

from notewell.gateway.importing.items import Skip
from notewell.shared.errors import Code
from notewell.shared.events.pipeline import Result
from notewell.shared.transfer import MOST_PROBLEMS, ImportProblem, ImportReport, LeftOut

# A receipt's reasons for storing nothing. The others all mean that there was nothing to store.
_REASONS = {
    "already_known": LeftOut.ALREADY_KNOWN,
    "already_handled": LeftOut.ALREADY_KNOWN,
    "waiting_for_approval": LeftOut.ALREADY_KNOWN,
    "refused_before": LeftOut.REFUSED_BEFORE,
    "removed_since": LeftOut.REMOVED_SINCE,
}


def combined(first: ImportReport, second: ImportReport) -> ImportReport:
    return ImportReport(
        added=first.added + second.added,
        waiting=first.waiting + second.waiting,
        left_out=Counter(first.left_out) + Counter(second.left_out),
        blocked=Counter(first.blocked) + Counter(second.blocked),
        # What could not be read at all must not be crowded out by the routine.
        problems=sorted(first.problems + second.problems, key=_is_routine)[:MOST_PROBLEMS],
    )


def _is_routine(problem: ImportProblem) -> bool:
    return problem.reason not in (LeftOut.UNREADABLE, LeftOut.FAILED)


def _count(report: ImportReport, reason: LeftOut) -> None:
    report.left_out[reason] = report.left_out.get(reason, 0) + 1


def note_skip(report: ImportReport, skip: Skip) -> None:
    _count(report, skip.reason)
    if report.left_out[skip.reason] <= MOST_PROBLEMS:
        report.problems.append(ImportProblem(where=skip.where, reason=skip.reason, detail=skip.detail))


def note_result(report: ImportReport, where: str, result: Result) -> None:
    receipt = result.receipt
    stored = [step.type for step in receipt.steps if step.type in ("saved", "updated", "waiting")]
    # A value that a later one has already replaced joins the history without a step.
    added = len(stored) + (receipt.reason == "newer_value_known")
    report.added += added
    report.waiting += stored.count("waiting")
    for category in receipt.blocked:
        report.blocked[category] = report.blocked.get(category, 0) + 1
    if receipt.blocked:
        note_skip(report, Skip(where, LeftOut.BLOCKED, f"This is never kept: {', '.join(receipt.blocked)}."))
    elif result.refusal:
        reason = LeftOut.BLOCKED if result.refusal.code is Code.BLOCKED else LeftOut.FAILED
        note_skip(report, Skip(where, reason, result.refusal.detail))
    elif receipt.outcome == "failed":
        note_skip(report, Skip(where, LeftOut.FAILED, "It could not be judged, and waits as a dead letter."))
    elif receipt.outcome == "skipped" and receipt.reason not in _REASONS:
        note_skip(report, Skip(where, LeftOut.FAILED, f"Memory was off: {receipt.reason}."))
    elif not added:
        _count(report, _REASONS.get(receipt.reason or "", LeftOut.NOTHING_DURABLE))
