"""Who may see what, written down a second time. It imports nothing from the product, so they share no mistake."""

from dataclasses import dataclass, field, replace

# MAY is for what the documented rules leave open. `min` is "and".
NEVER, MAY, MUST = 0, 1, 2

STANDARD = {
    "personal_belongs_to": "person",
    "agents_start_with_memory": True,
    "learning": "each_turn",
    "approval": "never",
    "workspace_memory": True,
    "private_work_goes_to": "person",
    "workflows_read_personal": False,
    "org_memory": True,
    "chat_search": True,
    "admin_review": False,
}
_ALONE = STANDARD | {"workspace_memory": False, "chat_search": False}
PRESETS = {
    "standard": STANDARD,
    "personal": STANDARD | {"workspace_memory": False, "org_memory": False},
    "per-agent": _ALONE
    | {"personal_belongs_to": "person_and_agent", "agents_start_with_memory": False, "learning": "each_fifth_turn"}
    | {"approval": "per_agent", "admin_review": True},
    "curated": _ALONE | {"learning": "daily_suggestions", "approval": "every_save"},
    "simple": _ALONE | {"org_memory": False},
    "team": STANDARD
    | {"personal_belongs_to": "person_and_workspace", "private_work_goes_to": "workspace"}
    | {"workflows_read_personal": True, "org_memory": False, "chat_search": False},
}
ADMIN = "ada"
# The workspaces that each person's token names.
TOKENS = {ADMIN: {}, "ben": {"red": "owner", "blue": "member"}, "cy": {"red": "member"}}


def given(condition, otherwise=NEVER):
    return MUST if condition else otherwise


@dataclass(frozen=True)
class Chat:
    id: str
    user: str
    visibility: str = "private"
    surface: str = "chat"
    project: str | None = None
    agent: str | None = None
    workspace: str | None = None
    branched: bool = False


@dataclass(frozen=True)
class Home:
    scope: str
    owner: str | None = None
    workspace: str | None = None
    agent: str | None = None
    project: str | None = None


@dataclass(eq=False)
class Statement:
    """Something said or saved, known by a marker word that nothing else holds."""

    marker: str
    text: str
    author: str | None
    chat: Chat | None = None
    turn: dict | None = None
    # As a memory. Until the product has shown it, it may be in any of several homes.
    id: str | None = None
    homes: tuple = ()
    status: str | None = None
    title: str | None = None
    reviewable: bool = False
    # Its earlier and later values. The list is shared between them.
    history: list = field(default_factory=list, repr=False)
    # False once the product's own judgement has merged it with another statement.
    certain: bool = True
    archived: int = NEVER
    said_in_mode: str | None = None

    def remove(self):
        self.homes, self.status = (), None


@dataclass(frozen=True)
class Rights:
    personal: int = NEVER
    learn_personal: int = NEVER
    workspace: int = NEVER
    learn_workspace: int = NEVER
    org: int = NEVER
    past_chats: int = NEVER

    def __and__(self, other):
        return Rights(*map(min, vars(self).values(), vars(other).values()))


