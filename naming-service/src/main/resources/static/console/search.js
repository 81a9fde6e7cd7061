import { byId } from './dom.js';
import { throttled } from './live.js';

const input = /** @type {HTMLInputElement} */ (byId('find'));

/** @param {() => unknown} listener */
export function onSearch(listener) {
  input.addEventListener('input', throttled(listener));
}

export function isSearching() {
  return input.value.trim() !== '';
}

/**
 * Keeps the items that have each of the search's terms somewhere, in any letter case.
 *
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string[]} textsOf
 */
export function matching(items, textsOf) {
  if (!isSearching()) {
    return items;
  }
  const terms = input.value.trim().normalize().toUpperCase().split(/\s+/);
  return items.filter((item) => {
    const text = textsOf(item).join('\n').normalize().toUpperCase();
    return terms.every((term) => text.includes(term));
  });
}
