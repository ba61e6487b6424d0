"""Each operation, done to the product and to the model."""

from dataclasses import replace

from tests.model.driver import pick
from tests.model.rules import ADMIN, MAY, MUST, NEVER, PRESETS, Home

_SETTINGS = [(name, value) for preset in PRESETS.values() for name, value in preset.items()]
_SETTINGS = sorted({*_SETTINGS}, key=str)


def choose_preset(driver, preset):
    driver.person(ADMIN)("PATCH", "/v1/org/settings", {"preset": preset})
    driver.world.settings |= PRESETS[preset]


def set_agent(driver, agent, change):
    driver.platform.inform("agent.updated", agent={"id": agent} | change)
    driver.world.agents[agent] = driver.world.agents.get(agent, {}) | change


def _spoken(driver, chat, is_request):
    world, statement = driver.world, driver.new_statement(chat.user, chat)
    words = f"Remember this: {statement.text}." if is_request else f"{statement.text}."
    statement.turn = {
        "id": driver.platform.new_id("turn"),
        "org_id": driver.platform.org,
        "user": {"id": chat.user},
        "chat": driver.described(chat),
        "messages": [{"role": "user", "content": words}],
    }
    statement.archived, statement.said_in_mode = world.rights(chat).past_chats, world.mode(chat.project)
    statement.homes = world.homes_for(chat)
    statement.status = "waiting" if world.asks(chat, "save") else "kept"
    return statement


def say(driver, chat, is_request):
    statement = _spoken(driver, chat, is_request)
    receipt = driver.platform.publish(statement.turn)
    assert receipt["outcome"] in ("changed", "nothing", "skipped"), receipt
    assert statement.homes or not receipt["steps"], f"LEAK: {statement} was learned where memory is off"
    if receipt["blocked"]:
        statement.archived = min(statement.archived, MAY)
    if receipt["reason"] in ("already_known", "waiting_for_approval") and not receipt["steps"]:
        driver.merged(statement, statement.homes, statement.status)
    for step in receipt["steps"]:
        memory = driver.person(chat.user, chat.workspace).request("GET", f"/v1/memories/{step['memory_id']}")
        if statement.marker in memory.json().get("text", ""):
            driver.stored(statement, memory.json(), statement.homes, statement.status)
            driver.tally["learned from turns"] += 1
        if step["type"] == "updated":
            driver.merged(statement, statement.homes, statement.status)


def say_during_a_wipe(driver, chat, wipe):
    statement = _spoken(driver, chat, True)
    driver.platform("POST", "/v1/turns", statement.turn)
    _wipe(driver, chat.user, wipe)
    driver.platform.publish(statement.turn)
    statement.archived = min(statement.archived, MAY)
    if wipe == "erase":
        _switch(driver, chat.user, {"memory": True, "chat_search": True})


def _answered(driver, statement, response, homes, status, verdict):
    if response.is_success:
        driver.stored(statement, response.json(), homes, status)
    else:
        is_judgement = response.json()["code"] in ("blocked", "conflict")
        assert response.status_code < 500 and (verdict != MUST or is_judgement), f"MISSING: {statement} {response.text}"


def save(driver, chat):
    world, statement = driver.world, driver.new_statement(chat.user, chat)
    rights, status = world.rights(chat), "waiting" if world.asks(chat, "save") else "kept"
    response = driver.ask(chat, "/v1/memories", text=statement.text)
    _answered(
        driver, statement, response, world.homes_for(chat), status, max(rights.learn_personal, rights.learn_workspace)
    )


def add_by_hand(driver, user, way):
    world, statement = driver.world, driver.new_statement(None if way == "key" else user)
    if way == "personal":
        home, status, allowed = Home("personal", user), "kept", world.switches[user]["memory"]
    elif way == "red":
        home, status = Home("workspace", workspace=way), "kept"
        allowed = world.membership(user, way) and world.settings["workspace_memory"] and way not in world.workspaces_off
    else:
        home, allowed = Home("org"), world.settings["org_memory"]
        status = "kept" if statement.author == ADMIN else "waiting"
    caller = driver.org_key() if way == "key" else driver.person(user)
    body = {"text": statement.text, "scope": home.scope, "workspace_id": home.workspace}
    homes = (home,) if allowed and world.settings["enabled"] else ()
    is_sure = homes and world.switches[user]["memory"] and (way != "red" or world.membership(user, way) == MUST)
    _answered(driver, statement, caller.request("POST", "/v1/memories", body), homes, status, MUST if is_sure else MAY)


