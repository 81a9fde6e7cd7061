import { get, isRefusal } from './api.js';
import { byId, h, show } from './dom.js';
import { Drawing } from './drawing.js';
import { count } from './format.js';
import { PagedList, Paging, firstFrom } from './lists.js';
import { refresh, throttled } from './live.js';
import { onSelection, select, selectedBus } from './selection.js';
import { MAX_SUGGESTIONS, suggest } from './suggestions.js';

/** @import { Bus } from './js/src/index.js' */

const ZOOM_STEP = 1.4;

/** A search goes through all buses, so among more than these it is not repeated with each poll. */
const MAX_POLLED_SEARCH = 5_000;

export const drawing = new Drawing(byId('forest'), select);

const search = /** @type {HTMLInputElement} */ (byId('find'));
const paging = new Paging(300, refresh);
const found = new PagedList(byId('found'), {
  empty: () => (isSearching() ? 'No bus has that in its name.' : ''),
  async load(limit) {
    // A search that had to wait its turn may find the field empty by then.
    const page = isSearching() ? await firstFrom(['buses'], { find: search.value }, limit) : { items: [] };
    return { ...page, isCostly: isSearching() && allBuses > MAX_POLLED_SEARCH };
  },
  row: (/** @type {Bus} */ bus) =>
    h(
      'li',
      { key: bus.id, ariaCurrent: String(bus.id === selectedBus()?.id) },
      h('button', { className: 'name', onclick: () => goTo(bus) }, bus.path),
      h('small', {}, bus.world),
    ),
});

/** @type {Bus[]} */
let drawn = [];
/** The id of the bus whose branch alone is drawn; empty for all trees. */
let under = '';
let allBuses = 0;

onSelection(({ bus }) => drawing.draw(drawn, bus?.id));
search.addEventListener(
  'input',
  throttled(() => (isSearching() ? found.update() : found.clear())),
);
search.addEventListener('keydown', async ({ key }) => {
  if (key === 'Enter' && isSearching()) {
    await found.update();
    byId('found')
      .querySelector(/** @type {'button'} */ ('li:only-child button'))
      ?.click();
  }
});
suggest('paths', async (find) => {
  const { items } = await firstFrom(['buses'], { find }, MAX_SUGGESTIONS);
  return items.map((bus) => bus.path);
});
byId('zoom-out').onclick = () => drawing.zoomBy(1 / ZOOM_STEP);
byId('zoom-in').onclick = () => drawing.zoomBy(ZOOM_STEP);
byId('zoom-fit').onclick = () => drawing.zoomToFit();
byId('fold-all').onclick = () => drawing.foldAll(true);
byId('unfold-all').onclick = () => drawing.foldAll(false);

/** @param {boolean} isAsked */
export async function refreshTrees(isAsked) {
  const { buses, total, isBranch } = await list();
  const id = selectedBus()?.id;
  const current = id ? (buses.find((bus) => bus.id === id) ?? (await get(['buses', id]).catch(unlessGone))) : undefined;
  drawn = buses;
  allBuses = isBranch ? allBuses : total;
  show(byId('bus-count'), count(total, 'bus', 'buses'));
  show(byId('forest-note'), paging.footer({ items: buses, total }));
  show(
    byId('scope'),
    isBranch && [
      h('small', {}, 'Only ', h('bdi', {}, buses[0].path), ' '),
      h('button', { className: 'link', onclick: () => drawOnly('') }, 'Draw all trees'),
    ],
  );
  // The router makes this bus by itself, for the first MQTT client that names none.
  byId('empty').hidden = Boolean(isBranch) || buses.some((bus) => bus.path !== '/mqtt');
  byId('trees').hidden = total === 0;
  select(selectedBus()?.id === id ? current : selectedBus());
  if (isSearching()) {
    found.refreshAside(isAsked);
  }
}

function isSearching() {
  return search.value.trim() !== '';
}

/**
 * Selects a bus and brings it into sight, also if it is folded away or not among those drawn.
 *
 * @param {Bus} bus
 */
export async function goTo(bus) {
  select(bus);
  for (const branch of new Set([under, '', bus.id])) {
    await drawOnly(branch);
    if (drawn.some(({ id }) => id === bus.id)) {
      break;
    }
  }
  drawing.reveal(selectedBus() ?? bus);
}

/** @param {Bus} bus */
export function drawBranch(bus) {
  under = bus.id;
  return goTo(bus);
}

/** @param {string} id of the branch's top bus; empty for all trees */
function drawOnly(id) {
  under = id;
  return refresh();
}

/** @returns {Promise<{buses: Bus[], total: number, isBranch?: boolean}>} */
async function list() {
  const branch = under && (await get(['buses'], { under, limit: paging.limit }).catch(unlessGone));
  return branch ? { ...branch, isBranch: true } : get(['buses'], { limit: paging.limit });
}

/**
 * To a narrowed token, a bus that is gone or has moved away is forbidden.
 *
 * @param {unknown} error
 */
function unlessGone(error) {
  if (!isRefusal(error)) {
    throw error;
  }
}
