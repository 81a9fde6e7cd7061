import { call, get, isOutage, pause, untilAnswered, url, withData } from './api.js';
import { byId } from './dom.js';
import { describe } from './errors.js';
import { count, number } from './format.js';
import { field, form, onSubmit } from './forms.js';
import { host } from './hosting.js';
import { ShardwireError } from './js/src/index.js';
import { Layers } from './layers.js';
import { refresh } from './live.js';
import { connectAs } from './receiver.js';
import { Sends } from './sends.js';

/** @import { Outcome } from './sends.js' */

/**
 * @typedef {object} Status
 * @property {string} id
 * @property {'sending' | 'delivered' | 'printed' | 'failed'} state
 * @property {number} packets
 * @property {number} packetsSent
 * @property {string} [code]
 * @property {string} [detail]
 */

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

const sends = new Sends('send');

byId('long-value').addEventListener('click', fillInLongValue);

onSubmit(
  'send',
  async ({ sender, target, prefix, data, priority, interface: via }, button) => {
    const bodyWith = withData({ prefix }, data);
    const inspect = () => call('POST', 'v1/inspect', bodyWith({}));
    if (button === 'inspect') {
      const inspection = await inspect();
      new Layers(data).draw(inspection);
      byId('layers-card').scrollIntoView({ block: 'nearest' });
      return;
    }
    if (!sender) {
      throw new Error('“From a hosted peer” is empty. Press “Host it” to get one.');
    }
    const route = `${sender} → ${via === 'network' ? target : via}`;
    const layers = new Layers(data, route);
    // The send reports whatever is wrong with the value.
    untilAnswered(inspect).then(
      (inspection) => layers.draw(inspection),
      () => layers.drawNothing(),
    );
    const message = { target: target || undefined, priority, interface: via };
    sends.send(
      `${prefix}: ${route}`,
      (key, report) => post(sender, bodyWith({ ...message, key }), report, layers),
      (outcome) => layers.showOutcome(outcome),
    );
  },
  { refreshes: false },
);

onSubmit('empty', async () => {
  await host(SAMPLE.sender, 'wow');
  await connectAs(SAMPLE.target);
  Object.entries(SAMPLE).forEach(([name, id]) => (field('send', name).value = id));
  fillInLongValue();
  form('send').requestSubmit();
});

/**
 * Posts a message, and follows it to its outcome.
 *
 * @param {string} sender
 * @param {string} body
 * @param {(sofar: Outcome) => void} report
 * @param {Layers} layers
 * @returns {Promise<Outcome>}
 */
async function post(sender, body, report, layers) {
  /** @type {Status} */
  let status = await call('POST', url(['peers', sender, 'messages'], { wait: PROGRESS_MS / 1000 }), body);
  while (status.state === 'sending') {
    layers.packetsSent = status.packetsSent;
    report({ state: 'sending', detail: progressOf(status) });
    await pause(PROGRESS_MS);
    status = await untilAnswered(() => readStatus(sender, status.id, report));
  }
  layers.packetsSent = status.packetsSent;
  if (status.state === 'failed') {
    throw new ShardwireError({ ...status, status: MAY_HAVE_ARRIVED.includes(status.code ?? '') ? 503 : 400 });
  }
  refresh();
  return { state: status.state, detail: progressOf(status) };
}

/**
 * @param {string} sender
 * @param {string} id
 * @param {(sofar: Outcome) => void} report
 * @returns {Promise<Status>}
 */
function readStatus(sender, id, report) {
  return get(['peers', sender, 'messages', id]).catch((error) => {
    if (isOutage(error)) {
      report({ state: 'unconfirmed', detail: `${describe(error)} This page will catch up.` });
    }
    throw Object.assign(error, { uncertain: true });
  });
}

/** @param {Status} status */
function progressOf({ packets, packetsSent }) {
  return `${number(packetsSent)} of ${count(packets, 'packet')} sent`;
}

function fillInLongValue() {
  field('send', 'prefix').value = 'PROFILE';
  field('send', 'data').value = LONG_VALUE;
}