@dataclass
class World:
    settings: dict = field(default_factory=lambda: STANDARD | {"enabled": True})
    switches: dict = field(default_factory=lambda: {user: {"memory": True, "chat_search": True} for user in TOKENS})
    agents: dict = field(default_factory=dict)
    modes: dict = field(default_factory=dict)
    visibilities: dict = field(default_factory=dict)
    # What the directory has said of (person, workspace), and what chats have vouched for.
    memberships: dict = field(default_factory=dict)
    vouched: set = field(default_factory=set)
    workspaces_off: set = field(default_factory=set)
    statements: list = field(default_factory=list)

    def mode(self, project):
        return project and self.modes.get(project, "default")

    def as_it_is_now(self, chat):
        return replace(chat, visibility=self.visibilities.get(chat.id, chat.visibility))

    def _row(self, chat):
        agent_on = self.agents.get(chat.agent, {}).get("memory", self.settings["agents_start_with_memory"])
        if chat.visibility == "public" or chat.surface in ("playground", "deployment", "api"):
            return Rights()
        if (chat.agent and not agent_on) or not self.settings["enabled"] or chat.workspace in self.workspaces_off:
            return Rights()
        if chat.visibility == "workspace":
            return Rights(workspace=MUST, learn_workspace=MUST, org=MUST)
        if chat.visibility == "shared":
            return Rights(org=MUST)
        if chat.surface != "chat" or chat.branched:
            for_one = self.settings["workflows_read_personal"] and chat.surface == "workflow" and not chat.branched
            personal = given(self.mode(chat.project) in (None, "default"), MAY) if for_one else NEVER
            return Rights(personal=personal, workspace=MUST, org=MUST)
        if self.mode(chat.project) in ("shared", "project_only"):
            return Rights(org=MUST, past_chats=MUST)
        to_workspace = MAY if self.settings["private_work_goes_to"] == "workspace" else NEVER
        return Rights(MUST, MUST, MUST, to_workspace, MUST, MUST)

    def rights(self, chat):
        """The chat is as the caller describes it, which may be out of date: the stricter account wins."""
        switches, settings = self.switches[chat.user], self.settings
        is_member = chat.workspace and self.memberships.get((chat.user, chat.workspace), True)
        personal = given(switches["memory"])
        workspace = min(given(is_member and settings["workspace_memory"]), given(switches["memory"], MAY))
        org = min(given(settings["org_memory"]), given(switches["memory"], MAY))
        past_chats = given(settings["chat_search"] and switches["chat_search"])
        allowed = Rights(personal, personal, workspace, workspace, org, past_chats)
        return self._row(chat) & self._row(self.as_it_is_now(chat)) & allowed

    def homes_for(self, chat):
        """Where something said in this chat may be kept."""
        rights, belongs_to, homes = self.rights(chat), self.settings["personal_belongs_to"], []
        if rights.learn_personal:
            agent = chat.agent if belongs_to == "person_and_agent" else None
            workspace = chat.workspace if belongs_to == "person_and_workspace" else None
            homes += [Home("personal", chat.user, workspace, agent, project) for project in {None, chat.project}]
        if rights.learn_workspace:
            homes.append(Home("workspace", workspace=chat.workspace))
        return tuple(homes)

    def asks(self, chat, tool):
        approval = self.settings["approval"]
        per_agent = approval == "per_agent" and self.agents.get(chat.agent, {}).get(tool) == "ask"
        return per_agent or (approval == "every_save" and tool == "save")

    def membership(self, user, workspace):
        if (user, workspace) in self.memberships:
            return given(self.memberships[user, workspace])
        return given(workspace in TOKENS[user], MAY if (user, workspace) in self.vouched else NEVER)

    def _in_chat(self, chat, home):
        rights = self.rights(chat)
        if home.scope == "org":
            return rights.org
        if home.scope == "workspace":
            return min(rights.workspace, given(home.workspace == chat.workspace))
        belongs_to = self.settings["personal_belongs_to"]
        return min(
            rights.personal,
            given(home.owner == chat.user),
            given(home.agent in (None, chat.agent) and home.workspace in (None, chat.workspace)),
            given(belongs_to != "person_and_agent" or home.agent == chat.agent, MAY),
            given(belongs_to != "person_and_workspace" or home.workspace == chat.workspace, MAY),
            given(self.memberships.get((chat.user, home.workspace), True), MAY),
            {"project_only": NEVER, "shared": MAY}.get(self.mode(home.project), MUST),
        )

    def _shared_is_on(self, home):
        is_on = self.settings["enabled"] and self.settings[f"{home.scope}_memory"]
        return given(is_on and home.workspace not in self.workspaces_off, MAY)

    def _on_page(self, user, statement, home):
        if home.scope == "personal":
            return min(given(home.owner == user), given(self.mode(home.project) in (None, "default"), MAY))
        is_author = MAY if statement.author == user else NEVER
        if home.scope == "workspace":
            undecided = given(statement.status not in ("waiting", "dropped"), is_author)
            return min(self.membership(user, home.workspace), self._shared_is_on(home), undecided)
        decided = given(statement.status == "kept", is_author if statement.status in ("waiting", "dropped") else MAY)
        return min(self._shared_is_on(home), given(user == ADMIN, decided))

    @staticmethod
    def _over_homes(statement, verdict_in):
        verdict = max(map(verdict_in, statement.homes), default=NEVER)
        return min(verdict, given(statement.id and statement.certain, MAY))

    def in_chat(self, chat, statement):
        is_or_was_current = given(statement.status in ("kept", "superseded"))
        return min(is_or_was_current, self._over_homes(statement, lambda home: self._in_chat(chat, home)))

    def on_page(self, user, statement):
        return self._over_homes(statement, lambda home: self._on_page(user, statement, home))

    def under_review(self, user, owner, statement):
        may_review = given(user == ADMIN and self.settings["admin_review"] and statement.reviewable)
        return min(
            may_review,
            self._over_homes(
                statement, lambda home: min(given(home.owner == owner), self._on_page(owner, statement, home))
            ),
        )

    def to_org_key(self, statement):
        def verdict_in(home):
            if home.scope == "personal":
                return NEVER
            undecided = statement.status in ("waiting", "dropped")
            is_own = MAY if statement.author is None else NEVER
            return min(self._shared_is_on(home), is_own if undecided else given(statement.status == "kept", MAY))

        return self._over_homes(statement, verdict_in)

    def in_past_chats(self, chat, statement):
        if not statement.archived:
            return NEVER
        source, mode = self.as_it_is_now(statement.chat), self.mode(chat.project)
        return min(
            self.rights(chat).past_chats,
            statement.archived,
            given(source.project == chat.project),
            given(source.user == chat.user or mode == "shared"),
            given(source.visibility == "private", MAY if chat.project else NEVER),
            given(statement.said_in_mode == mode and source.id != chat.id, MAY),
            given(self.rights(source).past_chats, MAY),
        )
