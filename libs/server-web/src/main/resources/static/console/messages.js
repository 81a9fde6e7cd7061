import { showInFull } from './dialogs.js';
import { h } from './dom.js';
import { indented, json, shorten, time } from './format.js';

/** @import { Child } from './dom.js' */

/**
 * @typedef {object} ShownMessage
 * @property {string} key
 * @property {string} name its topic or prefix
 * @property {string} origin
 * @property {unknown} data
 * @property {string} [at]
 * @property {Record<string, string | number | undefined>} facts for when it is opened
 */

/** @type {WeakMap<object, string>} a list is drawn again with each poll, and a value may have a megabyte */
const previews = new WeakMap();

/**
 * The start of a message, which opens in full.
 *
 * @param {ShownMessage} message
 * @param {...Child} actions
 */
export function messageRow({ key, name, origin, data, at, facts }, ...actions) {
  const open = () => showInFull(name, indented(json(data)), facts);
  return h(
    'li',
    { key, className: 'message' },
    h(
      'div',
      { className: 'grow' },
      h('span', { className: 'clip' }, h('b', {}, name), ' ', h('small', {}, origin)),
      h('code', { className: 'clip' }, previewOf(data)),
    ),
    at && time(at),
    h('span', { className: 'actions' }, h('button', { className: 'link', onclick: open }, 'Open'), actions),
  );
}

/** @param {unknown} data */
function previewOf(data) {
  const isObject = typeof data === 'object' && data !== null;
  const preview = (isObject && previews.get(data)) || shorten(json(data), 200);
  if (isObject) {
    previews.set(data, preview);
  }
  return preview;
}
