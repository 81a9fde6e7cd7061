import { byId, h, show } from './dom.js';
import { oneAtATime, throttled } from './live.js';

export const MAX_SUGGESTIONS = 50;

/**
 * Fills a `datalist` with what matches the text of whichever of its fields the user is in.
 *
 * @param {string} listId
 * @param {(typed: string) => Promise<string[]>} search
 */
export function suggest(listId, search) {
  const list = byId(listId);
  const fill = oneAtATime(async () => {
    const input = document.activeElement;
    if (input instanceof HTMLInputElement && input.list === list) {
      // The poll reports an outage, and the form whatever is wrong with the text.
      const values = await search(input.value).catch(() => []);
      const options = values.slice(0, MAX_SUGGESTIONS).map((value) => h('option', { value }));
      show(list, options);
    }
  });
  const fillSoon = throttled(fill, 200);
  for (const input of document.querySelectorAll(`[list="${listId}"]`)) {
    input.addEventListener('focus', fillSoon);
    input.addEventListener('input', fillSoon);
  }
}
