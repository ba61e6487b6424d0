// The frame around every screen: navigation, reminders, and who is signed in.
import { get } from "./core/api.js";
import { isOffline } from "./core/events.js";
import { number } from "./core/format.js";
import { useLoad } from "./core/loading.js";
import { activeWorkspaces, useMe } from "./core/me.js";
import { route } from "./core/router.js";
import { end, isEmbedded, session } from "./core/session.js";
import { chooseTheme, theme, THEMES } from "./core/theme.js";
import { html, useErrorBoundary, useLayoutEffect, useRef } from "./core/view.js";
import { Button, Choice, Icon, IconButton } from "./parts/controls.js";
import { closeDialogs } from "./parts/overlays.js";
import { Reminders } from "./parts/reminders.js";
import { Empty, Notice } from "./parts/states.js";
import { ChatScreen } from "./screens/chat/chat.js";
import { PersonPicker } from "./screens/chat/sample.js";
import { MemoryScreen } from "./screens/memory.js";
import { reviewScopes, ReviewScreen } from "./screens/review.js";
import { SettingsScreen } from "./screens/settings/settings.js";
import { SubjectScreen } from "./screens/subject.js";
import { WorkspaceScreen } from "./screens/workspace.js";

const THEME_ICONS = { system: "monitor", light: "sun", dark: "moon" };
const THEME_OPTIONS = THEMES.map((value) => ({
  value,
  label: `Use the ${value} theme`,
  icon: THEME_ICONS[value],
  hidden: true,
}));

const SCREENS = {
  chat: {
    label: "Try it",
    icon: "message-circle",
    when: () => session.get().sample,
    draw: () => html`<${ChatScreen} />`,
  },
  memory: {
    label: "Memory",
    icon: "book-open",
    draw: (id) => (id ? html`<${SubjectScreen} key=${id} id=${id} />` : html`<${MemoryScreen} />`),
  },
  review: {
    label: "Review",
    icon: "list-checks",
    draw: (scope, waiting) => html`<${ReviewScreen} scope=${scope} waiting=${waiting} />`,
  },
  workspace: {
    label: "Workspace",
    icon: "users",
    when: (me) => activeWorkspaces(me).length,
    draw: () => html`<${WorkspaceScreen} />`,
  },
  settings: { label: "Settings", icon: "settings", draw: (tab) => html`<${SettingsScreen} tab=${tab} />` },
};

/** How many memories wait for this person, by scope. */
function useWaiting(me) {
  const scopes = reviewScopes(me).map(({ value }) => value);
  const countIn = async (scope) => [scope, (await get("memories/counts", { scope })).waiting];
  return useLoad(scopes, async () => Object.fromEntries(await Promise.all(scopes.map(countIn)))).data;
}

function Account({ me }) {
  const name = me.name ?? me.user_id;
  if (session.get().sample)
    return html`<div class="account sample"><small>Sample organization</small><${PersonPicker} /></div>`;
  return html`<div class="account">
    <span class="avatar" aria-hidden="true">${[...name][0].toUpperCase()}</span>
    <span class="name" dir="auto">${name}</span>
    ${!isEmbedded && html`<${IconButton} icon="log-out" label="Sign out" onClick=${() => end("left")} />`}
  </div>`;
}

function Guarded({ children }) {
  const [error, reset] = useErrorBoundary((caught) => reportError(caught));
  if (!error) return children;
  const again = html`<${Button} onClick=${reset}>Try again<//>`;
  return html`<${Empty}
    icon="info"
    title="This screen could not be shown"
    role="alert"
    action=${again}
  >Your memory is not affected.<//>`;
}

export function Shell() {
  const [me, [asked, detail], main] = [useMe(), route.use(), useRef()];
  const waiting = useWaiting(me);
  const offered = Object.entries(SCREENS).filter(([, screen]) => !screen.when || screen.when(me));
  const name = offered.some(([key]) => key === asked) ? asked : "memory";
  const within = name === asked ? detail : undefined;
  const toReview = Object.values(waiting ?? {}).reduce((sum, some) => sum + some, 0);
  const hasMoved = useRef(false);
  useLayoutEffect(() => {
    closeDialogs();
    scrollTo(0, 0);
    // A link that has gone with its screen would leave the keyboard nowhere.
    if (hasMoved.current && !main.current.contains(document.activeElement)) main.current.focus({ preventScroll: true });
    hasMoved.current = true;
  }, [name, within]);
  return html`<div class="shell ${isEmbedded ? "embedded" : ""}">
    <header class="side">
      <button type="button" class="skip button primary" onClick=${() => main.current.focus()}>Skip to content</button>
      <div class="brand"><img src="static/icon.svg" alt="" width="28" height="28" />Notewell</div>
      <nav aria-label="Main">
        ${offered.map(
          ([key, { label, icon }]) =>
            html`<a key=${key} href="#/${key}" aria-current=${key === name ? "page" : undefined}>
              <${Icon} name=${icon} /><span>${label}</span>
              ${key === "review" && toReview > 0 && html`<span class="count alert">${number(toReview)}<span class="unseen"> waiting</span></span>`}
            </a>`,
        )}
      </nav>
      <div class="tools">
        <${Reminders} />
        <${Choice} label="Theme" options=${THEME_OPTIONS} value=${theme.use()} onChange=${chooseTheme} />
      </div>
      <${Account} me=${me} />
    </header>
    <main ref=${main} tabindex="-1" class="screen-${name}">
      ${isOffline.use() && html`<${Notice} tone="warn" role="status">Notewell cannot be reached, so this may be out of date. Reconnecting…<//>`}
      <${Guarded} key=${name}>${SCREENS[name].draw(within, waiting)}<//>
    </main>
  </div>`;
}
