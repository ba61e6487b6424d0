import { html } from "../../core/view.js";
import { explain } from "../../core/words.js";
import { SearchApproval } from "../../parts/approval.js";
import { Button, Time } from "../../parts/controls.js";
import { ReminderCard, reminders } from "../../parts/reminders.js";
import { Recalled, Receipt, Step } from "./steps.js";

export const SHARING = {
  private: "Private",
  shared: "Shared with colleagues",
  workspace: "Whole workspace",
  public: "Public",
};

const Progress = ({ entry: { doing, error }, retry }) => html`
  ${doing && html`<div class="step"><span class="step-icon"><i class="spinner" /></span><span class="muted">${doing}…</span></div>`}
  ${
    error &&
    html`<${Step} icon="info" tone="bad">
    <div class="step-line">${explain(error)}<${Button}
      look="link"
      icon="rotate-ccw"
      onClick=${retry}
    >Try again<//></div>
  <//>`
  }
`;

const Turn = ({ entry, conversation }) => html`
  <p class="bubble" dir="auto"><span class="unseen">You: </span>${entry.message}</p>
  ${entry.context && html`<${Recalled} context=${entry.context} />`}
  ${entry.reply && html`<p class="reply" dir="auto"><span class="unseen">Assistant: </span>${entry.reply}</p>`}
  ${entry.replyError && html`<${Step} icon="info" tone="bad">No answer. ${explain(entry.replyError)}<//>`}
  ${entry.receipt && html`<${Receipt} turn=${entry} conversation=${conversation} />`}
  <${Progress} entry=${entry} retry=${() => conversation.carryOut(entry)} />
`;

function Search({ entry, conversation }) {
  const { id, query, found, refused, doing } = entry;
  const again = () => conversation.search(query, id);
  if (refused)
    return html`<${Step} icon="lock"><span class="muted">You refused the search, so it was not made.</span><//>`;
  if (!found || doing || entry.error) return html`<${Progress} entry=${entry} retry=${again} />`;
  if (found.approval) {
    const onAnswer = (word) => (word === "grant" ? again() : conversation.update(id, { refused: true }));
    return html`<${SearchApproval} approval=${found.approval} onAnswer=${onAnswer} />`;
  }
  return html`<${Step} icon="search">
    <strong>${found.steps[0]?.label ?? `Searched past chats: ${query}`}</strong>
    ${found.results.map((hit) => html`<figure><blockquote dir="auto">${hit.text}</blockquote><figcaption><${Time} at=${hit.said_at} /></figcaption></figure>`)}
    ${!found.results.length && html`<p class="muted">Nothing found. Only your own private chats are searched, and only from a private chat.</p>`}
  <//>`;
}

const Sharing = ({ entry }) =>
  html`<p class="divider">
    <span><strong>Sharing is now: ${SHARING[entry.visibility]}.</strong> It applies from here on, and does not hide the steps already shown.</span>
  </p>`;

const ENTRIES = {
  turn: Turn,
  search: Search,
  sharing: Sharing,
  reminder: ({ entry }) => html`<${ReminderCard} reminder=${entry.reminder} />`,
};

/** The chat's entries, with the reminders that have fired since it began. Only a private chat shows those. */
export function useEntries({ entries, startedAt, visibility }) {
  const fired = reminders
    .use()
    .map((reminder) => ({ id: reminder.id, type: "reminder", at: Date.parse(reminder.at), reminder }));
  return [...entries, ...fired.filter(({ at }) => at > startedAt && visibility === "private")].sort(
    (a, b) => a.at - b.at,
  );
}

export const Transcript = ({ entries, conversation }) =>
  entries.map(
    (entry) =>
      html`<div key=${entry.id} class="entry"><${ENTRIES[entry.type]}
        entry=${entry}
        conversation=${conversation}
      /></div>`,
  );
