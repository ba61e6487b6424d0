"""Scores memory search or past-chat search through a real `notewell serve`.

python -m tests.benchmarks.recall DATA_SET [--people N]

A `.json` file scores memory search:
    {"memories": [text], "queries": [{"query", "group", "finds": an index, or null for nothing}]}
A `.jsonl` or `.jsonl.gz` file scores past-chat search, with one person a line:
    {"turns": [{"id", "chat", "at", "role", "name", "text"}], "questions": [{"query", "at"?, "turns" or "chats": [id]}]}
"""

import argparse
import gzip
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from tests.support import deployments
from tests.support.platform import platform_on

TOP_MEMORIES, TOP_TURNS, TOP_CHATS = 3, 10, 5
_BATCH = 200


def score_memories(platform, data):
    """The share of queries with their memory in the top 3 (first, in the group `exact`), or rightly with nothing."""
    person = platform.person()
    answers = [person.request("POST", "/v1/memories", {"text": text}) for text in data["memories"]]
    # A memory that the privacy filter refuses cannot be found, and counts as a miss.
    stored = [answer.json().get("text") for answer in answers]
    scores = defaultdict(list, {"memories stored": [answer.is_success for answer in answers]})
    for case in data["queries"]:
        found = person.search(case["query"], limit=1 if case["group"] == "exact" else TOP_MEMORIES)
        scores[case["group"]].append(not found if case["finds"] is None else stored[case["finds"]] in found)
    return scores


def archive(platform, user, turns):
    sent = [
        {
            "id": f"{user}|{turn['id']}",
            "org_id": platform.org,
            "user": {"id": user, "timezone": "UTC"},
            "chat": {"id": f"{user}|{turn['chat']}", "visibility": "private"},
            "at": turn["at"],
            "messages": [{"role": turn["role"], "name": turn["name"], "content": turn["text"]}],
        }
        for turn in turns
    ]
    for start in range(0, len(sent), _BATCH):
        platform.publish_all(sent[start : start + _BATCH])


def score_chats(platform, people):
    """The share of each question's evidence turns in the top 10 turns, or of its evidence chats in the top 5 chats."""
    # Nothing is learned turn by turn, which spares the tagger's time and leaves the archive as it would be.
    platform.configure(learning="daily_suggestions")
    scores = defaultdict(list)
    for number, person in enumerate(people):
        archive(platform, user := f"person-{number}", person["turns"])
        chat, last = platform.chat(user), max(turn["at"] for turn in person["turns"])
        for question in person["questions"]:
            unit, top, limit = ("turn", TOP_TURNS, TOP_TURNS) if "turns" in question else ("chat", TOP_CHATS, 50)
            hits = chat.search_chats(question["query"], limit=limit, at=question.get("at", last))
            found = list(dict.fromkeys(hit[f"{unit}_id"].partition("|")[2] for hit in hits))[:top]
            wanted = set(question[f"{unit}s"])
            scores[f"evidence {unit}s in the top {top}"].append(len(wanted.intersection(found)) / len(wanted))
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_set", type=Path)
    parser.add_argument("--people", type=int, help="score only the first so many people")
    arguments = parser.parse_args()
    raw = arguments.data_set.read_bytes()
    text = (gzip.decompress(raw) if arguments.data_set.suffix == ".gz" else raw).decode()
    with (
        tempfile.TemporaryDirectory() as folder,
        deployments.embedded(Path(folder)) as deployment,
        platform_on(deployment) as platform,
    ):
        if arguments.data_set.suffix == ".json":
            scores = score_memories(platform, json.loads(text))
        else:
            scores = score_chats(platform, [json.loads(line) for line in text.split("\n") if line][: arguments.people])
    for name, results in scores.items():
        print(f"{name:32} {mean(results):6.1%} of {len(results)}")


if __name__ == "__main__":
    main()
