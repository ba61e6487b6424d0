"""The local extractor: from the tagger's spans to candidates and requests, with no language model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from notewell.extractor.message import ReadMessage
from notewell.extractor.own_words import own_words
from notewell.extractor.pronouns import Referent, loose_pronoun, referent_of, with_referent
from notewell.extractor.statements import candidate_of, due_in
from notewell.shared.events.findings import About, Candidate, Findings, Request
from notewell.shared.memory import Kind
from notewell.shared.models.blocking import SURE_ALONE, blocked_in
from notewell.shared.models.labels import ACTIONS, BLOCKED
from notewell.shared.models.reading import EMPTY, Span
from notewell.shared.models.tagger import Tagger
from notewell.shared.models.wording import fits, tidy
from notewell.shared.text.words import terms

_SURE_OF_REQUEST = 0.5
_BARE_TERMS = 2
# An agent's "always do this" is advice: only a person can set a rule.
_AGENT_KINDS = {
    Kind.ADVICE: Kind.ADVICE,
    Kind.RULE: Kind.ADVICE,
    Kind.DECISION: Kind.DECISION,
    Kind.COMMITMENT: Kind.COMMITMENT,
}


@dataclass(frozen=True)
class Exchange:
    user: list[str]
    assistant: list[str]
    # The chat's messages before this turn, oldest first, as (role, text). Nothing is learned from them alone.
    earlier: list[tuple[str, str]]
    # In the speaker's time zone.
    at: datetime
    learn_from_agent: bool = False


def extract(tagger: Tagger, exchanges: Sequence[Exchange]) -> list[Findings]:
    # Read together, and found in the tagger's memory below.
    tagger.read([own_words(text)[0] for exchange in exchanges for text in exchange.user])
    return [_findings(tagger, exchange) for exchange in exchanges]


def describe(tagger: Tagger, texts: Sequence[str], at: datetime) -> list[Findings]:
    """For texts that someone chose to save: one candidate each, its text unchanged. The privacy filter judges it."""
    return [
        Findings(candidates=[candidate_of(text, text, reading.whole, at)])
        for text, reading in zip(texts, tagger.read(texts), strict=True)
    ]


def _findings(tagger: Tagger, exchange: Exchange) -> Findings:
    found = Findings()
    previous = _last("user", exchange.earlier)
    for text in exchange.user:
        message = ReadMessage(tagger, text)
        found.candidates += _stated(tagger, message, previous, exchange.at)
        found.candidates += _agreed(tagger, message, exchange)
        found.requests += _requested(tagger, message, previous, exchange.at)
        found.blocked += (hit.category for hit in blocked_in(message.text, message.reading))
        previous = text
    for text in exchange.assistant if exchange.learn_from_agent else ():
        found.candidates += (
            candidate.model_copy(update={"kind": _AGENT_KINDS[candidate.kind], "about": About.WORK, "by_agent": True})
            for candidate in _stated(tagger, ReadMessage(tagger, text, assistant=True), "", exchange.at, cues=False)
            if candidate.kind in _AGENT_KINDS
        )
    found.candidates = list({candidate.text.casefold(): candidate for candidate in found.candidates}.values())
    found.blocked = list(dict.fromkeys(found.blocked))
    return found


def _last(role: str, messages: list[tuple[str, str]]) -> str:
    return next((text for speaker, text in reversed(messages) if speaker == role), "")


def _stated(
    tagger: Tagger, message: ReadMessage, previous: str, at: datetime, *, cues: bool = True
) -> Iterator[Candidate]:
    spans = message.statements()
    asked, for_team = (message.cued(cue, spans if cues else []) for cue in ("ask", "team"))
    private = cues and bool(message.reading.labelled("private"))
    for span in spans:
        statement, referent = _standing_alone(tagger, message, span, previous)
        if statement and fits(statement):
            candidate = candidate_of(statement, message.text, span, at, referent)
            candidate.quote, candidate.sentence = message.words(span), message.around(span)
            candidate.asked = span in asked or span in for_team
            candidate.for_team, candidate.private = span in for_team and not private, private
            yield candidate


def _standing_alone(
    tagger: Tagger, message: ReadMessage, span: Span, previous: str
) -> tuple[str | None, Referent | None]:
    """The span's wording, or none if it has a pronoun that nothing explains."""
    pronoun = loose_pronoun(message.text, span)
    if not pronoun:
        return tidy(message.words(span)), None
    word = message.text[pronoun.start : pronoun.end]
    referent = referent_of(word, message.text, message.reading, span.start)
    if not referent and previous and not any(mark.end <= span.start for mark in message.reading.whole.marks):
        before = ReadMessage(tagger, previous)
        referent = referent_of(word, before.text, before.reading, len(before.text))
    return (tidy(with_referent(message.text, span, pronoun, referent)), referent) if referent else (None, None)


