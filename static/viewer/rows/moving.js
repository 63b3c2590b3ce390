// Moves a row, or all rows under a heading, past its neighbours.

/** @import { Store } from "../store.js" */
/** @import { Arrangement, Entry, GroupKind } from "./arrangement.js" */
import { groupKey } from "./arrangement.js";
import { MOST_MOVES } from "./choices.js";

/**
 * The ids of what moves as one: each row's, or those of neighbouring rows of one host or process.
 * @param {Entry[]} entries
 * @param {GroupKind | null} heading
 */
function blocksOf(entries, heading) {
  /** @type {number[][]} */
  const blocks = [];
  entries.forEach(({ locations }, index) => {
    const above = entries[index - 1]?.locations[0];
    if (!heading || !above || groupKey(heading, above) !== groupKey(heading, locations[0])) {
      blocks.push([]);
    }
    for (const { id } of locations) {
      blocks[blocks.length - 1].push(id);
    }
  });
  return blocks;
}

/** A hold on some rows. Pinned rows move among themselves, and so do the others. */
export class Grip {
  #blocks;
  #index;

  /**
   * @param {Arrangement} arrangement
   * @param {number} location One of those that are held.
   * @param {GroupKind | null} heading Null if they are held by their own row.
   */
  constructor({ pinned, others }, location, heading) {
    const isPinned = pinned.some(({ locations }) => locations[0].id === location);
    this.#blocks = blocksOf(isPinned ? pinned : others, heading);
    this.#index = this.#blocks.findIndex((ids) => ids.includes(location));
  }

  /**
   * How many places down it is to a location; 0 if the rows cannot go there.
   * @param {number} location
   */
  stepsTo(location) {
    const index = this.#blocks.findIndex((ids) => ids.includes(location));
    return index < 0 ? 0 : index - this.#index;
  }

  /**
   * @param {Store} store
   * @param {number} steps Downwards.
   */
  move(store, steps) {
    const place = this.#index + steps;
    if (steps === 0 || place < 0 || place >= this.#blocks.length) {
      return;
    }
    const held = this.#blocks[this.#index];
    const before = this.#blocks[steps > 0 ? place + 1 : place]?.[0] ?? null;
    const { moves } = store.view;
    // A further move of the same rows replaces the last, so that steps by key keep the link short.
    const last = moves.at(-1)?.ids;
    const isAgain = last?.size === held.length && held.every((id) => last.has(id));
    const kept = isAgain ? moves.slice(0, -1) : moves.slice(1 - MOST_MOVES);
    store.update({ moves: [...kept, { ids: new Set(held), before }] });
  }
}
