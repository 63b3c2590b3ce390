// One trace: its record and definitions, which never change while the page is open.

/** @import { Params } from "../shared/api.js" */
/** @import { Counter, Derived, Region, TraceLocation, TraceRecord } from "../shared/replies.js" */
import { apiUrl, getJson } from "../shared/api.js";

/** @typedef {Region & {label: string}} ShownRegion */

export class Trace {
  /** @type {Map<number, number>} How many locations each process has. */
  #processSizes = new Map();

  /**
   * @param {TraceRecord} record
   * @param {{locations: TraceLocation[], regions: Region[], counters: Counter[], derived: Derived[]}} definitions
   */
  constructor(record, { locations, regions, counters, derived }) {
    this.record = record;
    this.locations = locations;
    /** @type {ShownRegion[]} Labelled and coloured by the view. The API knows them by `name`. */
    this.regions = regions.map((region) => ({ ...region, label: region.name }));
    this.counters = counters;
    this.derived = derived;
    /** The window that holds every event, the last one too. */
    this.whole = { from: 0, to: record.duration_ns + 1 };
    for (const { process_index } of locations) {
      this.#processSizes.set(process_index, (this.#processSizes.get(process_index) ?? 0) + 1);
    }
  }

  /** @param {TraceRecord} record Of a trace that is ready. */
  static async load(record) {
    const lists = ["locations", "regions", "counters", "derived"].map((list) =>
      getJson(apiUrl(`traces/${record.id}/${list}`)),
    );
    return new Trace(record, Object.assign({}, ...(await Promise.all(lists))));
  }

  /**
   * @param {string} query
   * @param {Params} [params]
   */
  url(query, params) {
    return apiUrl(`traces/${this.record.id}/${query}`, params);
  }

  /** @param {TraceLocation} location */
  isWholeProcess(location) {
    return this.#processSizes.get(location.process_index) === 1;
  }

  /**
   * The shortest name that tells a location from the others.
   * @param {number} id
   */
  locationName(id) {
    const location = this.locations[id];
    return this.isWholeProcess(location)
      ? location.process || location.name
      : `${location.process} · ${location.name}`;
  }
}
