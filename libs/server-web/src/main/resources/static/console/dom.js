/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * Builds an element. Strings become text nodes, so nothing that a user named can turn into markup.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...nodes(children));
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} formId
 * @param {string} name
 */
export function field(formId, name) {
  return /** @type {HTMLInputElement} */ (byId(formId).querySelector(`[name="${name}"]`));
}

/**
 * Replaces an element's children, unless they would look the same: a poll must not cost a selection or the focus.
 *
 * @param {HTMLElement} parent
 * @param {...(Child | Child[])} children
 */
export function show(parent, ...children) {
  const next = /** @type {HTMLElement} */ (parent.cloneNode());
  next.append(...nodes(children));
  if (!next.isEqualNode(parent)) {
    parent.replaceChildren(...next.childNodes);
  }
}

/**
 * @param {string} text
 * @param {'good' | 'warn' | 'bad' | 'accent' | 'plain'} tone
 */
export function badge(text, tone = 'plain') {
  return h('span', { className: `badge ${tone}` }, text);
}

/**
 * Puts an item on top of a list that keeps only its newest.
 *
 * @param {HTMLElement} list
 * @param {HTMLElement} item
 */
export function prependBounded(list, item) {
  list.prepend(item);
  list.children[50]?.remove();
}

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  return children
    .flat()
    .filter((child) => child !== false && child !== null && child !== undefined)
    .map((child) => (child instanceof Node ? child : String(child)));
}
