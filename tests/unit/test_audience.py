"""The pure rules on who may see what, over every kind of chat and setting."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notewell.shared.audience import May, grant, reach, review_reach, shelves, space_of
from notewell.shared.caller import Caller, Via
from notewell.shared.events.findings import About, Candidate
from notewell.shared.events.inbound import Chat, Project, ProjectMode, Surface, Visibility
from notewell.shared.memory import Kind, Scope, Status
from notewell.shared.settings import PRESETS, Behaviour, OrgSettings, PersonSettings, no_wider_than
from notewell.shared.situation import (
    AgentEntry,
    ChatEntry,
    MemberEntry,
    OrgEntry,
    ProjectEntry,
    Situation,
    WorkspaceEntry,
    fenced,
)
from notewell.writer import placement

NOON = datetime(2031, 3, 12, 12, tzinfo=UTC)
SAM = Caller(via=Via.ASSISTANT, org_id="acme", user_id="sam")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def mostly(usual, others):
    return st.sampled_from([usual] * 2 * len(others) + list(others))


def with_settings(situation, **change):
    return replace(situation, org=OrgEntry(settings=situation.settings.model_copy(update=change)))


chats = st.builds(
    Chat,
    id=st.just("c"),
    visibility=mostly(Visibility.PRIVATE, Visibility),
    surface=mostly(Surface.CHAT, Surface),
    project=mostly(None, [Project(id="p", mode=mode) for mode in (None, *ProjectMode)]),
    agent_id=st.sampled_from([None, "scout"]),
    workspace_id=mostly("red", [None]),
    branched_from_other=mostly(False, [False, True]),
)
org_settings = st.sampled_from([OrgSettings(**dict(behaviour)) for behaviour in PRESETS.values()])
situations = st.builds(
    Situation,
    caller=st.just(SAM),
    chat=chats,
    org=st.builds(OrgEntry, settings=org_settings),
    agent=st.builds(AgentEntry, memory=st.sampled_from([None, True])),
)
candidates = st.builds(
    Candidate,
    text=st.just("words"),
    kind=st.sampled_from(Kind),
    about=st.sampled_from(About),
    for_team=st.booleans(),
    private=st.booleans(),
    by_agent=st.booleans(),
)


@seeded
@given(situations, st.none() | st.sampled_from(Visibility), st.none() | st.sampled_from(ProjectMode))
def test_where_the_caller_and_the_directory_disagree_neither_is_exceeded(situation, visibility, mode):
    chat = situation.chat
    project = chat.project and Project(id="p", mode=mode or chat.project.mode)
    as_known = chat.model_copy(update={"visibility": visibility or chat.visibility, "project": project})
    may = grant(replace(situation, known_chat=ChatEntry(visibility=visibility), project=ProjectEntry(mode=mode))).may
    assert may in grant(replace(situation, chat=as_known)).may
    assert may in grant(situation).may or (project and chat.project.mode is None)


@seeded
@given(situations)
def test_a_switch_only_takes_away_and_a_receipt_can_always_say_why_nothing_is_learned(situation):
    for_everyone = [
        with_settings(situation, enabled=False),
        replace(situation, workspace=WorkspaceEntry(enabled=False)),
    ]
    assert {grant(off).may for off in for_everyone} == {May.NOTHING}
    switched = [with_settings(situation, **{name: False}) for name in ("workspace_memory", "org_memory", "chat_search")]
    switched += [
        replace(situation, member=MemberEntry(settings=PersonSettings(**{name: False})))
        for name in ("memory", "chat_search")
    ]
    for permitted in map(grant, [situation, *for_everyone, *switched]):
        assert permitted.may in grant(situation).may
        assert (permitted.reason is None) == bool(permitted.may & May.LEARN)


@seeded
@given(situations)
def test_a_chat_that_others_can_open_gets_nothing_personal(situation):
    is_shared = situation.sharing != "private" and situation.chat.visibility is not Visibility.PRIVATE
    if is_shared:
        assert shelves(situation).shelves == ()
    if is_shared or situation.sharing.endswith("project"):
        assert space_of("acme", Scope.PERSONAL, "sam") not in reach(situation).spaces


@seeded
@given(situations, st.sampled_from(Via), st.booleans())
def test_two_organizations_with_the_same_ids_share_no_space_or_shelf(situation, via, in_chat):
    def keys(org_id):
        caller = SAM.model_copy(update={"org_id": org_id, "via": via, "role": "admin", "workspaces": {"red": "owner"}})
        theirs = replace(situation, caller=caller, chat=situation.chat if in_chat else None)
        return {*reach(theirs).spaces, *shelves(theirs).shelves, *review_reach(theirs, "noor").spaces}

    assert not keys("acme") & keys("acme-2")


@seeded
@given(situations, candidates)
def test_a_statement_goes_only_where_its_chat_reads_and_is_shared_only_when_meant_to_be(situation, candidate):
    if (place := placement.in_chat(situation, candidate, Status.KEPT)) is None:
        return
    assert place.space in reach(situation).spaces and place.narrowed_to in reach(situation).narrowings
    if place.scope is Scope.PERSONAL:
        assert not candidate.by_agent
    else:
        assert not candidate.private and not (candidate.by_agent and candidate.kind is Kind.RULE)
        is_team_work = situation.settings.private_work_goes_to == "workspace" and candidate.about is About.WORK
        assert situation.chat.visibility is Visibility.WORKSPACE or candidate.for_team or is_team_work


@pytest.mark.parametrize("now", PRESETS.values(), ids=PRESETS)
@pytest.mark.parametrize("earlier", PRESETS.values(), ids=PRESETS)
def test_a_held_statement_is_shared_or_reviewable_only_if_both_settings_agree(earlier, now):
    chat, work = Chat(id="c", visibility="private", workspace_id="red"), Candidate(text="w", kind="fact", about="work")

    def placed(behaviour):
        return placement.in_chat(with_settings(Situation(SAM, chat), **dict(behaviour)), work, Status.KEPT)

    held = no_wider_than(earlier, OrgSettings(**dict(now)))
    assert (placed(held).scope is Scope.WORKSPACE) == (placed(earlier).scope is placed(now).scope is Scope.WORKSPACE)
    assert placed(earlier).narrowed_to in ("", placed(held).narrowed_to)
    assert held.admin_review == (earlier.admin_review and now.admin_review)


def test_the_default_settings_are_the_standard_preset():
    assert Behaviour.model_validate(dict(OrgSettings())) == PRESETS[OrgSettings().preset]


@pytest.mark.parametrize(
    ("in_token", "in_directory", "role"),
    [
        ("member", None, "member"),
        (None, "member", "member"),
        ("member", "owner", "owner"),
        ("owner", "left", None),
        (None, None, None),
    ],
)
def test_a_person_is_a_member_by_token_or_directory_until_they_leave(in_token, in_directory, role):
    caller = Caller(via=Via.PERSON, org_id="acme", user_id="sam", workspaces={"red": in_token} if in_token else {})
    member = MemberEntry(workspaces={"red": in_directory} if in_directory else {})
    named = Chat(id="c", visibility="private", workspace_id="red")
    assert Situation(caller, named, member=member).workspaces.get("red") == role


def test_an_assistant_never_has_its_persons_admin_role():
    situation = Situation(SAM, member=MemberEntry(role="admin"), org=OrgEntry(settings=OrgSettings(admin_review=True)))
    assert (situation.curates_org, review_reach(situation, "noor").spaces) == (False, ())


def test_a_fence_stops_what_was_received_up_to_its_own_moment():
    tick = timedelta(microseconds=1)
    assert [fenced(received, None, NOON) for received in (NOON - tick, NOON, NOON + tick)] == [True, True, False]
