import { call, withData } from './api.js';
import { Arrivals } from './arrivals.js';
import { byId, field, h, show } from './dom.js';
import { Drawing } from './drawing.js';
import { count } from './format.js';
import { follow } from './journey.js';
import { keepFresh, onSubmit, startPage } from './page.js';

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
const drawing = new Drawing(byId('forest'), select);

/** @type {Bus[]} */
let buses = [];
/** @type {string | undefined} */
let selectedId;
/** @type {Arrivals | undefined} made once the service has let this page in */
let arrivals;

startPage('Bus router', 'bus:subscribe bus:publish bus:admin');
const refresh = keepFresh(async () => {
  buses = (await call('GET', 'v1/buses')).buses;
  draw();
}, 500);
filter.addEventListener('input', draw);

onSubmit('empty', async () => {
  for (const [path, bandwidth] of Object.entries(SAMPLE)) {
    await call('POST', 'v1/buses', { path, bandwidth });
  }
  await refresh();
  await select('/ship/bridge/radar');
  field('publish', 'size').value = '1000';
});

onSubmit('publish', async ({ bus, topic, data, size, within }) => {
  const message = { bus, topic, size: optionalNumber(size), within: within || undefined };
  const { id } = await call('POST', 'v1/messages', withData(message, data));
  follow(drawing, id);
});

onSubmit('create', async ({ path, bandwidth }) => {
  const known = new Set(buses.map((bus) => bus.id));
  const bus = await change('POST', 'v1/buses', { path, bandwidth: optionalNumber(bandwidth) });
  await select(bus.path);
  return known.has(bus.id) ? `${bus.path} exists already.` : `Created ${bus.path}.`;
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
  const id = buses.find(({ path }) => path === bus)?.id ?? bus;
  if (button === 'delete') {
    await change('DELETE', `v1/buses/${encodeURIComponent(id)}`);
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

function draw() {
  const under = filter.value.trim().normalize().replace(/^\/?/, '/');
  const matching = buses.filter((bus) => bus.path.startsWith(under));
  const drawn = matching.slice(0, MAX_DRAWN).sort((a, b) => a.path.localeCompare(b.path));
  const selected = buses.find((bus) => bus.id === selectedId);
  const note = noteOn(matching.length);
  show(byId('bus-count'), count(buses.length, 'bus', 'buses'));
  show(byId('arrivals-title'), selected && `on ${selected.path}`);
  show(byId('forest-note'), note);
  show(
    byId('paths'),
    drawn.map((bus) => h('option', { value: bus.path })),
  );
  byId('empty').hidden = buses.length > 0;
  byId('forest').hidden = drawn.length === 0;
  byId('forest-note').hidden = !note;
  drawing.draw(drawn, selectedId);
}

/** @param {number} matching */
function noteOn(matching) {
  if (matching > MAX_DRAWN) {
    return `Only the first ${MAX_DRAWN} buses are drawn. Give a path above to see others.`;
  }
  return matching === 0 && buses.length > 0 ? 'No bus is under that path.' : '';
}

/** @param {string} path */
async function select(path) {
  const bus = buses.find((candidate) => candidate.path === path);
  if (!bus) {
    return;
  }
  for (const [form, name] of Object.entries({ publish: 'bus', attach: 'a', detach: 'bus', edit: 'bus' })) {
    field(form, name).value = path;
  }
  field('edit', 'bandwidth').value = String(bus.bandwidth ?? '');
  if (selectedId !== bus.id) {
    selectedId = bus.id;
    draw();
    arrivals ??= new Arrivals((messageId) => follow(drawing, messageId));
    await arrivals.listenTo(bus.id);
  }
}

/** @param {string} text */
function optionalNumber(text) {
  return text === '' ? undefined : Number(text);
}