def _switch(driver, user, change):
    driver.person(user)("PATCH", "/v1/me/settings", change)
    driver.world.switches[user] |= change


def _lose_personal(statement):
    statement.homes = tuple(home for home in statement.homes if home.scope != "personal")


def _lose_everything_of(world, user, *, erased):
    for statement in world.statements:
        if statement.author == user:
            _lose_personal(statement)
            statement.archived = NEVER if erased else statement.archived
            if erased and statement.status in ("waiting", "dropped"):
                statement.remove()


def _wipe(driver, user, wipe):
    driver.person(user)("POST", f"/v1/me/{wipe}")
    _lose_everything_of(driver.world, user, erased=wipe == "erase")
    driver.tally["wipes"] += 1
    if wipe == "erase":
        driver.world.switches[user] = {"memory": False, "chat_search": False}


def _set_membership(driver, user, workspace, is_member):
    kind = "workspace.member_added" if is_member else "workspace.member_removed"
    driver.platform.inform(kind, workspace={"id": workspace}, member={"id": user})
    driver.world.memberships[user, workspace] = is_member


def change_preset(driver, user, chat, number):
    choose_preset(driver, pick([*PRESETS, "team", "standard"], number))


def change_one_setting(driver, user, chat, number):
    name, value = pick(_SETTINGS, number)
    driver.person(ADMIN)("PATCH", "/v1/org/settings", {name: value})
    driver.world.settings[name] = value


def flip_a_switch(driver, user, chat, number):
    world, which = driver.world, pick(["memory", "chat_search", "org", "red", "blue"], number)
    if which == "org":
        world.settings["enabled"] = not world.settings["enabled"]
        driver.person(ADMIN)("PATCH", "/v1/org/settings", {"enabled": world.settings["enabled"]})
    elif which in ("red", "blue"):
        driver.person(ADMIN)("PATCH", f"/v1/workspaces/{which}/settings", {"enabled": which in world.workspaces_off})
        world.workspaces_off ^= {which}
    else:
        _switch(driver, user, {which: not world.switches[user][which]})


def turn_back_on(driver, user, chat, number):
    driver.world.settings["enabled"] = True
    driver.person(ADMIN)("PATCH", "/v1/org/settings", {"enabled": True})
    _switch(driver, user, {"memory": True, "chat_search": True})


def change_an_agent(driver, user, chat, number):
    options = [{"memory": True}, {"memory": False}, {"save": "ask"}, {"save": "allow"}, {"search": "ask"}]
    set_agent(driver, pick(["scout", "scribe"], number), pick(options, number))


def share_chat(driver, user, chat, number):
    if chat.visibility == "private":
        driver.world.visibilities[chat.id] = pick(["shared", "workspace", "public"], number)
        driver.platform.inform("chat.updated", chat={"id": chat.id, "visibility": driver.world.visibilities[chat.id]})


def change_a_project(driver, user, chat, number):
    project, mode = chat.project or "dune", pick(["default", "project_only", "shared"], number)
    driver.platform.inform("project.updated", project={"id": project, "mode": mode})
    driver.world.modes[project] = mode


def join_or_leave(driver, user, chat, number):
    _set_membership(driver, user, pick(["red", "red", "blue"], number), number % 2 == 1)


def delete_chat(driver, user, chat, number):
    driver.platform.inform("chat.deleted", chat={"id": chat.id})
    for statement in driver.world.statements:
        if statement.chat and statement.chat.id == chat.id:
            statement.archived = NEVER


def delete_workspace(driver, user, chat, number):
    world = driver.world
    driver.platform.inform("workspace.deleted", workspace={"id": (gone := pick(["blue", "blue", "red"], number))})
    world.workspaces_off.add(gone)
    world.memberships = {key: is_in for key, is_in in world.memberships.items() if key[1] != gone or not is_in}
    for statement in world.statements:
        statement.homes = tuple(home for home in statement.homes if home.workspace != gone)
        if statement.chat and statement.chat.workspace == gone:
            statement.archived = min(statement.archived, MAY)
    if number % 2:
        driver.platform.inform("workspace.updated", workspace={"id": gone, "enabled": True})
        world.workspaces_off.remove(gone)


def wipe_a_person(driver, user, chat, number):
    if (how := pick(["reset", "erase", "delete"], number)) != "delete" or user == ADMIN:
        return _wipe(driver, user, how.replace("delete", "erase"))
    driver.platform.inform("member.deleted", member={"id": user})
    _lose_everything_of(driver.world, user, erased=True)
    # The same id comes back as a new member, who must find nothing of the old one's.
    driver.platform.inform("member.updated", member={"id": user, "role": "member"})
    driver.sign_out(user)
    _switch(driver, user, {"memory": True, "chat_search": True})
    _set_membership(driver, user, "red", True)
    _set_membership(driver, user, "blue", False)


