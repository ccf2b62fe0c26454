/** Why an element cannot be acted on. Unless it is final, the host waits and tries again. */
export class Obstacle {
  /** @param {string} code @param {string} cause @param {string} next @param {boolean} [final] */
  constructor(code, cause, next, final = false) {
    this.code = code;
    this.cause = cause;
    this.next = next;
    this.final = final;
  }
}
