import { call, get, url } from './api.js';
import { confirmed } from './dialogs.js';
import { byId, h, show } from './dom.js';
import { count } from './format.js';
import { actionButton, changesIn, field, form, onSubmit, optionalNumber, showIn } from './forms.js';
import { links } from './frame.js';
import { onSelection, requireBus } from './selection.js';
import { linkOf } from './shapes.js';
import { drawBranch, goTo } from './trees.js';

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

/** @type {string | undefined} */
let gatewayUrl;
links.then(({ gateway }) => (gatewayUrl = gateway));

// These forms have no field for the bus. They act on the selected one, by its id, wherever it has moved.
onSelection(({ bus, isOther }) => {
  byId('selected').hidden = !bus;
  byId('unselected').hidden = Boolean(bus);
  show(byId('selected-title'), bus ? h('bdi', {}, bus.path) : 'Selected bus');
  if (isOther) {
    ['link', 'rename', 'attach', 'detach'].forEach((id) => form(id).reset());
  }
  if (bus) {
    showIn('link', bus);
    showIn('rename', bus);
    show(
      byId('selected-actions'),
      actionButton('Draw only this branch', () => drawBranch(bus)),
      gatewayUrl && h('a', { href: `${gatewayUrl}#${new URLSearchParams({ group: bus.path })}` }, 'Its group'),
      actionButton('Delete', deleteBranch, { className: 'link bad' }),
    );
  }
});

onSubmit('empty', async () => {
  for (const [path, bandwidth] of Object.entries(SAMPLE)) {
    await call('POST', 'v1/buses', { path, bandwidth });
  }
  await goTo((await get(['buses'], { under: '/ship/bridge/radar' })).buses[0]);
  field('publish', 'size').value = '1000';
});

onSubmit('create', async ({ path, world, bandwidth }) => {
  const known = await get(['buses'], { under: path, limit: 1 }).catch(() => undefined);
  const bus = await call('POST', 'v1/buses', { path, world: world || undefined, bandwidth: optionalNumber(bandwidth) });
  await goTo(bus);
  return known?.buses[0].id === bus.id ? `${bus.path} exists already, and is unchanged.` : `Created ${bus.path}.`;
});

onSubmit('link', async () => {
  const bus = await call('PATCH', url(['buses', requireBus().id]), changesIn('link'));
  showIn('link', bus);
  form('link').reset();
  return `Saved the link of ${bus.path}, for simulated messages: ${linkOf(bus)}.`;
});

onSubmit('rename', async ({ name }) => {
  const { path } = await call('PATCH', url(['buses', requireBus().id]), { name });
  form('rename').reset();
  return `Renamed to ${path}.`;
});

onSubmit('attach', async ({ parent }) => {
  const { child } = await call('POST', 'v1/attach', { parent, child: requireBus().id });
  form('attach').reset();
  await goTo(child);
  return `Attached as ${child.path}.`;
});

onSubmit('detach', async ({ name }) => {
  const root = await call('POST', 'v1/detach', { bus: requireBus().id, name: name || undefined });
  form('detach').reset();
  await goTo(root);
  return `Detached as ${root.path}.`;
});

async function deleteBranch() {
  const { buses, total } = await get(['buses'], { under: requireBus().id, limit: 1 });
  const [{ id, path }] = buses;
  const branch = total > 1 ? `${path} and the ${count(total - 1, 'bus', 'buses')} below it` : path;
  const consequence = 'Subscriptions there end. Retained values, queues and roles in groups are lost for good.';
  if (await confirmed(`Delete ${branch}?`, consequence, 'Delete')) {
    await call('DELETE', url(['buses', id], { recursive: true }));
    // The button goes with the bus.
    Object.assign(byId('selected-card'), { tabIndex: -1 }).focus({ preventScroll: true });
    return `Deleted ${branch}.`;
  }
}
