// Finds out that the daemon has fallen silent, as a suspended one does with its connections still open.
// The Go side is host/internal/roster/pulse.go.

/** @typedef {{at: number, timeout: number}} Pong */

export const PING_MS = 1000;

export class Pulse {
  silent = false;
  /** @type {{timeout: number, ahead: number} | undefined} From the last pong. `ahead` is the daemon's clock less ours. */
  #daemon;
  /** @type {number | undefined} When the ping left that has no answer yet. */
  #pingedAt;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #sendPing;
  #onChange;

  /**
   * @param {() => void} sendPing
   * @param {() => void} onChange Called when the daemon falls silent, and when it answers again.
   */
  constructor(sendPing, onChange) {
    this.#sendPing = sendPing;
    this.#onChange = onChange;
  }

  /** Forgets the last connection. */
  reset() {
    clearTimeout(this.#timer);
    this.silent = false;
    this.#daemon = undefined;
    this.#pingedAt = undefined;
  }

  ping() {
    if (this.#pingedAt) return;
    this.#pingedAt = Date.now();
    this.#sendPing();
    if (this.#daemon) this.#timer = setTimeout(() => this.#setSilent(true), this.#daemon.timeout);
  }

  /** @param {Pong} pong */
  hear({ at, timeout }) {
    clearTimeout(this.#timer);
    this.#pingedAt = undefined;
    this.#daemon = { timeout, ahead: at - Date.now() };
    this.#setSilent(false);
  }

  /** Dates a press by the daemon's clock. One that follows an unanswered ping runs out with that ping. */
  date() {
    return this.#daemon && (this.#pingedAt ?? Date.now()) + this.#daemon.ahead;
  }

  /** @param {boolean} silent */
  #setSilent(silent) {
    if (silent === this.silent) return;
    this.silent = silent;
    this.#onChange();
  }
}
