// The tracks below the timeline.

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
  /** @type {Track[]} */
  const tracks = [];
  return {
    element,
    render(view) {
      for (const track of tracks.splice(view.tracks.length)) {
        track.close();
      }
      const hasGrown = tracks.length > 0 && view.tracks.length > tracks.length;
      view.tracks.forEach((choice, index) => {
        tracks[index] ??= new Track(viewer, index);
        tracks[index].render(view, choice);
      });
      element.hidden = tracks.length === 0;
      keepChildren(
        element,
        tracks.map((track) => track.element),
      );
      if (hasGrown) {
        element.scrollTop = element.scrollHeight;
      }
    },
  };
}
