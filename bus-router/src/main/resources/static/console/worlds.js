import { call, find, get, url } from './api.js';
import { badge, byId, h, show } from './dom.js';
import { count, duration, number, time } from './format.js';
import { actionButton, changesIn, form, onSubmit, showIn } from './forms.js';
import { PagedList, firstFrom } from './lists.js';
import { onSelection } from './selection.js';

/** @import { World } from './js/src/index.js' */

/** A clock that was never paused shows real time, and one that restarted at 0 would take 30 years to read this. */
const REAL_TIME_MS = 1e12;

/** The world that the forms act on: the selected bus's, until another is chosen. */
let chosen = '';
/** @type {Map<string, number>} the speeds at which this page paused worlds, and resumes them */
const pausedAt = new Map();

export const worlds = new PagedList(byId('worlds'), {
  first: 10,
  empty: 'A world begins with its first bus.',
  async load(limit) {
    const name = chosen;
    const page = await firstFrom(['worlds'], {}, limit);
    const world = name && (page.items.find((one) => one.name === name) ?? (await find(['worlds', name])));
    if (name === chosen) {
      showForms(world);
    }
    return page;
  },
  row: (/** @type {World} */ world) =>
    h(
      'li',
      { key: world.name, ariaCurrent: String(world.name === chosen) },
      h(
        'button',
        { className: 'name', onclick: () => choose(world.name) },
        world.name,
        ' ',
        h('small', {}, count(world.buses, 'bus', 'buses')),
      ),
      clockOf(world),
      h('span', { className: 'actions' }, controlsOf(world)),
    ),
});

onSelection(({ bus, isOther }) => bus && isOther && choose(bus.world));

onSubmit('clock', async () => {
  const changes = Object.entries(changesIn('clock')).filter(([, value]) => value !== null);
  const world = await change(chosen, Object.fromEntries(changes));
  showIn('clock', world);
  form('clock').reset();
  return `Saved the clock of ${world.name}.`;
});

onSubmit('advance', ({ ms }) => advance(chosen, Number(ms)));

/** @param {string} name */
function choose(name) {
  if (name !== chosen) {
    chosen = name;
    showForms(undefined);
    ['clock', 'advance'].forEach((id) => form(id).reset());
    worlds.update();
  }
}

/** @param {World | undefined} world */
function showForms(world) {
  byId('world').hidden = !world;
  if (world) {
    show(byId('world-title'), 'The clock of ', h('bdi', {}, world.name));
    showIn('clock', world);
  }
}

/** @param {World} world */
function clockOf({ nowMs, nextMs }) {
  return h(
    'small',
    {},
    readingOf(nowMs),
    nextMs !== null && ` · next event in ${duration(Math.max(0, nextMs - nowMs))}`,
  );
}

/** @param {World} world */
function controlsOf({ name, speed }) {
  if (speed === 0) {
    return [
      badge('paused', 'warn'),
      actionButton('Resume', () => resume(name)),
      actionButton('Step', () => stepToNext(name), { repeats: true }),
    ];
  }
  return [badge(`speed ${number(speed)}`, 'good'), actionButton('Pause', () => pause(name, speed))];
}

/**
 * @param {string} name
 * @param {number} speed
 */
async function pause(name, speed) {
  pausedAt.set(name, speed);
  await change(name, { speed: 0 });
  return `Paused ${name}.`;
}

/** @param {string} name */
async function resume(name) {
  const { speed } = await change(name, { speed: pausedAt.get(name) ?? 1 });
  return `Resumed ${name} at speed ${number(speed)}.`;
}

/**
 * @param {string} name
 * @param {number} ms
 */
async function advance(name, ms) {
  const { nowMs } = await call('POST', url(['worlds', name, 'advance']), { ms });
  return `The clock of ${name} reads ${readingOf(nowMs)}.`;
}

/**
 * The world's row shows the result, which a notice would only cover.
 *
 * @param {string} name
 */
async function stepToNext(name) {
  if ((await get(['worlds', name])).nextMs === null) {
    return `Nothing is in transit in ${name}, so its clock stays as it is.`;
  }
  await call('POST', url(['worlds', name, 'advance']), { toNext: true });
}

/** @param {number} nowMs */
function readingOf(nowMs) {
  return nowMs > REAL_TIME_MS ? time(new Date(nowMs).toISOString()).textContent : `${number(nowMs)} ms`;
}

/**
 * @param {string} name
 * @param {object} changes
 * @returns {Promise<World>}
 */
function change(name, changes) {
  return call('PATCH', url(['worlds', name]), changes);
}
