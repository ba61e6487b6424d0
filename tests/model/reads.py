"""Every way to read, each checked against the model."""

from functools import partial

from tests.model import changes
from tests.model.driver import markers_in, pick
from tests.model.rules import MAY, NEVER, TOKENS


def _texts(memories):
    return [memory["text"] for memory in memories]


def _json(response):
    assert response.status_code < 500, response.text
    return response.json() if response.is_success else {}


def _check_evidence(driver, user, memories):
    chats = {said.chat.id: driver.world.as_it_is_now(said.chat) for said in driver.world.statements if said.chat}
    for evidence in (evidence for memory in memories for evidence in memory["evidence"]):
        chat = chats[evidence["chat_id"]]
        assert chat.user == user or chat.visibility == "workspace", f"LEAK: {user} sees {evidence} of {chat}"


def context(driver, chat, target):
    answer = _json(driver.ask(chat, "/v1/context", message=target.text, budget_tokens=20_000))
    # Organization statements have a section of their own, which not every preset's context holds.
    expected = [target] if all(home.scope != "org" for home in target.homes) else []
    verdict = partial(driver.world.in_chat, chat)
    driver.check("context", answer, verdict, shown=_texts(answer["memories"]), expected=expected)
    _check_evidence(driver, chat.user, answer["memories"])


def _unless_asking(driver, chat, verdict):
    return (lambda statement: NEVER) if driver.world.asks(chat, "search") else partial(verdict, chat)


def search(driver, chat, target):
    hits = _json(driver.ask(chat, "/v1/memories/search", query=target.text, limit=50)).get("results", [])
    verdict, memories = _unless_asking(driver, chat, driver.world.in_chat), [hit["memory"] for hit in hits]
    driver.check("search", memories, verdict, shown=_texts(memories), expected=[target])


def past_chats(driver, chat, target):
    hits = _json(driver.ask(chat, "/v1/chats/search", query=target.text, limit=50)).get("results", [])
    verdict = _unless_asking(driver, chat, driver.world.in_past_chats)
    driver.check("past chats", hits, verdict, status=None, expected=[target])


def read_chat(driver, chat, target):
    answer = _json(driver.ask(chat, "/v1/chats/read", chat_id=target.chat.id, around=20))
    verdict = _unless_asking(driver, chat, driver.world.in_past_chats)
    driver.check("an opened chat", answer, verdict, status=None, expected=[target])


def open_subject(driver, chat, target):
    answer = _json(driver.ask(chat, "/v1/subjects/open", title=target.title or "General", limit=200))
    verdict, shown = _unless_asking(driver, chat, driver.world.in_chat), _texts(answer.get("memories", []))
    # The answer repeats the title that was asked for.
    driver.check("an opened subject", answer | {"title": None}, verdict, shown=shown, expected=[])
    driver.tally["seen by an opened subject"] += len(shown)


def listing(driver, user, status):
    memories = driver.person(user).memories(status=status)
    driver.check("list", memories, partial(driver.world.on_page, user), shown=_texts(memories), status=status)
    _check_evidence(driver, user, memories)


def history(driver, user, target):
    if target.id:
        answer = _json(driver.person(user).request("GET", f"/v1/memories/{target.id}/history"))

        def verdict(statement):
            reviewed = driver.world.under_review(user, statement.author, statement)
            return max(driver.world.on_page(user, statement), reviewed)

        driver.check("history", answer, verdict, status=None, expected=[target])


def search_on_the_page(driver, user, target):
    texts = driver.person(user).search(target.text, limit=50)
    # Searching is use, which a switch may stop even where the list still shows it.
    is_on = driver.world.settings["enabled"] and driver.world.switches[user]["memory"]
    driver.check("page search", texts, partial(driver.world.on_page, user), expected=[target] if is_on else [])


def receipt(driver, user, target):
    if target.turn:
        response = driver.person(user).request("GET", f"/v1/turns/{target.turn['id']}")
        assert user == target.author or response.status_code == 404, f"LEAK: {user} reads the receipt of {target}"

        def verdict(statement):
            return any(home.owner in (None, user) for home in statement.homes) and MAY

        driver.check("receipts", _json(response), verdict, status=None, expected=[target])
        driver.tally["seen by receipts"] += response.is_success


def review(driver, user, number):
    owner = pick([other for other in TOKENS if other != user], number)
    memories = _json(driver.person(user).request("GET", "/v1/memories", params={"owner_id": owner})).get("memories", [])
    driver.check("review", memories, partial(driver.world.under_review, user, owner), shown=_texts(memories))
    _check_evidence(driver, user, memories)


def as_an_integration(driver, user, number):
    memories = driver.org_key().memories(status=(status := pick(["kept", "kept", "waiting"], number)))
    driver.check("organization key", memories, driver.world.to_org_key, shown=_texts(memories), status=status)
    _check_evidence(driver, None, memories)


def subjects(driver, user, number):
    answer = [listed := driver.person(user)("GET", "/v1/subjects")["subjects"]]
    if subject := pick(listed, number):
        answer.append(driver.person(user)("GET", f"/v1/subjects/{subject['id']}"))
    driver.check("subjects", answer, partial(driver.world.on_page, user), status=None, expected=[])
    driver.tally["seen by subjects"] += len(markers_in(answer))


def export(driver, user, number):
    answer = driver.person(user)("GET", "/v1/export", format=pick(["json", "markdown", "csv"], number))
    kept = [statement for statement in driver.world.statements if statement.status == "kept"]
    driver.check("export", answer, partial(driver.world.on_page, user), status=None, expected=kept)


def events(driver, user, number):
    """The stream has no end, so it is read up to the event of a memory that is added for the purpose."""
    changes.add_by_hand(driver, user, "personal")
    world, seen = driver.world, []
    if not (last := world.statements[-1].id):
        return
    with driver.person(user).events() as stream:
        while not seen or seen[-1].get("memory_id") != last:
            seen.append(next(stream)[2])
    for event in seen:
        audience = event["audience"]
        is_ours = event["org_id"] == driver.platform.org and audience["user_id"] in (None, user)
        is_member = audience["scope"] != "workspace" or world.membership(user, audience["workspace_id"])
        assert is_ours and is_member, f"LEAK by events: {user} gets {event}"
    driver.check("events", seen, partial(world.on_page, user), status=None, expected=[])
    driver.tally["seen by events"] += len(seen)


ABOUT_ONE = [history, search_on_the_page, receipt]
OF_EVERYTHING = [review, review, as_an_integration, subjects, export, events]
