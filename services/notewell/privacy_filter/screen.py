"""Decides what of a candidate may be stored. It takes no extractor's word for anything."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from notewell.privacy_filter.org_terms import mentions
from notewell.shared.events.findings import Candidate
from notewell.shared.memory import Category, Kind
from notewell.shared.models.blocking import SURE_ALONE, SURE_FROM_A_CHAT, Hit, blocked_in
from notewell.shared.models.labels import KINDS
from notewell.shared.models.tagger import Tagger
from notewell.shared.models.wording import fits, tidy
from notewell.shared.text.words import terms

_CLAUSE_BREAK = re.compile(r"[,;] |[，；]| \(| [-–—] ")


@dataclass(frozen=True)
class Screened:
    # The candidate, its clean parts, or nothing.
    kept: list[Candidate]
    blocked: list[Category]


def screen(tagger: Tagger, candidates: Sequence[Candidate], org_terms: Sequence[Sequence[str]]) -> list[Screened]:
    """`org_terms` has the terms of each candidate's organization."""
    return [_Check(tagger, own).run(candidate) for candidate, own in zip(candidates, org_terms, strict=True)]


def read_ahead(tagger: Tagger, candidates: Sequence[Candidate]) -> None:
    """Makes `screen` quicker, since texts cost less to read together."""
    tagger.read([text for candidate in candidates for text in (_source_of(candidate), candidate.text) if text])


def _source_of(candidate: Candidate) -> str:
    sentence, quote = candidate.sentence, candidate.quote
    return sentence if quote in sentence else f"{sentence} {quote}".strip()


@dataclass(frozen=True)
class _Check:
    tagger: Tagger
    org_terms: Sequence[str]

    def run(self, candidate: Candidate) -> Screened:
        text, quote, source = candidate.text, candidate.quote, _source_of(candidate)
        in_source = self._hits(source) if source and source != text else []
        copied = re.search(re.escape(text), source or text, re.IGNORECASE)
        if copied:
            # Its own words are its evidence, so what is blocked beside them does not touch it.
            start, end = copied.span()
            hits = [Hit(h.start - start, h.end - start, h.category) for h in in_source if h.overlaps(start, end)]
            if quote and (_touching(quote, source, in_source) or mentions(quote, self.org_terms)):
                quote = copied[0]
        elif refused := self._reveals(candidate, source, in_source):
            return Screened([], list(dict.fromkeys(refused)))
        else:
            hits = []
        hits += self._hits(text, SURE_FROM_A_CHAT if candidate.sentence else SURE_ALONE)
        blocked = [hit.category for hit in hits] + [Category.ORG_TERM] * mentions(text, self.org_terms)
        kept = self._remainders(candidate, hits) if blocked else [candidate.model_copy(update={"quote": quote})]
        if quote != candidate.quote:
            blocked += _touching(candidate.quote, source, in_source)
        hidden = _hidden_terms(source, in_source) | _hidden_terms(text, hits)
        return Screened([self._cleared(part, hidden) for part in kept], list(dict.fromkeys(blocked)))

    def _hits(self, text: str, at_least: float = 0.0) -> list[Hit]:
        return blocked_in(text, self.tagger.read([text])[0], at_least)

    def _is_clean(self, text: str) -> bool:
        return not mentions(text, self.org_terms) and not self._hits(text, SURE_ALONE)

    def _reveals(self, candidate: Candidate, source: str, hits: list[Hit]) -> list[Category]:
        """A rewording is blocked if it rests on blocked words, or borrows one."""
        if mentions(candidate.quote, self.org_terms):
            return [Category.ORG_TERM]
        if not candidate.quote or _hidden_terms(source, hits) & set(terms(candidate.text)):
            return [hit.category for hit in hits]
        return _touching(candidate.quote, source, hits)

    def _remainders(self, candidate: Candidate, hits: list[Hit]) -> list[Candidate]:
        parts = list(self._clean_parts(candidate.text, hits))
        remainders = []
        for words, kind in parts:
            changes: dict[str, object] = {"text": tidy(words), "quote": words if words in candidate.quote else ""}
            if len(parts) > 1:
                changes["kind"] = kind
                if kind is not Kind.COMMITMENT:
                    changes |= {"owner": None, "due_at": None}
            remainders.append(candidate.model_copy(update=changes))
        return remainders

    def _clean_parts(self, text: str, hits: list[Hit]) -> Iterator[tuple[str, Kind]]:
        """Of each statement in the text, the most leading clauses that pass when read alone."""
        for span in self.tagger.read([text])[0].labelled(*KINDS):
            if any(mark.name == "x" for mark in span.marks):
                continue
            breaks = [found.start() for found in _CLAUSE_BREAK.finditer(text, span.start, span.end)]
            for end in (span.end, *reversed(breaks)):
                words = text[span.start : end]
                if any(hit.overlaps(span.start, end) for hit in hits) or not fits(tidy(words)):
                    continue
                if self._is_clean(words) and (end == span.end or self.tagger.read([words])[0].labelled(*KINDS)):
                    yield words, Kind(span.label)
                    break

    def _cleared(self, candidate: Candidate, hidden: set[str]) -> Candidate:
        """Without its source, and without a name that the text, which has passed, does not vouch for."""

        def in_text(name: str | None) -> str | None:
            return name if name and name.casefold() in candidate.text.casefold() else None

        # The platform may name a commitment's owner whom its text does not mention.
        owner = candidate.owner
        if owner and not in_text(owner) and (hidden & set(terms(owner)) or not self._is_clean(owner)):
            owner = None
        names = {field: in_text(getattr(candidate, field)) for field in ("person", "area", "topic")}
        return candidate.model_copy(update={**names, "owner": owner, "sentence": ""})


def _touching(quote: str, source: str, hits: list[Hit]) -> list[Category]:
    start = source.find(quote)
    return [hit.category for hit in hits if hit.overlaps(start, start + len(quote))]


def _hidden_terms(text: str, hits: list[Hit]) -> set[str]:
    """The words that occur only where the text is blocked."""
    if not hits:
        return set()
    rest = list(text)
    for hit in hits:
        start, end = max(hit.start, 0), min(hit.end, len(text))
        rest[start:end] = " " * (end - start)
    return set(terms(text)) - set(terms("".join(rest)))
