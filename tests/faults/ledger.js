// Changes a library through its API, and remembers what the server has promised.
import assert from "node:assert/strict";
import { TRACES } from "./sample.js";

const INSUFFICIENT_STORAGE = 507;

/** A trace's names all start with its label, by which it is known under any link. */
export function labelOf(name) {
  return name.split("-")[0];
}

/** Each gives a request, and the state that it leads to: null for none, an id of null for a new one. */
const CHANGES = {
  upload: (_, word, sample) => ({
    request: { path: `${TRACES}?name=${word}`, method: "POST", body: sample.bytes },
    after: { id: null, name: word, notes: [] },
  }),
  rename(state, word) {
    const name = `${labelOf(state.name)}-${word}`;
    const body = JSON.stringify({ name });
    return {
      request: { path: `${TRACES}/${state.id}`, method: "PATCH", body },
      after: { ...state, name },
    };
  },
  relink: (state) => ({
    request: { path: `${TRACES}/${state.id}/relink`, method: "POST" },
    after: { ...state, id: null },
  }),
  note(state, word) {
    // Long enough for a record to outgrow a disk block now and then.
    const text = word.padEnd(1000, ".");
    const body = JSON.stringify({ text });
    return {
      request: { path: `${TRACES}/${state.id}/notes`, method: "POST", body },
      after: { ...state, notes: [...state.notes, text] },
    };
  },
  delete: (state) => ({
    request: { path: `${TRACES}/${state.id}`, method: "DELETE" },
    after: null,
  }),
};

export const CHANGE_KINDS = Object.keys(CHANGES);

export class Ledger {
  /** By label: `{id, name, notes}`. */
  states = new Map();
  /** By label: the state after a change that got no answer, and so may or may not hold. */
  doubts = new Map();
  /** Links that have ended since the last check. */
  endedIds = [];
  /** By label: what the cause must match, if the trace fails. No other trace may. */
  excuses = new Map();
  #words = 0;

  constructor(sample) {
    this.sample = sample;
  }

  /** Notes a change as doubtful, for a caller who sends its request. An upload takes no label. */
  plan(kind, label) {
    const word = `t${this.#words++}`;
    const change = {
      label: label ?? word,
      ...CHANGES[kind](this.states.get(label), word, this.sample),
    };
    this.doubts.set(change.label, change.after);
    return change;
  }

  /** The outcome is "acknowledged", "refused" for want of room, or "unanswered". */
  async change(server, kind, label) {
    const change = this.plan(kind, label);
    const { path, ...options } = change.request;
    const reply = await server
      .fetch(path, options)
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(() => null);
    if (!reply) return { label: change.label, outcome: "unanswered" };
    this.doubts.delete(change.label);
    if (reply.status === INSUFFICIENT_STORAGE) return { label: change.label, outcome: "refused" };
    assert.ok(reply.status < 300, `${kind} gave ${reply.status}: ${reply.text}`);
    const { after } = change;
    this.settle(change.label, after && { ...after, id: after.id ?? JSON.parse(reply.text).id });
    return { label: change.label, outcome: "acknowledged" };
  }

  /** Makes a change that must succeed, and returns its trace's label. */
  async demand(server, kind, label) {
    const result = await this.change(server, kind, label);
    assert.equal(result.outcome, "acknowledged", `a ${kind}\n${server.log}`);
    return result.label;
  }

  settle(label, state) {
    const before = this.states.get(label);
    if (before && before.id !== state?.id) this.endedIds.push(before.id);
    if (state) this.states.set(label, state);
    else this.states.delete(label);
  }
}
