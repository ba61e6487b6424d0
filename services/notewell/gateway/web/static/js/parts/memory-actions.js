// What can be done to one memory, as buttons.
import { change } from "../core/api.js";
import { useAction } from "../core/loading.js";
import { allowed, useMe } from "../core/me.js";
import { html } from "../core/view.js";
import { Button, IconButton } from "./controls.js";
import { EditMemory, MoveDue } from "./memory-forms.js";
import { confirm, open, toast, toastFailure } from "./overlays.js";

const decide = (action, said) => (memory) => change("POST", `memories/${memory.id}/${action}`).then(() => toast(said));

const remove = (memory, { onGone }) =>
  confirm({
    title: "Delete this memory?",
    quote: memory.text,
    warning: "It goes for good, with its history and the words it came from. This cannot be undone.",
    action: "Delete",
    async onSubmit() {
      await change("DELETE", `memories/${memory.id}`);
      toast("Memory deleted");
      onGone?.();
    },
  });

const retract = (memory) =>
  confirm({
    title: "Retract this entry?",
    quote: memory.text,
    warning: "Assistants stop using it and will not learn it again. It stays on this page, marked as retracted.",
    action: "Retract",
    onSubmit: () => decide("retract", "Entry retracted")(memory),
  });

const ACTIONS = {
  done: { needs: "close", label: "Done", icon: "check", run: decide("done", "Marked as done") },
  cancel: { needs: "close", label: "Cancel", icon: "x", run: decide("cancel", "Commitment cancelled") },
  move: {
    needs: "close",
    label: "Change due time",
    icon: "clock",
    small: true,
    run: (memory) => open(MoveDue, { memory }),
  },
  keep: { needs: "keep", label: "Keep", icon: "check", run: decide("keep", "Kept") },
  drop: { needs: "drop", label: "Drop", icon: "x", run: decide("drop", "Dropped") },
  restore: { needs: "restore", label: "Restore", icon: "undo-2", run: decide("restore", "Restored") },
  edit: {
    needs: "edit",
    label: "Edit",
    icon: "pencil",
    small: true,
    run: (memory, { onEdited }) => open(EditMemory, { memory, then: onEdited }),
  },
  retract: { needs: "retract", label: "Retract", icon: "undo-2", run: retract },
  remove: { needs: "remove", label: "Delete", icon: "trash", small: true, run: remove },
};

/** Those of `offer` that this person may use. With `spelled`, none is only an icon. */
export function MemoryActions({ memory, offer, spelled, describedBy, ...callbacks }) {
  const [may, { run, busy }] = [allowed(useMe(), memory), useAction()];
  const buttons = offer
    .map((name) => ACTIONS[name])
    .filter((action) => may[action.needs])
    .map(({ label, icon, small, run: act }) => {
      const onClick = () => run(async () => await act(memory, callbacks)?.catch(toastFailure));
      const common = { key: label, icon, onClick, busy, "aria-describedby": describedBy };
      return small && !spelled
        ? html`<${IconButton} label=${label} ...${common} />`
        : html`<${Button} look="small" ...${common}>${label}<//>`;
    });
  return buttons.length > 0 && html`<div class="actions">${buttons}</div>`;
}
