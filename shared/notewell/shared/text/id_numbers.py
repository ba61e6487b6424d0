"""Finds card, bank and government numbers."""

import re
from collections.abc import Iterator
from importlib import import_module


def _alone(pattern: str) -> re.Pattern[str]:
    """Not a piece of a longer code, a decimal or a phone number."""
    return re.compile(rf"(?<![\w+#])(?<!\w[-/])(?<!\d\.)(?:{pattern})(?!\w|[-.]\d|-\w{{4}})", re.ASCII)


# One random number in ten passes a check digit, so a number with no label must also have a shape of its own.
_SHAPES: tuple[tuple[re.Pattern[str], str], ...] = (
    (_alone(r"(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d\d([ -]?)\d{4}\1\d{4}\1\d{4}"), "luhn"),
    (_alone(r"62\d\d([ -]?)\d{4}\1\d{4}\1\d{4}\1\d{3}"), "luhn"),
    (_alone(r"3[47]\d\d([ -]?)\d{6}\1\d{5}|3[068]\d\d([ -])\d{6}\2\d{4}"), "luhn"),
    (_alone(r"(?<!\d )\d{3}-\d\d-\d{4}"), "us.ssn"),
    (_alone(r"\d{8}-?[A-Z]"), "es.dni"),
    (_alone(r"[XYZ]-?\d{7}-?[A-Z]"), "es.nie"),
    (_alone(r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d"), "fr.nir"),
    (_alone(r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]"), "it.codicefiscale"),
    (_alone(r"\d{3}\.\d{3}\.\d{3}-\d\d"), "br.cpf"),
    (_alone(r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"), "mx.curp"),
    (_alone(r"\d{6}(?:19|20)\d{9}[\dXx]"), "cn.ric"),
    (_alone(r"\d{6}-[1-4]\d{6}"), "kr.rrn"),
)
_IBAN = re.compile(r"(?<![\w-])[A-Z]{2}\d\d(?=((?: ?[A-Z\d]){11,30}))", re.ASCII | re.IGNORECASE)
_MANY_DIGITS = re.compile(r"\d(?:[ .-]?\d){3}", re.ASCII)
_BUSINESS_LABEL = re.compile(
    r"\b(?:order|invoice|ticket|sku|tracking|serial|part|batch|shipment|parcel|ref|reference|po|phone|tel|pedido"
    r"|factura|commande|bestellung|rechnung)(?:\W{1,3}(?:number|no|nr|id|code)(?: (?:for|of)(?: \w+){1,4})?)?"
    r"(?: is)?\W{0,4}$",
    re.IGNORECASE,
)
# A number that its writer names as an id is one even when mistyped, so no check digit is asked of it.
_LABELLED = re.compile(
    r"(?:\b(?:ssn|bsn|cpf|dni|tfn|iban|aadhaar|nino|steuer-?id|steueridentifikationsnummer|passport|pasaporte|passeport"
    r"|reisepass|social security|national (?:insurance|id)|driver'?s licen[cs]e|driving licence|bank account"
    r"|(?:credit|debit) card|(?:nhs|ni|sin|routing)(?= n))\b|身份证号?码?|护照号?码?|マイナンバー)"
    r"(?:[\s:=#.]{0,3}(?:number|no|nr|is|ist|es|est|é|lautet|是|は)){0,2}[\s:=#.：]{0,4}"
    r"(?!\d{4}-\d\d-\d\d\b|\d\d\.\d\d\.\d{4}\b)((?-i:[A-Z]{0,2} ?\d(?:[ .-]?\d){5,24}(?: ?[A-Z]\b)?))",
    re.ASCII | re.IGNORECASE,
)


def id_spans(text: str) -> Iterator[tuple[int, int]]:
    if not _MANY_DIGITS.search(text):
        return
    for match in _LABELLED.finditer(text):
        yield match.span(1)
    for shape, standard in _SHAPES:
        for match in shape.finditer(text):
            is_business = _BUSINESS_LABEL.search(text, max(0, match.start() - 64), match.start())
            if not is_business and _is_valid(standard, re.sub(r"[ .-]", "", match[0])):
                yield match.span()
    for match in _IBAN.finditer(text):
        # Spaces hide where it ends, so each word's end is tried.
        for end in range(match.end(1), match.start() + 14, -1):
            at_word_end = text[end - 1] != " " and not re.match(r"[A-Za-z0-9]", text[end : end + 1])
            if at_word_end and _is_valid("iban", text[match.start() : end]):
                yield match.start(), end
                break


def _is_valid(standard: str, number: str) -> bool:
    return bool(import_module(f"stdnum.{standard}").is_valid(number))
