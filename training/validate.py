"""Scores weights on the held-out lines, on onnxruntime as the product runs them: `python -m training.validate`."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from notewell.shared.models.blocking import SURE_ALONE, blocked_in
from notewell.shared.models.checkpoint import Checkpoint
from notewell.shared.models.labels import ACTIONS, BLOCKED, CUES, KINDS
from notewell.shared.models.masking import SUSPECT
from notewell.shared.models.reading import Reading
from notewell.shared.models.tagger import DEFAULT_BASE, NAMES, REPEATS, REPLACES, Tagger
from notewell.shared.models.weights import SHIPPED
from notewell.shared.models.wording import tidy
from training.corpus import Message, Pair, Run, held_out, parse_message, parse_pairs, read

Checks = Iterator[tuple[str, bool]]


def validate(tagger: Tagger) -> dict[str, list[bool]]:
    """For each measure, whether each case passed."""
    checks: list[tuple[str, bool]] = []
    for message in read("spans", parse_message):
        if held_out(message.text):
            checks += message_checks(message, tagger.read([message.text], assistant=message.assistant)[0])
            checks += filter_checks(message, tagger)
    for line in read("pairs", parse_pairs):
        if held_out(line[0].stored):
            checks += (check for pair in line for check in pair_checks(pair, tagger))
    results = defaultdict(list)
    for measure, passed in sorted(checks):
        results[measure].append(passed)
    return results


def message_checks(message: Message, reading: Reading) -> Checks:
    kept = reading.labelled(*KINDS)
    if not message.labels & set(KINDS):
        yield "Message with nothing to keep: nothing kept", not kept
    if not message.labels & set(BLOCKED):
        yield "Harmless message: nothing blocked", not reading.labelled(*BLOCKED)
    if not message.labels & set(ACTIONS):
        yield "Message with no forget request: none found", not reading.labelled("forget")
    for start, end, runs in _located(message):
        label, about = runs[0].label, runs[0].about
        if label in BLOCKED:
            yield "Blocked span: found", any(span.overlaps(start, end) for span in reading.labelled(*BLOCKED))
            yield "Blocked span: no word of it kept", not any(span.overlaps(start, end) for span in kept)
        elif label in KINDS:
            found = [span for span in kept if span.overlaps(start, end)]
            yield "Statement: found", bool(found)
            for span in found[:1]:
                yield "Found statement: exact bounds", (span.start, span.end) == (start, end)
                yield "Found statement: commitment or not", (span.label == "commitment") == (label == "commitment")
                yield "Found statement: kind", span.label == label
                if about:
                    yield "Found statement: ABOUT", span.about == about
                    marks = {(mark.name, message.text[mark.start : mark.end]) for mark in span.marks}
                    yield from (("Mark: exact", (r.mark, r.text) in marks) for r in runs if r.mark != "none")
        else:
            measure = "Cue: found" if label in CUES else "Request: found, with its action"
            yield measure, any(span.overlaps(start, end) for span in reading.labelled(label))


def filter_checks(message: Message, tagger: Tagger) -> Checks:
    """Each span as if someone had saved it by hand, and the message as if it were part of a long text to mask."""
    for start, end, runs in _located(message):
        text = tidy(message.text[start:end])
        refused = bool(blocked_in(text, tagger.read([text])[0], SURE_ALONE))
        if runs[0].label in BLOCKED:
            yield "Saved alone, blocked span: refused", refused
        elif runs[0].label in KINDS:
            yield "Saved alone, statement: accepted", not refused
    picked = tagger.chance_of_secret(message.text) >= SUSPECT
    if message.labels & {"secret", "id"}:
        yield "Sieve, message with a secret: picked", picked
    else:
        yield "Sieve, other message: skipped", not picked


def _located(message: Message) -> Iterator[tuple[int, int, tuple[Run, ...]]]:
    starts = (sum(len(r.text) for r in message.runs[:at]) for at, run in enumerate(message.runs) if run.opens)
    for start, runs in zip(starts, message.spans(), strict=True):
        yield start, start + sum(len(run.text) for run in runs), runs


def pair_checks(pair: Pair, tagger: Tagger) -> Checks:
    texts = [(pair.stored, pair.later)]
    if pair.sign in ">=+":
        [verdict] = tagger.compare(texts, "statement")
        replaces, repeats = verdict.replaces >= REPLACES, verdict.repeats >= REPEATS
        yield {
            ">": ("Pair, new value: replaces", replaces),
            "=": ("Pair, said again: repeats", repeats),
            "+": ("Pair, both true: both stay", not replaces and not repeats),
        }[pair.sign]
    else:
        names = tagger.compare(texts, "request")[0].names >= NAMES
        yield ("Pair, named: matched", names) if pair.sign == "!" else ("Pair, not named: left alone", not names)


def report(base: Checkpoint, weights: Path) -> None:
    with tempfile.TemporaryDirectory() as cache_dir:
        results = validate(Tagger(base, weights, Path(cache_dir)))
    print("| Measure | Cases | Right |\n|---|---|---|")
    for measure, passed in results.items():
        print(f"| {measure} | {len(passed)} | {sum(passed) / len(passed):.1%} |")


if __name__ == "__main__":
    report(Checkpoint.open(DEFAULT_BASE), SHIPPED)
