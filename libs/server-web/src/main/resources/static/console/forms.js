import { isOutage } from './api.js';
import { byId, h } from './dom.js';
import { describe } from './errors.js';
import { refresh } from './live.js';
import { readNumber } from './numbers.js';
import { ignoreSecondPresses } from './presses.js';
import { keepInView } from './view.js';

/** @typedef {Promise<string | void> | string | void} Result what to tell the user */

const TOAST_MS = 6_000;

/** For the results of buttons that have no form, and may be gone by then. */
const toast = h('output', { id: 'toast', className: 'toast', onclick: () => (toast.value = '') });
document.body.append(toast);
let toastTimer = 0;

/** @type {WeakSet<EventTarget>} */
const busyButtons = new WeakSet();

ignoreSecondPresses();

/** @param {string} id */
export function form(id) {
  return /** @type {HTMLFormElement} */ (byId(id));
}

/**
 * @param {string} formId
 * @param {string} name
 */
export function field(formId, name) {
  return /** @type {HTMLInputElement} */ (byId(formId).querySelector(`[name="${name}"]`));
}

/**
 * Runs an action on a form's values, once for a double click too, and shows its result in the form's `output`.
 *
 * @param {string} formId
 * @param {(values: Record<string, string>, button: string) => Result} action
 * @param {{refreshes?: boolean}} options whether the result waits until the page shows what the action did
 */
export function onSubmit(formId, action, { refreshes = true } = {}) {
  const element = form(formId);
  const output = /** @type {HTMLOutputElement} */ (element.querySelector('output'));
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy) {
      return;
    }
    const button = event.submitter?.getAttribute('value') ?? '';
    element.ariaBusy = 'true';
    output.value = '';
    await report(output, () => action(valuesOf(formId), button), refreshes, element);
    element.ariaBusy = null;
    if (output.value) {
      keepInView(output);
    }
  });
}

/**
 * A button that does something by itself, and shows its result at the foot of the screen.
 *
 * @param {string} label
 * @param {() => Result} action
 * @param {{className?: string, repeats?: boolean}} options `repeats` if each click of a double click counts
 */
export function actionButton(label, action, { className = 'link', repeats = false } = {}) {
  const onclick = async (/** @type {MouseEvent} */ event) => {
    const button = /** @type {EventTarget} */ (event.currentTarget);
    if (repeats || !busyButtons.has(button)) {
      busyButtons.add(button);
      const done = Promise.resolve().then(action);
      await report(toast, () => done.finally(() => busyButtons.delete(button)), true);
      clearTimeout(toastTimer);
      toastTimer = toast.classList.contains('bad') ? 0 : setTimeout(() => (toast.value = ''), TOAST_MS);
    }
  };
  return h('button', { type: 'button', className: repeats ? `${className} repeats` : className, onclick }, label);
}

/**
 * Has a form's fields show these values, except for those that the user has changed since its last reset.
 *
 * @param {string} formId
 * @param {Record<string, unknown>} values by name; it leaves out those for which the form has no field
 */
export function showIn(formId, values) {
  for (const input of inputsOf(formId).filter(({ name }) => name in values)) {
    if (input.type === 'checkbox') {
      input.defaultChecked = Boolean(values[input.name]);
    } else if (input.defaultValue !== String(values[input.name] ?? '')) {
      input.defaultValue = String(values[input.name] ?? '');
    }
  }
}

/**
 * The numbers and flags that the user has changed since `showIn`, with null for an emptied one. Sending only these
 * undoes nobody else's change.
 *
 * @param {string} formId
 */
export function changesIn(formId) {
  /** @type {Record<string, number | boolean | null>} */
  const changes = {};
  for (const input of inputsOf(formId)) {
    const { name, type, value, defaultValue, checked, defaultChecked } = input;
    if (type === 'checkbox' ? checked !== defaultChecked : value !== defaultValue) {
      changes[name] = type === 'checkbox' ? checked : (numberIn(input) ?? null);
    }
  }
  return changes;
}

/** @param {string} text */
export function optionalNumber(text) {
  return text === '' ? undefined : Number(text);
}

/**
 * As texts, with numbers in their plain form.
 *
 * @param {string} formId
 */
function valuesOf(formId) {
  const texts = [...new FormData(form(formId))].map(([name, text]) => [name, String(text).trim()]);
  const numbers = inputsOf(formId).filter((input) => 'number' in input.dataset);
  return Object.fromEntries([...texts, ...numbers.map((input) => [input.name, String(numberIn(input) ?? '')])]);
}

/** @param {HTMLInputElement} input */
function numberIn({ name, value, dataset }) {
  return readNumber(name, value, dataset.number ?? '');
}

/** @param {string} formId */
function inputsOf(formId) {
  return [...form(formId).querySelectorAll('input')];
}

/**
 * @param {HTMLOutputElement} output
 * @param {() => Result} action
 * @param {boolean} refreshes
 * @param {HTMLFormElement} [origin]
 */
async function report(output, action, refreshes, origin) {
  try {
    const result = await action();
    await (refreshes && refresh());
    output.classList.remove('bad');
    output.value = result ?? '';
  } catch (error) {
    output.classList.add('bad');
    output.value = describe(error, origin) + (isOutage(error) ? ' It may have been done all the same.' : '');
  }
}
