const HOLD_MS = 5_000;

/** @type {Element | undefined} */
let held;
let timer = 0;
const resizes = new ResizeObserver(scroll);

for (const type of ['wheel', 'pointerdown', 'keydown', 'focusin']) {
  addEventListener(type, release, { passive: true });
}

/**
 * Scrolls to an action's result, and keeps it on the screen for a moment, or until the user goes on. The lists above it
 * often grow by that same action.
 *
 * @param {Element} result
 */
export function keepInView(result) {
  release();
  held = result;
  timer = setTimeout(release, HOLD_MS);
  scroll();
  document.querySelectorAll('.card').forEach((card) => resizes.observe(card));
}

function scroll() {
  held?.scrollIntoView({ block: 'nearest' });
}

function release() {
  held = undefined;
  clearTimeout(timer);
  resizes.disconnect();
}
