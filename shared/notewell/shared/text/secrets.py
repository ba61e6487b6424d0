"""Finds what can be recognised by its format alone: keys, passwords and id numbers. Nothing here uses the network."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from notewell.shared.memory import Category
from notewell.shared.text.function_words import FUNCTION_WORDS
from notewell.shared.text.id_numbers import id_spans

# Only these detectors' patterns are used. The others flag hashes, addresses and product codes, or need a keyword.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
_NEWER_FORMATS = re.compile(
    r"sk-(?=[\w-]{0,60}[A-Z\d]\w{11})[\w-]{20}|[sr]k_(?:live|test)_\w{12}|whsec_\w{20}|github_pat_\w{22}|gh[pousr]_\w{20}"
    r"|AIza[\w-]{35}|(?:hf|npm)_[A-Za-z\d]{30}|AKCp\w{40}",
    re.ASCII,
)
_LONG_WORD = re.compile(r"[!-~]{20,}")
_REST_OF_KEY = re.compile(r"(?:\.?[\w+/=-])*+", re.ASCII)
# Some patterns take quadratic time, so a long word is read in overlapping windows.
_WINDOW, _STRIDE = 768, 384

# A block with no last line runs for as long as the text looks like a key.
_PRIVATE_KEY = re.compile(
    r"(?:-{4,5} ?)?BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?(?: ?-{4,5})?"
    r"(?:(?:(?!BEGIN )[\s\S])*?END [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?(?: ?-{4,5})?"
    r"|(?:\s*+(?:[A-Za-z\d+/=\\]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment): .*+|\S{1,15}=))*+)"
    r"|PuTTY-User-Key-File-\d[\s\S]*?(?:Private-MAC: \w+|\Z)"
)
_URL_PASSWORD = re.compile(r"://[^\s:/]{0,128}:([^\s/]{1,256})@")
_AUTHORIZATION = re.compile(r"(?:[Bb]earer|: Basic) (?=[\w.+/-]{0,40}[\d=])([\w+/=-][\w.+/=-]{14,}[\w=])", re.ASCII)

_PASSWORD = (
    "password|passwd|passphrase|passcode|pwd|passwort|kennwort|contraseña|mot de passe|senha|wachtwoord|пароль|密码"
    "|パスワード|비밀번호"
)
_KEY = "token|secret|(?:api|access|secret|private|licen[cs]e|signing|encryption)[ _-]?key"
_MENTION = re.compile(rf"{_PASSWORD}|{_KEY}|pin|cv[vc]")
_ASSIGNMENT = re.compile(
    rf"(?:(?P<password>{_PASSWORD})|{_KEY}|(?<![a-z])(?P<pin>pin(?: code| number)?|cv[vc]))[\"'*`]{{0,2}}"
    r"(?:(?: (?:for|to|of|on|für|de|del|du|da|do|voor)(?: [\w.@'-]{1,40}){1,4}?)??"
    r"(?:[ \t]{0,8}(?P<sign>=>|:=|[=:：])| (?:is|was|ist|lautet|es|est|é|è)(?: now| still)?(?::|(?= ))| ?[是为は는])"
    r"|(?P<bare>(?: to)?(?= )))\s{0,8}"
    r"(?=(?P<quote>[\"'`“‘「])(?P<quoted>[^\n\"'`”’」]{1,200})[\"'`”’」]|(?P<word>[!-~\xc0-\u052f]{1,200}))",
    re.IGNORECASE,
)
_REST_OF_WORD = re.compile(r"[!-~\xc0-\u052f]*")
_PLACEHOLDER = re.compile(r"[*x•.]+$|[<\[{].*[>\]}]$|\$[{(]|\$[A-Z_]+$|%s$|https?://|[a-z_.]+[(\[]|\d+-[a-z]+$")
_ORDINARY_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]*(?:[-'][^\W\d_A-Z]+)*")
_CLAUSE_END = re.compile(r"[.,;!)]|[ \t]*(?:\n|$)| (?:and|but|so|if) ")
# What people say about a password, as opposed to what it is.
_DESCRIPTION = re.compile(
    r"\w+(?:ed|ing|ly|[ai]ble|ory|less|ad[oa]|ect[oa]?|ée?)|wrong|weak|strong|long|short|safe|(?:in)?secure|(?:in)?valid"
    r"|empty|blank|optional|fine|ok|okay|good|bad|old|new|gone|lost|set|reset|due|unknown|hidden|broken|forgotten|stale"
    r"|different|private|important|necessary|enough|simple|easy|none|null|str|string|true|false|falsch|abgelaufen"
    r"|sicher|faux|verlopen",
    re.IGNORECASE,
)


def find_formatted(text: str) -> list[tuple[int, int, Category]]:
    """Start, end and category of each secret or id number, in order and without overlaps."""
    secrets = [*_keys(text), *_credentials(text), *_assigned(text)]
    spans = [(*span, Category.SECRET) for span in secrets] + [(*span, Category.ID) for span in id_spans(text)]
    merged: list[tuple[int, int, Category]] = []
    for start, end, category in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, category))
    return merged


@cache
def _key_formats() -> list[re.Pattern[str]]:
    """Loaded on first need: detect-secrets imports an HTTP client."""
    detectors = [getattr(import_module(f"detect_secrets.plugins.{name}"), kind) for name, kind in _DETECTORS.items()]
    patterns = [_NEWER_FORMATS, *(pattern for detector in detectors for pattern in detector.denylist)]
    return [re.compile(rf"(?<![A-Za-z0-9])(?:{pattern.pattern})", pattern.flags) for pattern in patterns]


def _keys(text: str) -> Iterator[tuple[int, int]]:
    for word in _LONG_WORD.finditer(text):
        for pattern in _key_formats():
            at = word.start()
            while at < word.end():
                if key := pattern.search(text, at, min(at + _WINDOW, word.end())):
                    at = _end_of(_REST_OF_KEY, text, key.end())
                    yield key.start(), at
                else:
                    at += _STRIDE


def _credentials(text: str) -> Iterator[tuple[int, int]]:
    if "PRIVATE KEY" in text or "PuTTY" in text:
        yield from (block.span() for block in _PRIVATE_KEY.finditer(text))
    for pattern in (_URL_PASSWORD, _AUTHORIZATION):
        yield from (match.span(1) for match in pattern.finditer(text) if not _PLACEHOLDER.match(match[1]))


def _assigned(text: str) -> Iterator[tuple[int, int]]:
    if not _MENTION.search(text.lower()):
        return
    at = 0
    while match := _ASSIGNMENT.search(text, at):
        at = match.end()
        value = match["quoted"] or match["word"].rstrip(".,;:!?)\"'`")
        if not value or _PLACEHOLDER.match(value) or not _is_secret(value, match):
            continue
        if match["quoted"]:
            start, at = match.span("quoted")
        else:
            # A final "!" is as likely to be the password's as the sentence's.
            start = match.start("word")
            at = start + len(text[start : _end_of(_REST_OF_WORD, text, start)].rstrip(".,;"))
        yield start, at


def _is_secret(value: str, match: re.Match[str]) -> bool:
    has_digit = any(map(str.isdigit, value))
    if match["pin"]:
        return value.isdigit() and 3 <= len(value) <= 8 and match["bare"] is None
    if not match["password"]:
        return has_digit and any(map(str.isalpha, value)) and len(value) >= (8 if match["bare"] is None else 20)
    if match["bare"] is not None:
        return has_digit and len(value) >= 6 and not re.fullmatch(r"[A-Z]+-\d+|[\d./-]+|1Password", value)
    if match["quoted"] or match["sign"] in ("=", ":=", "=>"):
        return value.lower() not in ("none", "null", "true", "false") and len(value) >= 3
    if not _ORDINARY_WORD.fullmatch(value):
        return len(value) >= 4 and (has_digit or not value.isupper() or not _DESCRIPTION.fullmatch(value))
    if value.count("-") >= 2:
        return True
    ends_clause = _CLAUSE_END.match(match.string, match.start("word") + len(value))
    return bool(ends_clause) and len(value) >= 4 and value not in FUNCTION_WORDS and not _DESCRIPTION.fullmatch(value)


def _end_of(run: re.Pattern[str], text: str, start: int) -> int:
    match = run.match(text, start)
    return match.end() if match else start
