// The counter tracks below the timeline.

/** @import { Component } from "../store.js" */
/** @import { Viewer } from "../viewer.js" */
import { div, keepChildren } from "../../shared/dom.js";
import { Track } from "./track.js";

/**
 * @param {Viewer} viewer
 * @returns {Component}
 */
export function counterTracks(viewer) {
  const element = div("tracks");
  /** @type {Map<string, Track>} By counter. */
  const tracks = new Map();
  return {
    element,
    render(view) {
      for (const [name, track] of tracks) {
        if (!view.counters.some((choice) => choice.name === name)) {
          track.close();
          tracks.delete(name);
        }
      }
      const elements = view.counters.map((choice) => {
        const track = tracks.get(choice.name) ?? new Track(viewer, choice.name);
        tracks.set(choice.name, track);
        track.render(view, choice);
        return track.element;
      });
      element.hidden = elements.length === 0;
      keepChildren(element, elements);
    },
  };
}
