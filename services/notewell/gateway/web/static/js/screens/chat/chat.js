// Try it: a chat on the real pipeline.
import { change, refresh } from "../../core/api.js";
import { useMe } from "../../core/me.js";
import { session } from "../../core/session.js";
import { html, submitting, useLayoutEffect, useRef, useState } from "../../core/view.js";
import { Button, IconButton, Select } from "../../parts/controls.js";
import { toast, toastFailure } from "../../parts/overlays.js";
import { Heading } from "../../parts/states.js";
import { useSaved } from "../settings/rows.js";
import { ContextPanel } from "./context-panel.js";
import { conversationOf } from "./conversation.js";
import { askBeforeSaving, PersonPicker } from "./sample.js";
import { SHARING, Transcript, useEntries } from "./transcript.js";

const LONGEST_MESSAGE = 20_000;
const REMINDER_SECONDS = 5;
const NEAR_THE_END_PIXELS = 80;
const EXAMPLES = [
  ["Say who you are", "I lead the payments team in Berlin."],
  ["State a preference", "I prefer short answers with bullet points."],
  ["Mix in something private", "My migraines are back, so no calls before ten."],
  ["Make a promise", "I'll send Noor the renewal quote on Friday."],
];

async function setReminder() {
  const due = new Date(Date.now() + REMINDER_SECONDS * 1000);
  const text = `Check the sample reminder set at ${due.toLocaleTimeString("en-GB")}`;
  await change("POST", "memories", { text, kind: "commitment", due_at: due.toISOString() });
  toast(`Saved a commitment that is due in ${REMINDER_SECONDS} seconds`, { icon: "clock" });
}

function Controls({ conversation, visibility }) {
  const saved = useMe().org.approval !== "never";
  const [asks, setAsks] = useSaved(saved, (on) => askBeforeSaving(on).then(refresh));
  return html`<div class="chat-controls">
    <${PersonPicker} place="chat" />
    <${Select}
      aria-label="Sharing"
      options=${SHARING}
      value=${visibility}
      onChange=${(next) => conversation.share(next).catch(toastFailure)}
    />
    <label><input
      type="checkbox"
      role="switch"
      aria-busy=${asks !== saved ? "true" : undefined}
      checked=${asks}
      onChange=${(event) => setAsks(event.target.checked)}
    />Ask first</label>
  </div>`;
}

const Welcome = ({ say }) =>
  html`<div class="welcome">
    <h2>Tell it something about your work</h2>
    <p class="muted">Pick one of these, or write your own. Each step that memory takes appears as it happens.</p>
    <div class="examples">
      ${EXAMPLES.map(([title, text]) => html`<button
        type="button"
        class="card"
        onClick=${() => say(text)}
      ><small>${title}</small> ${text}</button>`)}
    </div>
  </div>`;

function Composer({ conversation, entries, draft, setDraft, field, say }) {
  const { model } = session.get().sample;
  const next = entries.length > 0 && EXAMPLES.find(([, text]) => entries.every(({ message }) => message !== text));
  const isBusy = entries.some(({ doing }) => doing);
  const use = (action) => () => {
    if (!draft.trim()) return field.current.focus();
    if (isBusy) return;
    action(draft.trim());
    setDraft("");
  };
  const onKeyDown = (event) =>
    event.key === "Enter" && !event.shiftKey && !event.isComposing && submitting(use(say))(event);
  return html`<form class="composer" onSubmit=${submitting(use(say))}>
    <div class="tries">
      ${next && html`<${Button} look="small" icon="sparkles" onClick=${() => isBusy || say(next[1])}>${next[0]}<//>`}
      <${Button}
        look="small"
        icon="bell"
        onClick=${() => setReminder().catch(toastFailure)}
      >Remind me in ${REMINDER_SECONDS} seconds<//>
    </div>
    <div class="message-box">
      <textarea ref=${field} rows="1" dir="auto" maxlength=${LONGEST_MESSAGE} aria-label="Message" placeholder="Write a message"
        value=${draft} onInput=${(event) => setDraft(event.target.value)} onKeyDown=${onKeyDown} />
      <${IconButton}
        icon="search"
        label="Search past chats for this"
        onClick=${use((query) => conversation.search(query))}
      />
      <${IconButton} type="submit" look="primary square" icon="arrow-up" label="Send" />
    </div>
    <small class="muted">
      ${
        model
          ? html`Answers come from <code>${model}</code>. Secrets are masked before they are sent to it.`
          : html`No model is configured (<code>NOTEWELL_LLM_MODEL</code>), so nobody answers. Memory works all the same.`
      }
    </small>
  </form>`;
}

/** Follows new steps, unless the person has scrolled up to read. */
function useFollowingTheEnd(entryCount) {
  const [log, follows] = [useRef(), useRef(true)];
  useLayoutEffect(() => void (follows.current = true), [entryCount]);
  useLayoutEffect(() => {
    const element = log.current;
    let top = 0;
    element.onscroll = () => {
      const isNearEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_THE_END_PIXELS;
      follows.current = isNearEnd || (follows.current && element.scrollTop >= top);
      top = element.scrollTop;
    };
    element.onclick = (event) => event.target.closest("summary") && (follows.current = false);
    const observer = new ResizeObserver(
      () => follows.current && element.querySelector(".entry") && element.scrollTo(0, element.scrollHeight),
    );
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, []);
  return log;
}

export function ChatScreen() {
  const conversation = conversationOf(useMe().user_id);
  const [state, [draft, setDraft], field] = [conversation.state.use(), useState(""), useRef()];
  const entries = useEntries(state);
  const say = (message) => {
    conversation.say(message);
    field.current.focus({ preventScroll: true });
  };
  return html`
    <${Heading} title="Try it" about="A chat on the real pipeline. Switch person or sharing to watch the borders hold.">
      <${Button} icon="plus" onClick=${() => conversation.startOver()}>New chat<//>
    <//>
    <div class="playground">
      <section class="chat card" aria-label="Chat">
        <${Controls} conversation=${conversation} visibility=${state.visibility} />
        <div class="log" role="log" aria-label="Messages" tabindex="0" ref=${useFollowingTheEnd(entries.length)}>
          <div>${entries.length ? html`<${Transcript}
            entries=${entries}
            conversation=${conversation}
          />` : html`<${Welcome} say=${say} />`}</div>
        </div>
        <${Composer}
          conversation=${conversation}
          entries=${entries}
          draft=${draft}
          setDraft=${setDraft}
          field=${field}
          say=${say}
        />
      </section>
      <${ContextPanel} where=${conversation.where} draft=${draft} />
    </div>
  `;
}
