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

export function terms() {
  return input.value.normalize().split(/\s+/).filter(Boolean);
}

/**
 * Keeps the items that have each of the terms somewhere, in any letter case.
 *
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string[]} textsOf
 * @param {string[]} wanted
 */
export function matching(items, textsOf, wanted = terms()) {
  if (wanted.length === 0) {
    return items;
  }
  const folded = wanted.map((term) => term.toUpperCase());
  return items.filter((item) => {
    const text = textsOf(item).join('\n').normalize().toUpperCase();
    return folded.every((term) => text.includes(term));
  });
}
