// What the pointer and the keys do on the rows' names: open, collapse, pin and move.

/** @import { Arrangement } from "../rows/arrangement.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { Row } from "./layout.js" */
/** @import { Scene } from "./scene.js" */
import { div, onDrag, pointIn } from "../../shared/dom.js";
import { CLICK_SLACK } from "../canvas/gestures.js";
import { COLLAPSED, groupIds } from "../rows/arrangement.js";
import { toggled, withMembers } from "../rows/choices.js";
import { Grip } from "../rows/moving.js";

/** @type {Record<string, number>} */
const KEY_STEPS = { ArrowUp: -1, ArrowDown: 1 };

export class RowControls {
  /** @type {{scene: Scene, arrangement: Arrangement} | null} */
  #shown = null;
  #viewer;
  #element;
  #rowOf;
  #onMove;

  /**
   * The listeners are on the element that holds the names, since those come and go during a drag.
   * @param {Viewer} viewer
   * @param {HTMLElement} element
   * @param {(target: EventTarget | null) => Row | undefined} rowOf
   * @param {(location: number) => void} onMove
   */
  constructor(viewer, element, rowOf, onMove) {
    this.#viewer = viewer;
    this.#element = element;
    this.#rowOf = rowOf;
    this.#onMove = onMove;
    onDrag(element, (press) => this.#press(press));
    element.addEventListener("keydown", (event) => this.#key(event));
    element.addEventListener("click", ({ target, detail }) => {
      const row = rowOf(target);
      if (row && detail === 0) {
        this.#activate(row); // by key: a pointer's click is the end of its press
      }
    });
  }

  /**
   * @param {Scene} scene
   * @param {Arrangement} arrangement
   */
  follow(scene, arrangement) {
    this.#shown = { scene, arrangement };
  }

  /** @param {Row} row */
  #activate(row) {
    const { store, trace } = this.#viewer;
    const { view } = store;
    if (row.kind !== "location") {
      const kind = row.kind === "group" ? row.group : row.kind;
      const ids = groupIds(trace, kind, row.location);
      const field = COLLAPSED[kind];
      store.update({ [field]: withMembers(view[field], ids, row.kind !== "group") });
    } else if (view.fit) {
      store.update({ fit: false, top: row.location.id });
    } else {
      store.update({ stacks: toggled(view.stacks, row.location.id) });
    }
  }

  /** @param {Row} row */
  #togglePin({ location }) {
    const { store } = this.#viewer;
    store.update({ pins: toggled(store.view.pins, location.id) });
  }

  /** @param {Row} row */
  #grip({ kind, location }) {
    const heading = kind === "host" || kind === "process" ? kind : null;
    return this.#shown && new Grip(this.#shown.arrangement, location.id, heading);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const row = this.#rowOf(event.target);
    if (row && event.altKey && event.key in KEY_STEPS) {
      this.#grip(row)?.move(this.#viewer.store, KEY_STEPS[event.key]);
      this.#onMove(row.location.id);
    } else if (row?.kind === "location" && event.altKey && event.code === "KeyP") {
      this.#togglePin(row);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  /**
   * Where rows would land that are dropped at a pointer: how far they move, and at which edge.
   * @param {Grip} grip
   * @param {PointerEvent} event
   */
  #landing(grip, event) {
    const scene = this.#shown?.scene;
    const y = pointIn(this.#element, event).y + (scene?.scrollTop ?? 0);
    const row = scene?.rows.find((one) => y < one.y + one.height) ?? scene?.rows.at(-1);
    if (!scene || !row) {
      return { steps: 0, edge: 0 };
    }
    const steps = grip.stepsTo(row.location.id);
    const box = scene.rowBox(row);
    return { steps, edge: steps > 0 ? box.y + box.height : box.y };
  }

  /** @param {PointerEvent} press */
  #press(press) {
    const row = this.#rowOf(press.target);
    const isOnPin = press.target instanceof Element && press.target.closest(".row-pin") !== null;
    const marker = div("drop-marker");
    /** @type {Grip | null} */
    let grip = null;
    this.#element.addEventListener("lostpointercapture", () => marker.remove(), { once: true });
    return {
      move: (/** @type {PointerEvent} */ event) => {
        if (row && Math.abs(event.clientY - press.clientY) >= CLICK_SLACK) {
          grip ??= this.#grip(row);
        }
        if (grip) {
          const { steps, edge } = this.#landing(grip, event);
          marker.hidden = steps === 0;
          marker.style.top = `${edge}px`;
          this.#element.after(marker);
        }
      },
      end: (/** @type {PointerEvent} */ event) => {
        if (grip) {
          grip.move(this.#viewer.store, this.#landing(grip, event).steps);
        } else if (row && isOnPin) {
          this.#togglePin(row);
        } else if (row) {
          this.#activate(row);
        }
      },
    };
  }
}
