"""Field types that clean or refuse what Postgres and the date library cannot take."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field
from pydantic_core import PydanticCustomError

# Half a surrogate pair is what a JavaScript client leaves when it cuts an emoji in two.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_FIRST_YEAR, _LAST_YEAR = 1900, 3000


def storable(value: object) -> object:
    return _UNSTORABLE.sub("", value) if isinstance(value, str) else value


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise PydanticCustomError("time_zone", "unknown time zone; use an IANA name such as Europe/London") from None
    return name


def _plausible(moment: datetime) -> datetime:
    if not _FIRST_YEAR <= moment.year <= _LAST_YEAR:
        raise PydanticCustomError("year", "the year must be from 1900 to 3000")
    return moment


Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Text = Annotated[str, BeforeValidator(storable)]
Name = Annotated[str, Field(max_length=500), BeforeValidator(storable)]
Query = Annotated[str, Field(min_length=1, max_length=400_000), BeforeValidator(storable)]
Zone = Annotated[str, Field(max_length=64, examples=["Europe/London"]), AfterValidator(_known_zone)]
Moment = Annotated[AwareDatetime, AfterValidator(_plausible)]


def explain(errors: Sequence[Mapping[str, Any]]) -> str:
    """Which fields are wrong and why, without their values."""
    return "; ".join(f"{'.'.join(map(str, e['loc'])) or 'body'}: {e['msg']}" for e in errors[:5])
