/** A set of numbers that mostly come in ascending runs. It stores only each run's ends, and forgets the oldest runs. */
export class Ranges {
  /** @type {{first: number, last: number}[]} */
  runs = [];

  /** @param {number} maxRuns */
  constructor(maxRuns) {
    this.maxRuns = maxRuns;
  }

  /** @param {number} number */
  add(number) {
    const run = this.runs.at(-1);
    if (run?.last === number - 1) run.last = number;
    else if (this.runs.push({ first: number, last: number }) > this.maxRuns) this.runs.shift();
  }

  /** @param {number} number */
  has(number) {
    return this.runs.findLastIndex(({ first, last }) => first <= number && number <= last) >= 0;
  }
}
