// The API's codes, in the words that people see. A code that is not listed is shown as it is.
import { count, list } from "./format.js";

export const plain = (code) => code.replaceAll("_", " ");

export const KINDS = {
  fact: ["Fact", "Facts"],
  preference: ["Preference", "Preferences"],
  rule: ["Rule", "Rules"],
  decision: ["Decision", "Decisions"],
  advice: ["Advice", "Advice"],
  commitment: ["Commitment", "Commitments"],
  entity: ["Name", "Names"],
  other: ["Other", "Other"],
};

export const GROUPS = {
  you: { title: "You", icon: "user" },
  topics: { title: "Topics", icon: "hash" },
  areas: { title: "Areas", icon: "compass" },
  people: { title: "People", icon: "users" },
  projects: { title: "Projects", icon: "folder" },
};

export const STATUSES = { waiting: "Waiting", dropped: "Dropped", superseded: "Replaced", retracted: "Retracted" };

const SOURCES = {
  chat: "Learned from a chat",
  workflow: "Learned from a workflow step",
  assistant: "Saved by an assistant",
  suggested: "Suggested",
  member: "Suggested by a member",
  hand: "Added by hand",
  import: "Imported",
  integration: "Added by an integration",
};

export function originOf({ origin }) {
  if (origin.source === "suggested" && origin.chats) return `Suggested from ${count(origin.chats, "chat")}`;
  return (SOURCES[origin.source] ?? plain(origin.source)) + (origin.by_agent ? ", said by an agent" : "");
}

const CATEGORIES = {
  health: "health details",
  finance: "personal finances",
  secret: "passwords and keys",
  id: "government, bank and card numbers",
  identity: "religion, politics and other sensitive traits",
  intimate: "intimate matters",
  org_term: "terms that your organization has blocked",
};

export const categories = (codes) => list(codes.map((code) => CATEGORIES[code] ?? plain(code)));

const REASONS = {
  nothing_durable: "nothing here will still matter later",
  already_known: "this is already in memory",
  newer_value_known: "a newer value is already in memory",
  refused_before: "this was dropped or retracted before",
  removed_since: "this has been removed since",
  waiting_for_approval: "this is already waiting for approval",
  deferred: "this organization learns at every fifth turn",
  background_learning_off: "this organization learns only from daily suggestions",
  unclear_which_memory: "it is unclear which memory is meant, so none was removed",
  unclear_which_commitment: "it is unclear which commitment is meant, so none was changed",
  public_chat: "memory is off in a public chat",
  shared_chat: "a chat shared with colleagues neither uses nor adds to anyone’s memory",
  workspace_chat: "a workspace chat does not use personal memory",
  org_memory_switch_off: "memory is switched off for the organization",
  org_memory_off: "organization memory is switched off",
  workspace_switch_off: "memory is switched off for this workspace",
  workspace_memory_off: "workspace memory is switched off",
  agent_memory_off: "memory is switched off for this agent",
  person_memory_off: "your memory is switched off in Settings",
  not_a_workspace_member: "you are not in this workspace",
};

export const reason = (code) => REASONS[code] ?? plain(code);

export function explain(failure) {
  const codes = failure.message.match(/: ([a-z_, ]+)\.$/)?.[1];
  if (failure.code === "blocked" && codes?.split(", ").every((code) => code in CATEGORIES)) {
    return `Not saved. Notewell never keeps ${categories(codes.split(", "))}.`;
  }
  return failure.code === "memory_off" && codes ? `Not saved: ${reason(codes)}.` : failure.message;
}
