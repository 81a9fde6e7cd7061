import { get, isOutage } from './api.js';
import { byId, h, show } from './dom.js';
import { Drawing } from './drawing.js';
import { count } from './format.js';
import { PagedList, Paging, firstFrom } from './lists.js';
import { refresh, throttled } from './live.js';
import { onSelection, select, selectedBus } from './selection.js';

/** @import { Bus, ShardwireError } from './js/src/index.js' */

const ZOOM_STEP = 1.4;

export const drawing = new Drawing(byId('forest'), select);

const search = /** @type {HTMLInputElement} */ (byId('find'));
const paging = new Paging(300, refresh);
const found = new PagedList(byId('found'), {
  empty: 'No bus has that in its name.',
  load: (limit) => firstFrom(['buses'], { find: search.value }, limit),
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

onSelection(({ bus }) => drawing.draw(drawn, bus?.id));
search.addEventListener(
  'input',
  throttled(() => (search.value.trim() ? found.update() : found.clear())),
);
byId('zoom-out').onclick = () => drawing.zoomBy(1 / ZOOM_STEP);
byId('zoom-in').onclick = () => drawing.zoomBy(ZOOM_STEP);
byId('zoom-fit').onclick = () => drawing.zoomToFit();
byId('fold-all').onclick = () => drawing.foldAll(true);
byId('unfold-all').onclick = () => drawing.foldAll(false);

/** @param {boolean} isAsked a search goes through all buses, so polls leave it out */
export async function refreshTrees(isAsked) {
  const { buses, total, isBranch } = await list();
  const id = selectedBus()?.id;
  const current = id ? (buses.find((bus) => bus.id === id) ?? (await get(['buses', id]).catch(unlessGone))) : undefined;
  drawn = buses;
  show(byId('bus-count'), count(total, 'bus', 'buses'));
  show(byId('forest-note'), paging.footer({ items: buses, total }));
  show(
    byId('scope'),
    isBranch && [
      h('small', {}, 'Only ', h('bdi', {}, buses[0].path), ' '),
      h('button', { className: 'link', onclick: () => drawOnly('') }, 'Draw all trees'),
    ],
  );
  show(
    byId('paths'),
    buses.map((bus) => h('option', { value: bus.path })),
  );
  byId('empty').hidden = total > 0;
  byId('trees').hidden = total === 0;
  select(selectedBus()?.id === id ? current : selectedBus());
  if (isAsked && search.value.trim()) {
    await found.refresh();
  }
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
 * @param {ShardwireError} error
 */
function unlessGone(error) {
  if (isOutage(error) || error.status === 401) {
    throw error;
  }
}
