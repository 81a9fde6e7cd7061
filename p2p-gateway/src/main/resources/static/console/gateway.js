import { call, isRefusal, withData } from './api.js';
import { badge, byId, field, h, show } from './dom.js';
import { number } from './format.js';
import { showLayers, showProgress } from './layers.js';
import { describe, keepFresh, onSubmit, startPage } from './page.js';
import { connectAs } from './receiver.js';

/** @typedef {{id: string, hosted: boolean, connected: boolean, socket?: string, throttle?: string}} PeerView */

const MAX_PEERS = 200;
const PROGRESS_MS = 200;
const MAY_HAVE_ARRIVED = ['link-lost', 'unavailable'];
const SAMPLE = { sender: 'Éowyn-Sample', target: 'Faramir-Sample' };

/** Long enough to outlast the wow throttle's burst by a few seconds. */
const LONG_VALUE = JSON.stringify({
  name: 'Éowyn',
  level: 60,
  mounted: true,
  journal: Array.from({ length: 90 }, (_, day) => ({ day: day + 1, note: 'Rode east; the road was clear.' })),
});

/** Counts the values shown, so that an earlier message's progress stops being drawn. */
let shown = 0;

startPage('P2P gateway', 'peer:admin');
const refresh = keepFresh(async () => {
  const { peers, next } = await call('GET', `v1/peers?limit=${MAX_PEERS}`);
  showPeers(peers, next !== undefined);
}, 1_000);

byId('long-value').addEventListener('click', fillInLongValue);

onSubmit('add', async ({ peer, throttle }, button) => {
  const known = await find(peer);
  if (button === 'host') {
    await call('PUT', pathOf(peer), { throttle, ignore: known?.ignore });
    field('send', 'sender').value = peer;
  } else if (!known || confirm(`Connecting as ${peer} replaces its connection and empties any inbox of it. Go on?`)) {
    await connectAs(peer);
    field('send', 'target').value = peer;
  }
  await refresh();
});

onSubmit('send', async ({ sender, target, prefix, data, priority, interface: via }, button) => {
  if (button === 'send' && !sender) {
    throw new Error('Name the hosted peer that sends it. You can host one above.');
  }
  const inspection = await call('POST', 'v1/inspect', withData({ prefix }, data));
  const mine = ++shown;
  showLayers(inspection, data);
  show(
    byId('route'),
    button === 'send' && [h('bdi', {}, sender), ' → ', h('bdi', {}, via === 'network' ? target : via)],
  );
  if (button === 'send') {
    track(mine, sender, withData({ target: target || undefined, prefix, priority, interface: via }, data));
  }
});

onSubmit('empty', async () => {
  await call('PUT', pathOf(SAMPLE.sender), { throttle: 'wow' });
  await connectAs(SAMPLE.target);
  await refresh();
  Object.entries(SAMPLE).forEach(([name, id]) => (field('send', name).value = id));
  fillInLongValue();
  /** @type {HTMLElement} */ (byId('send').querySelector('button')).click();
});

/**
 * Sends a message, and shows its progress until it has an outcome.
 *
 * @param {number} mine
 * @param {string} sender
 * @param {string} body
 */
async function track(mine, sender, body) {
  let status = { id: '', state: 'sending', packetsSent: 0, code: '' };
  try {
    status = await call('POST', `${pathOf(sender)}/messages?wait=0`, body);
    while (mine === shown) {
      showProgress(MAY_HAVE_ARRIVED.includes(status.code) ? { ...status, state: 'unknown' } : status);
      if (status.state !== 'sending') {
        return;
      }
      await new Promise((resolve) => setTimeout(resolve, PROGRESS_MS));
      status = await call('GET', `${pathOf(sender)}/messages/${encodeURIComponent(status.id)}`);
    }
  } catch (error) {
    if (mine === shown) {
      const state = !status.id && isRefusal(error) ? 'failed' : 'unknown';
      showProgress({ ...status, state, detail: describe(error) });
    }
  }
}

/**
 * @param {PeerView[]} peers
 * @param {boolean} hasMore
 */
function showPeers(peers, hasMore) {
  const options = (/** @type {PeerView[]} */ some) => some.map(({ id }) => h('option', { value: id }));
  show(byId('peer-count'), hasMore ? `the first ${number(peers.length)}` : number(peers.length));
  show(byId('peers'), peers.map(peerRow));
  show(byId('peer-ids'), options(peers));
  show(byId('hosted-ids'), options(peers.filter((peer) => peer.hosted)));
}

/** @param {PeerView} peer */
function peerRow({ id, hosted, connected, socket, throttle }) {
  return h(
    'li',
    {},
    h('b', { className: 'grow' }, id),
    hosted && badge(throttle === 'wow' ? 'hosted · wow' : 'hosted', 'accent'),
    connected && badge(`${socket} socket`, 'good'),
    hosted && h('button', { className: 'link', onclick: () => remove(id) }, 'Remove'),
  );
}

/** @param {string} id */
async function remove(id) {
  if (confirm(`Remove ${id} with its inbox?`)) {
    await call('DELETE', pathOf(id)).catch((error) => alert(describe(error)));
    await refresh();
  }
}

/** @param {string} id */
function find(id) {
  return call('GET', pathOf(id)).catch((error) => (error.status === 404 ? undefined : Promise.reject(error)));
}

function fillInLongValue() {
  field('send', 'prefix').value = 'PROFILE';
  field('send', 'data').value = LONG_VALUE;
}

/** @param {string} id */
function pathOf(id) {
  return `v1/peers/${encodeURIComponent(id)}`;
}
