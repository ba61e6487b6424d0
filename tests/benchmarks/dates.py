"""Scores `due_time` on the single-date cases of Microsoft Recognizers-Text's DateTimeModel specs.

python tests/benchmarks/dates.py FOLDER [--show] [--baseline]
"""

import argparse
import json
import re
import statistics
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateparser.search import search_dates

from notewell.shared.text.dates import due_time

LANGUAGES = {
    "English": ("en", "America/New_York"),
    "Spanish": ("es", "Europe/Madrid"),
    "German": ("de", "Europe/Berlin"),
}
FORMATS = {"date": "%Y-%m-%d", "datetime": "%Y-%m-%d %H:%M", "time": "%H:%M"}


class Case(NamedTuple):
    sentence: str
    said_at: datetime
    form: str
    accepted: set[str]

    @property
    def half(self) -> str:
        """Misses are shown for one half only, so that the other measures what was not tuned on."""
        return "held out" if zlib.crc32(self.sentence.encode()) % 2 else "studied"


def cases(path: Path, zone: ZoneInfo) -> Iterator[Case]:
    for spec in json.loads(path.read_text(encoding="utf-8-sig")):
        if len(spec["Results"]) != 1 or "ReferenceDateTime" not in spec.get("Context", {}):
            continue
        kind = spec["Results"][0]["TypeName"].rpartition(".")[2]
        values = (spec["Results"][0].get("Resolution") or {}).get("values", [])
        accepted = {
            re.sub(r"(:\d\d):\d\d$", r"\1", value["value"]) for value in values if value.get("value", "")[:1].isdigit()
        }
        if kind in FORMATS and accepted:
            said_at = datetime.fromisoformat(spec["Context"]["ReferenceDateTime"][:19]).replace(tzinfo=zone)
            # Where the label offers a past and a future reading, only the future one is right for a deadline.
            ahead = {value for value in accepted if kind != "time" and value[:10] > said_at.date().isoformat()}
            today = {value for value in accepted if value[:10] == said_at.date().isoformat()}
            yield Case(spec["Input"], said_at, FORMATS[kind], ahead | today or accepted)


def plain_dateparser(case: Case, language: str) -> datetime | None:
    settings = {"RELATIVE_BASE": case.said_at.replace(tzinfo=None), "PREFER_DATES_FROM": "future"}
    found = search_dates(case.sentence, languages=[language], settings=settings)
    return found[0][1] if found else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print the misses of the studied half")
    parser.add_argument("--baseline", action="store_true", help="score dateparser's search_dates instead")
    options = parser.parse_args()
    seconds = []
    for name, (language, zone) in LANGUAGES.items():
        counts = {"studied": Counter(), "held out": Counter()}
        for case in cases(options.folder / f"{name}.json", ZoneInfo(zone)):
            started = time.perf_counter()
            got = plain_dateparser(case, language) if options.baseline else due_time(case.sentence, case.said_at)
            seconds.append(time.perf_counter() - started)
            outcome = "none" if got is None else "right" if got.strftime(case.form) in case.accepted else "wrong"
            counts[case.half][outcome] += 1
            if options.show and outcome != "right" and case.half == "studied":
                print(f"  {case.sentence} | {case.said_at:%a %F} | {got and f'{got:%F %R}'} | {min(case.accepted)}")
        for half, count in counts.items():
            shares = ", ".join(f"{key} {count[key] / count.total():.0%}" for key in ("right", "none", "wrong"))
            print(f"{name}, {half}: {count.total()} cases, {shares}")
    print(f"median {statistics.median(seconds) * 1e3:.2f} ms, slowest {max(seconds) * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
