/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {'good' | 'warn' | 'bad' | 'accent' | 'plain'} Tone */

/**
 * Builds an element. Strings become text nodes, so nothing that a user named can turn into markup.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & {key?: string}} properties by its `key`, `show` knows it again
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, { key, ...properties } = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  if (key !== undefined) {
    element.dataset.key = key;
  }
  element.append(...nodes(children));
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} text
 * @param {Tone} tone
 */
export function badge(text, tone = 'plain') {
  return h('span', { className: `badge ${tone}` }, text);
}

/**
 * Makes an element's children look like these new ones. It changes those that it has, so that a poll costs no focus,
 * no selection, and no click that is half done.
 *
 * @param {HTMLElement | SVGElement} parent
 * @param {...(Child | Child[])} children
 */
export function show(parent, ...children) {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const hadFocus = parent.contains(focused);
  patch(parent, nodes(children));
  if (hadFocus && document.activeElement !== focused) {
    parent.tabIndex = -1;
    (focused.isConnected ? focused : parent).focus({ preventScroll: true });
  }
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function patch(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const old of [...parent.childNodes].reverse()) {
    const alike = spare.get(identityOf(old)) ?? [];
    alike.push(old);
    spare.set(identityOf(old), alike);
  }
  const next = wanted.map((fresh) => {
    const old = spare.get(identityOf(fresh))?.pop();
    return old ? update(old, fresh) : fresh;
  });
  [...spare.values()].flat().forEach((old) => old.remove());
  let place = parent.firstChild;
  for (const node of next) {
    if (node === place) {
      place = place.nextSibling;
    } else {
      parent.insertBefore(node, place);
    }
  }
}

/**
 * @param {Node} old
 * @param {Node} fresh of the same kind
 */
function update(old, fresh) {
  if (old instanceof Element) {
    const [element, model] = /** @type {HTMLElement[]} */ ([old, fresh]);
    copyAttributes(element, model);
    element.onclick = model.onclick;
    patch(element, [...model.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}

/**
 * @param {HTMLElement} element
 * @param {HTMLElement} model
 */
function copyAttributes(element, model) {
  for (const name of new Set([...element.getAttributeNames(), ...model.getAttributeNames()])) {
    const value = model.getAttribute(name);
    if (value === null) {
      element.removeAttribute(name);
    } else if (value !== element.getAttribute(name)) {
      // The page's policy forbids setting a style as an attribute.
      if (name === 'style') {
        element.style.cssText = value;
      } else {
        element.setAttribute(name, value);
      }
    }
  }
}

/** @param {Node} node */
function identityOf(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute('data-key')}` : node.nodeName;
}

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  return children
    .flat()
    .filter((child) => child !== false && child !== null && child !== undefined && child !== '')
    .map((child) => (child instanceof Node ? child : new Text(String(child))));
}
