// Waiting for tasks, timers and paints.

/** Resolves after the tasks that are queued already, such as a form's submission. */
export function nextTask() {
  return after(0);
}

/** Timers never fire in a sandboxed frame that has no scripts, and posted tasks do. @param {number} delay */
export function after(delay) {
  if (!matchMedia('(scripting: none)').matches) return new Promise((resolve) => setTimeout(resolve, delay));
  return /** @type {any} */ (globalThis).scheduler.postTask(() => {}, { delay });
}

/** Resolves after the next paint; a frame that is not painted has only its timers. */
export function nextFrame() {
  return Promise.race([new Promise(requestAnimationFrame).then(nextTask), after(100)]);
}
