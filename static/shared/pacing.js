// Ways to do work less often than it is asked for.

/**
 * Runs `act` at once, then at most once an interval. The last call is never dropped.
 * @param {() => void} act
 * @param {number} intervalMs
 */
export function throttle(act, intervalMs) {
  let resting = false;
  let owed = false;
  const run = () => {
    owed = resting;
    if (resting) {
      return;
    }
    resting = true;
    setTimeout(() => {
      resting = false;
      if (owed) {
        run();
      }
    }, intervalMs);
    act();
  };
  return run;
}

/**
 * Runs `compute` only when an argument is not the same value as in the call before. As a view and
 * its parts are immutable, this is how a component skips what a change does not concern.
 * @template {unknown[]} Args
 * @template Result
 * @param {(...args: Args) => Result} compute
 * @returns {(...args: Args) => Result}
 */
export function whenChanged(compute) {
  /** @type {{args: Args, result: Result} | null} */
  let last = null;
  return (...args) => {
    if (!last || last.args.some((value, index) => value !== args[index])) {
      last = { args, result: compute(...args) };
    }
    return last.result;
  };
}
