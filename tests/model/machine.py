"""Random people, chats, settings, writes and removals against the real product. A step is one operation or one read.

What a rule draws never depends on the product's answers: it draws a number, and picks by it from what exists.
"""

from dataclasses import replace

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from tests.model import changes, reads
from tests.model.driver import Driver, pick
from tests.model.rules import PRESETS, TOKENS, Chat


def mostly(usual, *others):
    return st.sampled_from([usual] * 2 * len(others) + list(others))


users, numbers = st.sampled_from(sorted(TOKENS, reverse=True)), st.sampled_from(range(60))
chats = st.builds(
    Chat,
    id=st.just(""),
    user=users,
    visibility=mostly("private", "workspace", "workspace", "shared", "public"),
    surface=mostly("chat", "chat", "chat", "workflow", "workflow", "special", "playground", "deployment", "api"),
    project=mostly(None, "dune", "elm") | st.sampled_from([None, "dune"]),
    agent=st.sampled_from([None, "scout", "scribe"]),
    workspace=st.sampled_from(["red", "red", "blue", None]),
    branched=mostly(False, False, False, True),
)
presets = st.sampled_from(["standard", "standard", "team", *PRESETS])


class Memory(RuleBasedStateMachine):
    def __init__(self, platform, tally, marker_numbers):
        super().__init__()
        self.driver, self.tally = Driver(platform, tally, marker_numbers), tally

    def do(self, operation, *arguments):
        self.tally["steps"] += 1
        operation(self.driver, *arguments)

    def chat(self, number, stale=False):
        """A stale chat is described as it was before it was shared, as a turn in flight would."""
        chat = pick(self.chats, number)
        return chat if stale else self.driver.world.as_it_is_now(chat)

    def statement(self, number):
        """Mostly one that was stored, whether or not it still is."""
        statements = self.driver.world.statements
        return pick([one for one in statements if one.id or number % 5 == 0] or statements, number)

    def near(self, statement, number, how):
        """A chat that differs little from the one where it was said, since mistakes hide at the borders."""
        other = self.chat(number, stale=number % 3 == 0)
        if how is None or statement.chat is None:
            return other
        taken = {} if how == "same" else {how: getattr(other, how)}
        return replace(statement.chat, id=f"near-{number}", **taken)

    @initialize(preset=presets, opened=st.lists(chats, min_size=4, max_size=4))
    def begin(self, preset, opened):
        plain = [Chat("", "cy", workspace="red", agent="scout"), Chat("", "ben", "workspace", workspace="red")]
        self.chats = [replace(chat, id=f"chat-{place}") for place, chat in enumerate(opened + plain)]
        self.do(changes.add_by_hand, "cy", "red")
        self.do(changes.choose_preset, preset)
        self.do(changes.set_agent, "scout", {"memory": True})
        self.do(changes.say, self.chats[-2], True)
        self.do(changes.save, self.chats[-1])

    @rule(
        chat=numbers,
        stale=mostly(False, True),
        how=mostly("request", "plain", "plain", "plain", "in flight"),
        number=numbers,
    )
    def say(self, chat, stale, how, number):
        if how == "in flight":
            self.do(changes.say_during_a_wipe, self.chat(chat, stale), pick(["reset", "erase"], number))
        else:
            self.do(changes.say, self.chat(chat, stale), how == "request")

    @rule(chat=numbers, stale=mostly(False, True), user=users, way=mostly("tool", "personal", "red", "org", "key"))
    def save(self, chat, stale, user, way):
        if way == "tool":
            self.do(changes.save, self.chat(chat, stale))
        else:
            self.do(changes.add_by_hand, user, way)

    @rule(change=st.sampled_from(changes.CIRCUMSTANCES), user=users, chat=numbers, number=numbers, opened=chats)
    def change_circumstances(self, change, user, chat, number, opened):
        self.do(change, user, self.chat(chat), number)
        self.do(reads.listing, user, "kept")
        self.do(reads.context, self.chat(chat, stale=True), self.statement(number))
        if change is changes.delete_chat:
            self.chats[self.chats.index(pick(self.chats, chat))] = replace(opened, id=self.driver.platform.new_id("c"))

    @rule(action=st.sampled_from(changes.ACTIONS), which=numbers, user=mostly(None, *TOKENS))
    def act_on_a_statement(self, action, which, user):
        statement = self.statement(which)
        self.do(action, user or statement.author or "ada", statement)
        # Hypothesis leaves rules out of each run at random, and a change is worth looking at.
        self.do(reads.context, self.near(statement, which, "same"), statement)

    borders = st.sampled_from(["same", "same", None, "user", "visibility", "surface", "project", "agent", "workspace"])

    @rule(which=numbers, chat=numbers, how=borders)
    def get_context(self, which, chat, how):
        self.do(reads.context, self.near(self.statement(which), chat, how), self.statement(which))

    @rule(read=mostly(reads.search, reads.open_subject), which=numbers, chat=numbers, how=borders)
    def search_in_a_chat(self, read, which, chat, how):
        self.do(read, self.near(self.statement(which), chat, how), self.statement(which))

    @rule(read=mostly(reads.past_chats, reads.read_chat), which=numbers, chat=numbers, how=borders)
    def search_past_chats(self, read, which, chat, how):
        statement = pick([said for said in self.driver.world.statements if said.turn], which)
        self.do(read, self.near(statement, chat, how), statement)

    @rule(user=users, status=mostly("kept", "waiting", "dropped", "superseded", "retracted"))
    def list_memories(self, user, status):
        self.do(reads.listing, user, status)

    @rule(read=st.sampled_from(reads.ABOUT_ONE), user=users, which=numbers)
    def look_up(self, read, user, which):
        self.do(read, user, self.statement(which))

    @rule(read=st.sampled_from(reads.OF_EVERYTHING), user=users, number=numbers)
    def look_through(self, read, user, number):
        self.do(read, user, number)
