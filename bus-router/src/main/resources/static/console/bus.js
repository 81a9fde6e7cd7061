import { call, isRefusal, withData } from './api.js';
import { Arrivals } from './arrivals.js';
import { byId, field, h, show } from './dom.js';
import { Drawing } from './drawing.js';
import { count } from './format.js';
import { follow } from './journey.js';
import { keepFresh, onSubmit, startPage } from './page.js';

/** @import { ShardwireError } from './js/src/index.js' */
/** @import { Bus } from './layout.js' */

const MAX_DRAWN = 300;

/** Paths and bandwidths. */
const SAMPLE = {
  '/ship': 5000,
  '/ship/bridge': undefined,
  '/ship/bridge/helm': undefined,
  '/ship/bridge/radar': 2000,
  '/ship/engineering': 1000,
  '/ship/engineering/reactor': undefined,
  '/ship/engineering/drone': 250,
};

const filter = /** @type {HTMLInputElement} */ (byId('filter'));
const drawing = new Drawing(byId('forest'), (path) => select(drawnAt(path)));

/** @type {Bus[]} the first of those under the filter */
let buses = [];
let total = 0;
/** The filter that they were fetched with. */
let shownUnder = '';
/** @type {Bus | undefined} */
let selected;
/** @type {Arrivals | undefined} made once the service has let this page in */
let arrivals;

startPage('Bus router', 'bus:subscribe bus:publish bus:admin');
const refresh = keepFresh(async () => {
  const under = filter.value.trim().replace(/^\/$/, '');
  ({ buses, total } = await list(under, MAX_DRAWN));
  shownUnder = under;
  selected = buses.find((bus) => bus.id === selected?.id) ?? selected;
  draw();
}, 500);
filter.addEventListener('input', refresh);

onSubmit('empty', async () => {
  for (const [path, bandwidth] of Object.entries(SAMPLE)) {
    await call('POST', 'v1/buses', { path, bandwidth });
  }
  await refresh();
  await select(drawnAt('/ship/bridge/radar'));
  field('publish', 'size').value = '1000';
});

onSubmit('publish', async ({ bus, topic, data, size, within }) => {
  const message = { bus, topic, size: optionalNumber(size), within: within || undefined };
  const { id } = await call('POST', 'v1/messages', withData(message, data));
  follow(drawing, id);
});

onSubmit('create', async ({ path, world, bandwidth }) => {
  const [known] = (await list(path, 1)).buses;
  const bus = await change('POST', 'v1/buses', {
    path,
    world: world || undefined,
    bandwidth: optionalNumber(bandwidth),
  });
  await select(bus);
  return known?.id === bus.id ? `${bus.path} exists already.` : `Created ${bus.path}.`;
});

onSubmit('attach', async ({ a, b }) => {
  const { child } = await change('POST', 'v1/attach', { a, b });
  return `Attached as ${child.path}.`;
});

onSubmit('detach', async ({ bus, name }) => {
  const root = await change('POST', 'v1/detach', { bus, name: name || undefined });
  return `Detached as ${root.path}.`;
});

onSubmit('edit', async ({ bus, bandwidth }, button) => {
  // By its id, as a proxy may undo the escaped slashes of a path.
  const [listed] = bus ? (await list(bus, 1)).buses : [];
  const id = drawnAt(bus)?.id ?? listed?.id ?? bus;
  if (button === 'delete') {
    await change('DELETE', `v1/buses/${encodeURIComponent(id)}`);
    selected = selected?.id === id ? undefined : selected;
    return `Deleted ${bus}.`;
  }
  await change('PATCH', `v1/buses/${encodeURIComponent(id)}`, { bandwidth: optionalNumber(bandwidth) ?? null });
  return `Changed ${bus}.`;
});

/** @type {typeof call} */
async function change(method, path, body) {
  const answer = await call(method, path, body);
  await refresh();
  return answer;
}

/**
 * @param {string} under a path, or empty for all
 * @param {number} limit
 * @returns {Promise<{buses: Bus[], total: number}>} none if the path names no bus that this token may see
 */
async function list(under, limit) {
  const query = new URLSearchParams({ limit: String(limit), ...(under && { under }) });
  try {
    return await call('GET', `v1/buses?${query}`);
  } catch (error) {
    if (under && isRefusal(error) && /** @type {ShardwireError} */ (error).status !== 401) {
      return { buses: [], total: 0 };
    }
    throw error;
  }
}

/** @param {string} path */
function drawnAt(path) {
  return buses.find((bus) => bus.path === path);
}

function draw() {
  const drawn = [...buses].sort((a, b) => a.path.localeCompare(b.path));
  const note = noteOnDrawing();
  show(byId('bus-count'), count(total, 'bus', 'buses'));
  show(byId('arrivals-title'), selected && `on ${selected.path}, in the world ${selected.world}`);
  show(byId('forest-note'), note);
  show(
    byId('paths'),
    drawn.map((bus) => h('option', { value: bus.path })),
  );
  byId('empty').hidden = buses.length > 0 || shownUnder !== '';
  byId('forest').hidden = drawn.length === 0;
  byId('forest-note').hidden = !note;
  drawing.draw(drawn, selected?.id);
}

function noteOnDrawing() {
  if (total > buses.length) {
    return `Only the first ${MAX_DRAWN} buses are drawn. Give a path above to see others.`;
  }
  return buses.length === 0 && shownUnder ? 'No bus has that path.' : '';
}

/** @param {Bus | undefined} bus */
async function select(bus) {
  if (!bus) {
    return;
  }
  for (const [form, name] of Object.entries({ publish: 'bus', attach: 'a', detach: 'bus', edit: 'bus' })) {
    field(form, name).value = bus.path;
  }
  field('edit', 'bandwidth').value = String(bus.bandwidth ?? '');
  if (selected?.id !== bus.id) {
    selected = bus;
    draw();
    arrivals ??= new Arrivals((messageId) => follow(drawing, messageId));
    await arrivals.listenTo(bus.id);
  }
}

/** @param {string} text */
function optionalNumber(text) {
  return text === '' ? undefined : Number(text);
}