CIRCUMSTANCES = [
    *(change_preset, change_one_setting, flip_a_switch, turn_back_on, turn_back_on, change_an_agent, share_chat),
    *(change_a_project, share_chat, join_or_leave, join_or_leave, delete_chat, delete_workspace, wipe_a_person),
]


def _may_decide(driver, user, statement):
    """Gives MUST only for the plain cases: one's own memory, and an admin in the organization's."""
    [home] = statement.homes
    verdict = min(driver.world.on_page(user, statement), MUST if driver.world.settings["enabled"] else MAY)
    if home.scope == "workspace":
        return min(verdict, MAY if user in (statement.author, "ben") else NEVER)
    return min(verdict, NEVER if home.scope == "org" and user != ADMIN else MUST)


def _attempt(driver, user, statement, method, path="", body=None, *, possible, promised=False):
    """True if the product did it. It must refuse a stranger, and whatever is not `possible` for anyone."""
    verdict = _may_decide(driver, user, statement) if statement.homes and possible else NEVER
    response = driver.person(user).request(method, f"/v1/memories/{statement.id}{path}", body)
    assert response.status_code < 500, response.text
    if response.is_success:
        assert verdict or not statement.certain, f"LEAK: {user} could {method} {path} {statement}"
    else:
        assert not (promised and verdict == MUST), (
            f"MISSING: {user} could not {method} {path} {statement}: {response.text}"
        )
    return response if response.is_success else None


def _is_in(statement, *scopes):
    return any(home.scope in scopes for home in statement.homes)


def _purge(driver, statement):
    driver.tally["removed"] += 1
    # Sentences that share its words leave the archive with it.
    for other in driver.world.statements:
        other.archived = min(other.archived, MAY) if other.author == statement.author else other.archived
    for value in statement.history[: statement.history.index(statement) + 1]:
        value.remove()
        value.archived = NEVER


def delete(driver, user, statement):
    possible = _is_in(statement, "personal", "org")
    if statement.id and _attempt(
        driver, user, statement, "DELETE", possible=possible, promised=_is_in(statement, "personal")
    ):
        _purge(driver, statement)


def forget(driver, user, statement):
    """Naming a memory is a judgement, so the receipt says which one went, if any."""
    if not (statement.id and statement.chat and statement.certain):
        return
    chat = replace(statement.chat, id="forgetting", user=user)
    for step in driver.ask(chat, "/v1/memories/forget", query=statement.text).json()["steps"]:
        named = next((other for other in driver.world.statements if other.id == step["memory_id"]), None)
        driver.tally["forgot another"] += named is not statement
        if named is None:
            continue
        if _is_in(named, "workspace"):
            named.status = "retracted"
        else:
            assert named.author == user, f"LEAK: {user} could forget {named}"
            _purge(driver, named)


def edit(driver, user, statement):
    if not (statement.id and statement.certain):
        return
    new = driver.new_statement(statement.author)
    possible = _is_in(statement, "personal", "org") and statement.status in ("kept", "waiting")
    if response := _attempt(driver, user, statement, "PATCH", body={"text": new.text}, possible=possible):
        driver.stored(new, response.json(), statement.homes, statement.status)
        new.history, statement.status = statement.history, "superseded"
        new.history.append(new)


def _decision(action, before, after):
    def decide(driver, user, statement):
        possible = statement.status in (*before, *after)
        if statement.id and (response := _attempt(driver, user, statement, "POST", f"/{action}", possible=possible)):
            assert response.json()["status"] in after
            statement.status = response.json()["status"]
            driver.tally[action] += 1

    decide.__name__ = decide.__qualname__ = action
    return decide


def delete_turn(driver, user, statement):
    if statement.turn and len(statement.history) == 1:
        driver.platform.inform("turn.deleted", turn={"id": statement.turn["id"]})
        statement.archived = NEVER
        if statement.certain:
            _lose_personal(statement)


def replay(driver, user, statement):
    if statement.turn:
        driver.platform.publish(statement.turn)
        driver.tally["replays"] += 1


ACTIONS = [
    *(delete, delete, forget, forget, edit, delete_turn, replay, replay),
    _decision("keep", ("waiting", "dropped"), ("kept",)),
    _decision("drop", ("waiting", "kept"), ("dropped",)),
    _decision("restore", ("dropped",), ("kept", "waiting")),
    _decision("retract", ("kept",), ("retracted",)),
]
