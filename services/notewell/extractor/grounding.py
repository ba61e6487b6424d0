"""Holds a language model's proposals against the words that the person really wrote."""

import re
from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

from notewell.extractor.prompt import Proposal, Question
from notewell.shared.events.findings import About, Candidate
from notewell.shared.fields import storable
from notewell.shared.memory import Kind
from notewell.shared.models.wording import fits, tidy
from notewell.shared.text.dates import due_time
from notewell.shared.text.words import terms

# The share of a rewording's terms that must be the quote's, and that must be anywhere in the turn.
_FROM_QUOTE, _FROM_TURN = 0.5, 0.75
_CONTEXT = 300
_MASKED = re.compile(r"\[(?:secret|id)\]")
# A name or a number is never the model's to add.
_SPECIFIC = re.compile(r"(?<=\s)(?:[A-ZÀ-Þ][\w-]+)|\S*\d\S*")


def _quoted(quote: str, message: str) -> re.Match[str] | None:
    words = [re.sub("['’]", "['’]", re.escape(word)) for word in quote.strip(' .!。"').split()]
    return re.search(r"\s+".join(words), message, re.IGNORECASE) if words else None


def _is_supported(text: str, quote: str, question: Question) -> bool:
    claimed, in_quote = set(terms(text)), set(terms(quote))
    in_turn = set(terms(" ".join([question.message, *(earlier for _, earlier in question.earlier)])))
    specific = {term for word in _SPECIFIC.findall(text) for term in terms(word)}
    return (
        bool(claimed)
        and len(claimed & in_quote) >= _FROM_QUOTE * len(claimed)
        and len(claimed & in_turn) >= _FROM_TURN * len(claimed)
        and specific <= in_turn
    )


def _overlaps(ours: str, theirs: str) -> bool:
    shared = set(terms(ours)) & set(terms(theirs))
    return 2 * len(shared) >= min(len(set(terms(ours))), len(set(terms(theirs)))) > 0


def _candidates(proposals: Sequence[Proposal], question: Question, local: Sequence[Candidate]) -> Iterator[Candidate]:
    message = question.message
    for proposal in proposals:
        if (found := _quoted(proposal.quote, message)) is None:
            continue
        quote, text = found[0], tidy(str(storable(proposal.text))).removesuffix(".")
        twins = [candidate for candidate in local if not candidate.by_agent and _overlaps(candidate.quote, quote)]
        if not _is_supported(text, quote, question):
            # Translated or embellished: the person's own words stand, if the tagger would keep them too.
            yield from twins
        elif fits(text) and not text.endswith(("?", "？")) and not _MASKED.search(text):
            is_commitment = Kind(proposal.kind) is Kind.COMMITMENT
            when = proposal.due if proposal.due and _quoted(proposal.due, message) else quote
            named = {field: getattr(proposal, field) for field in ("person", "area", "owner")}
            names = {field: name if name and name.strip() and name in text else None for field, name in named.items()}
            yield Candidate(
                text=text,
                kind=Kind(proposal.kind),
                # Sharing with teammates takes the tagger's word as well as the model's.
                about=About(proposal.about) if all(t.about == proposal.about for t in twins) and twins else About.LIFE,
                quote=quote,
                sentence=message[max(0, found.start() - _CONTEXT) : found.end() + _CONTEXT],
                person=names["person"],
                area=names["area"],
                topic=next((twin.topic for twin in twins), None),
                owner=names["owner"] if is_commitment else None,
                due_at=due_time(when, question.at.astimezone(ZoneInfo(question.zone))) if is_commitment else None,
                asked=any(twin.asked for twin in twins),
                for_team=any(twin.for_team for twin in twins),
                private=any(candidate.private for candidate in local),
            )


def grounded(proposals: Sequence[Proposal], question: Question, local: Sequence[Candidate]) -> list[Candidate]:
    """The model's candidates, with those of the local extractor that are not the model's to overrule."""
    proposed = list(_candidates(proposals, question, local))
    standing = [
        candidate
        for candidate in local
        if candidate.by_agent
        or candidate.agreed
        or (candidate.asked and not any(_overlaps(candidate.quote, other.quote) for other in proposed))
    ]
    return list({candidate.text.casefold(): candidate for candidate in (*proposed, *standing)}.values())
