/**
 * @typedef {object} Press
 * @property {'mouse' | 'touch' | 'key'} by
 * @property {number} count its place in a double click
 * @property {number} atMs
 * @property {number} x
 * @property {number} y
 * @property {object | null} [form] the one that it submits
 * @property {boolean} repeats whether it is on a button of which each press counts
 */

const DOUBLE_MS = 400;
const FINGER_PIXELS = 30;

/**
 * Whether a press only doubles the one before it. A page is often redrawn between the two, so the second may land on
 * another button, or on the same one with another action.
 *
 * @param {Press} press
 * @param {Press | undefined} last
 */
export function isSecond(press, last) {
  if (!last || (press.repeats && last.repeats)) {
    return false;
  }
  const isSoon = press.atMs - last.atMs < DOUBLE_MS;
  if (press.by === 'key') {
    return isSoon && Boolean(press.form) && press.form === last.form;
  }
  // Not every phone counts its taps.
  const isNear = Math.hypot(press.x - last.x, press.y - last.y) < FINGER_PIXELS;
  return press.count > 1 || (press.by === 'touch' && isSoon && isNear);
}

/** Has a double click, a double tap or a held Enter key act once, except on a button with the class `repeats`. */
export function ignoreSecondPresses() {
  /** @type {Press | undefined} unless something was typed since */
  let last;
  let isTouch = false;
  const first = { capture: true };
  addEventListener('input', () => (last = undefined), first);
  // Safari says of every click that it is a mouse's.
  addEventListener('pointerdown', ({ pointerType }) => (isTouch = pointerType !== 'mouse'), first);
  addEventListener('keydown', ignoreHeldEnter, first);
  addEventListener(
    'click',
    (event) => {
      const control = /** @type {Element} */ (event.target).closest('button, a');
      /** @type {Press} */
      const press = {
        by: event.detail === 0 ? 'key' : isTouch ? 'touch' : 'mouse',
        count: event.detail,
        atMs: event.timeStamp,
        x: event.clientX,
        y: event.clientY,
        form: control instanceof HTMLButtonElement && control.type === 'submit' ? control.form : null,
        repeats: Boolean(control?.matches('.repeats')),
      };
      if (control && isSecond(press, last)) {
        event.preventDefault();
        event.stopPropagation();
      }
      last = press;
    },
    first,
  );
}

/** @param {KeyboardEvent} event */
function ignoreHeldEnter(event) {
  if (event.repeat && event.key === 'Enter' && !(/** @type {Element} */ (event.target).matches('textarea, .repeats'))) {
    event.preventDefault();
  }
}