def _agreed(tagger: Tagger, message: ReadMessage, exchange: Exchange) -> Iterator[Candidate]:
    """Accepting what the assistant has just proposed makes it the person's decision."""
    agreements = message.cues("agree")
    if not agreements or not exchange.earlier or exchange.earlier[-1][0] != "assistant":
        return
    reply = ReadMessage(tagger, exchange.earlier[-1][1], assistant=True)
    proposal = max(reply.cues("proposal"), key=lambda span: span.end - span.start, default=None)
    if proposal and fits(statement := tidy(reply.words(proposal))):
        decision = replace(tagger.read([statement])[0].whole, label=Kind.DECISION)
        candidate = candidate_of(statement, statement, decision, exchange.at)
        candidate.quote, candidate.sentence = message.words(agreements[0]), message.around(agreements[0])
        candidate.agreed, candidate.private = True, bool(message.reading.labelled("private"))
        yield candidate


def _requested(tagger: Tagger, message: ReadMessage, previous: str, at: datetime) -> Iterator[Request]:
    for span in message.reading.labelled(*ACTIONS):
        # In "forget that <blocked words>", what is left of the request would name something else.
        runs_into_blocked = any(hit.overlaps(span.start, span.end + 2) for hit in message.reading.labelled(*BLOCKED))
        if span.probability < _SURE_OF_REQUEST or runs_into_blocked:
            continue
        text = _named(tagger, message, span, previous) or tidy(message.words(span))
        due_at = due_in(message.text, span, at) if span.label == "move" else None
        if (span.label != "move" or due_at) and not _discloses(tagger, text, span):
            vague = _only_points(message.text, span) if span.label == "move" else _is_bare(message, span, previous)
            yield Request.model_validate({"action": span.label, "text": text, "due_at": due_at, "vague": vague})


def _discloses(tagger: Tagger, text: str, request: Span) -> bool:
    """A request travels on to the writer, and what is blocked was never stored for it to name."""
    # Without its sentence, an unusual name reads like a password or a faith.
    is_name = any(m.name in ("p", "a") and (m.start, m.end) == (request.start, request.end) for m in request.marks)
    return bool(blocked_in(text, EMPTY if is_name else tagger.read([text])[0], SURE_ALONE))


def _only_points(text: str, span: Span) -> bool:
    """Apart from the time it has a verb at most, as in "make that Tuesday"."""
    times = [term for mark in span.marks if mark.name == "d" for term in terms(text[mark.start : mark.end])]
    return len(set(terms(text[span.start : span.end])) - set(times)) <= 1


def _is_pointer(request: Span) -> bool:
    return 2 * sum(mark.end - mark.start for mark in request.marks if mark.name == "x") > request.end - request.start


def _is_bare(message: ReadMessage, request: Span, previous: str) -> bool:
    """A message that is only "forget that", from a platform that has not sent the message before it."""
    is_alone = not previous and len(message.reading.spans) == 1 and len(terms(message.text)) <= _BARE_TERMS
    return request.label == "forget" and _is_pointer(request) and is_alone


def _named(tagger: Tagger, message: ReadMessage, request: Span, previous: str) -> str | None:
    """A request such as "forget what I just said" names the statement before it, if there was only one."""
    if request.label != "forget" or not _is_pointer(request):
        return _standing_alone(tagger, message, request, previous)[0]
    before = ReadMessage(tagger, previous)
    statements = before.statements()
    return tidy(before.words(statements[0])) if len(statements) == 1 else None
