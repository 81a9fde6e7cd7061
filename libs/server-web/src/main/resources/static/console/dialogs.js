import { h } from './dom.js';

/** @import { Child } from './dom.js' */

/**
 * Asks before something that cannot be undone.
 *
 * @param {string} question
 * @param {string} consequence
 * @param {string} button the label of the one that says yes
 */
export function confirmed(question, consequence, button) {
  return open(question, h('p', {}, consequence), 'Cancel', button);
}

/**
 * @param {string} title
 * @param {string} text
 * @param {Record<string, string | number | undefined>} facts shown above it
 */
export function showInFull(title, text, facts = {}) {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined);
  const rows = known.flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]);
  open(title, [known.length > 0 && h('dl', {}, rows), h('pre', { tabIndex: 0 }, text)], 'Close');
}

/**
 * @param {string} title
 * @param {Child | Child[]} body
 * @param {string} no
 * @param {string} [yes]
 * @returns {Promise<boolean>} once it is closed, whether that was with `yes`
 */
function open(title, body, no, yes) {
  const buttons = h(
    'footer',
    {},
    h('button', { className: 'quiet', autofocus: true, onclick: () => dialog.close('no') }, no),
    yes && h('button', { className: 'danger', onclick: () => dialog.close('yes') }, yes),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', { ariaLabel: title, className: yes ? '' : 'wide' }, h('h2', {}, title), body, buttons);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
  });
}
