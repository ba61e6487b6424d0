// Each sample person's chat, and what a platform does for one message. It lasts until the page is closed.
import { refresh } from "../../core/api.js";
import { session } from "../../core/session.js";
import { shared } from "../../core/view.js";
import { platform } from "./sample.js";

const MOST_EARLIER = 10;
const conversations = new Map();

export function conversationOf(person) {
  if (!conversations.has(person)) conversations.set(person, new Conversation(person));
  return conversations.get(person);
}

const fresh = () => ({ id: crypto.randomUUID(), visibility: "private", startedAt: Date.now(), entries: [] });

class Conversation {
  constructor(person) {
    this.person = person;
    this.state = shared(fresh());
  }

  get where() {
    const { id, visibility } = this.state.get();
    return { person: this.person, chat_id: id, visibility };
  }

  #set(change) {
    this.state.set({ ...this.state.get(), ...change });
  }

  #add(entry) {
    const id = crypto.randomUUID();
    this.#set({ entries: [...this.state.get().entries, { id, at: Date.now(), ...entry }] });
    return id;
  }

  update(id, change) {
    this.#set({
      entries: this.state.get().entries.map((entry) => (entry.id === id ? { ...entry, ...change } : entry)),
    });
  }

  startOver() {
    this.state.set(fresh());
  }

  async share(visibility) {
    await platform("sharing", { ...this.where, visibility });
    this.#set({ visibility });
    this.#add({ type: "sharing", visibility });
  }

  say(message) {
    const earlier = this.state
      .get()
      .entries.filter(({ type }) => type === "turn")
      .flatMap((turn) => [
        { role: "user", content: turn.message },
        ...(turn.reply ? [{ role: "assistant", content: turn.reply }] : []),
      ])
      .slice(-MOST_EARLIER);
    return this.carryOut({ id: this.#add({ type: "turn", message, earlier }), message, earlier });
  }

  /** Context, then an answer, then the finished turn. Run again after a failure, it has no second effect. */
  async carryOut({ id, message, earlier }) {
    const { where, person } = this;
    try {
      this.update(id, { doing: "Recalling", error: null, replyError: null });
      const context = await platform("context", { ...where, message });
      this.update(id, { context });
      let reply = null;
      if (session.get().sample.model) {
        this.update(id, { doing: "Answering" });
        await platform("answer", {
          person,
          context: context.text,
          messages: [...earlier, { role: "user", content: message }],
        }).then(
          ({ text }) => this.update(id, { reply: (reply = text) }),
          (replyError) => this.update(id, { replyError }),
        );
      }
      this.update(id, { doing: "Deciding what to keep" });
      const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
      this.update(id, {
        receipt: await platform("turn", { ...where, turn_id: id, timezone, message, reply, earlier }),
        doing: null,
      });
    } catch (error) {
      this.update(id, { error, doing: null });
    }
    refresh();
  }

  async search(query, id = this.#add({ type: "search", query })) {
    this.update(id, { doing: "Searching", error: null });
    const outcome = await platform("search", { ...this.where, query }).then(
      (found) => ({ found }),
      (error) => ({ error }),
    );
    this.update(id, { ...outcome, doing: null });
  }
}
