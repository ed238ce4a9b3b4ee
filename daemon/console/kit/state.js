// The two sorts of state that come from the node: what the page follows, and what a person asks for.

import { get, isSignedIn, troubleOf } from "./node.js";
import { redraw } from "./view.js";

/** @typedef {import("../shapes.js").Trouble} Trouble */

/** How often something may have changed at this page's request. */
let changes = 0;

/** Has every feed load again when it is next read. */
export function refreshAll() {
  ++changes;
  redraw();
}

/**
 * What a GET gives. Drawing it keeps it fresh, so only what is on screen is polled.
 * @template Data
 */
export class Feed {
  /** The last that came, even if the node has since gone. @type {Data | undefined} */
  #data;
  /** @type {Trouble | undefined} */
  trouble;
  loadedAt = 0;
  #asked = { at: 0, changes: -1, path: "" };
  #isLoading = false;

  /**
   * @param {string} path
   * @param {number} seconds Between polls. Infinity is for what costs the node a reading of the whole list.
   */
  constructor(path, seconds = 3) {
    this.path = path;
    this.seconds = seconds;
  }

  read() {
    const { at, path } = this.#asked;
    const pause = 1000 * (this.trouble ? Math.min(this.seconds, 3) : this.seconds);
    const isDue = this.#asked.changes !== changes || path !== this.path || Date.now() - at >= pause;
    if (isDue && !this.#isLoading && isSignedIn()) this.#load();
    return this.#data;
  }

  /** For how long the node has left a poll unanswered, in seconds. */
  get overdue() {
    return this.#isLoading ? (Date.now() - this.#asked.at) / 1000 : 0;
  }

  async #load() {
    this.#isLoading = true;
    this.#asked = { at: Date.now(), changes, path: this.path };
    try {
      this.#data = await get(this.path);
      this.loadedAt = Date.now();
      this.trouble = undefined;
    } catch (error) {
      this.trouble = troubleOf(error);
    }
    this.#isLoading = false;
    redraw();
  }
}

/**
 * One piece of work, and what last came of it.
 * @template Result
 */
export class Task {
  /** @type {Result | undefined} */
  result;
  /** @type {Trouble | undefined} */
  trouble;
  /** While it runs. `sent` is the share of a file that has gone. @type {{since: number, sent?: number} | undefined} */
  running;
  /** The outcome has yet to be scrolled to. */
  isNews = false;

  /**
   * Does nothing while the last work is still under way. Returns whether it succeeded.
   * @param {(onProgress: (share: number) => void) => Promise<Result>} work
   */
  async run(work) {
    if (this.running) return false;
    this.clear();
    /** @type {{since: number, sent?: number}} */
    const turn = (this.running = { since: Date.now() });
    const outcome = await work((share) => {
      turn.sent = share;
      redraw();
    }).then(
      (result) => ({ result }),
      (error) => ({ trouble: troubleOf(error) }),
    );
    refreshAll();
    if (this.running !== turn) return false;
    Object.assign(this, outcome, { running: undefined, isNews: true });
    return "result" in outcome;
  }

  /** Takes the result of work that was done elsewhere, as in a dialog. @param {Result} result */
  show(result) {
    this.clear();
    this.result = result;
    this.isNews = true;
  }

  /** Forgets the outcome, even one that is still to come. */
  clear() {
    this.result = this.trouble = this.running = undefined;
    redraw();
  }
}
