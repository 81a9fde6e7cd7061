const INTERVAL_MS = 1_000;

/** @type {(isAsked: boolean) => Promise<void>} */
let read = async () => {};
let latest = Promise.resolve();
/** @type {Promise<void> | undefined} one that is asked for, and has not begun */
let asked;

/**
 * Reads what the page shows: now, at intervals, and whenever the page is seen or online again.
 *
 * @param {typeof read} readAll never fails. What is costly to read, it may leave out unless it is asked to
 */
export function poll(readAll) {
  read = readAll;
  const loop = async () => {
    if (!document.hidden) {
      await inTurn(() => read(false));
    }
    setTimeout(loop, INTERVAL_MS);
  };
  refresh().then(() => setTimeout(loop, INTERVAL_MS));
  addEventListener('online', refresh);
  document.addEventListener('visibilitychange', () => document.hidden || refresh());
}

/** Resolves once the page shows a state from after this call. */
export function refresh() {
  return (asked ??= inTurn(() => {
    asked = undefined;
    return read(true);
  }));
}

/**
 * For what changes far more often than anybody can read.
 *
 * @param {() => unknown} draw
 * @param {number} ms
 * @returns {() => void} has it drawn once within that time
 */
export function throttled(draw, ms = 100) {
  let isDue = false;
  return () => {
    if (!isDue) {
      isDue = true;
      setTimeout(() => {
        isDue = false;
        draw();
      }, ms);
    }
  };
}

/**
 * @param {() => Promise<void>} work never fails
 * @returns {() => Promise<void>} runs it, after any run that is under way. All who ask meanwhile share one run
 */
export function oneAtATime(work) {
  let running = Promise.resolve();
  /** @type {Promise<void> | undefined} */
  let waiting;
  return () =>
    (waiting ??= running =
      running.then(() => {
        waiting = undefined;
        return work();
      }));
}

/** Resolves once the page is in a tab that the user can see. */
export async function untilSeen() {
  if (document.hidden) {
    await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
  }
}

/**
 * One at a time, so that a slow answer never overwrites a newer one.
 *
 * @param {() => Promise<void>} work
 */
function inTurn(work) {
  return (latest = latest.then(work));
}
