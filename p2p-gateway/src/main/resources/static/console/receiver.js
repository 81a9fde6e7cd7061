import { serviceUrl, token } from './api.js';
import { confirmed } from './dialogs.js';
import { byId, h, show } from './dom.js';
import { actionButton, field } from './forms.js';
import { findPeer } from './hosting.js';
import { incomingRow } from './inbox.js';
import { Peer } from './js/src/index.js';
import { MAX_LIMIT, PagedList } from './lists.js';
import { throttled } from './live.js';

/** @import { Incoming } from './js/src/index.js' */

/**
 * This page as one peer. What it has received goes with it, and so never stands under another's name.
 *
 * @typedef {object} Connection
 * @property {Peer} peer
 * @property {{message: Incoming, key: string, at?: string}[]} received newest first
 * @property {number} total
 * @property {string} [end] why it is over
 * @property {string} [note]
 */

/** @type {Connection | undefined} */
let connection;

const list = new PagedList(byId('received'), {
  empty: () =>
    connection ? 'Nothing has arrived.' : 'Connect this page as a peer, and what is sent to it appears here.',
  load: (limit) => ({
    items: connection?.received.slice(0, limit) ?? [],
    total: connection?.total,
    isCapped: limit >= MAX_LIMIT,
    note: connection?.note,
  }),
  row: ({ message, key, at }) => incomingRow(message, key, at),
});
const drawSoon = throttled(draw, 50);
draw();

/** @returns {string | undefined} */
export function connectedAs() {
  return connection?.end ? undefined : connection?.peer.id;
}

/**
 * Makes this page a peer that takes every prefix, in place of the one that it was.
 *
 * @param {string} id
 */
export async function connectAs(id) {
  const isTaken = id !== connectedAs() && (await findPeer(id))?.connected;
  const consequence = 'It is connected elsewhere. That connection is closed, and does not come back by itself.';
  if (isTaken && !(await confirmed(`Connect this page as ${id}?`, consequence, 'Connect'))) {
    return;
  }
  connection?.peer.close();
  const mine = connect(id);
  connection = mine;
  list.clear();
  draw();
  await mine.peer.ready.catch((error) => {
    end(mine, 'refused');
    throw error;
  });
  draw();
  field('send', 'target').value ||= id;
  return `Connected as ${id}.`;
}

export function disconnect() {
  if (connection) {
    end(connection, 'disconnected');
    return `Disconnected from ${connection.peer.id}.`;
  }
}

/** @param {string} id */
function connect(id) {
  const peer = new Peer({ url: serviceUrl, token: token(), id });
  /** @type {Connection} */
  const made = { peer, received: [], total: 0 };
  peer.handle('*', (_data, _sender, message) => {
    // Mail may have waited in its inbox for any time, and does not say when it was sent.
    const at = message.cursor === undefined ? new Date().toISOString() : undefined;
    made.received.unshift({ message, key: String(++made.total), at });
    made.received.splice(MAX_LIMIT);
    drawSoon();
    // A message stays in its inbox until its handler is done. This one never is, so looking takes nobody's mail.
    return message.cursor === undefined ? undefined : new Promise(() => {});
  });
  peer.on('connected', drawSoon);
  peer.on('superseded', () => end(made, 'replaced by another connection'));
  peer.on('removed', ({ code, reason }) => end(made, reason ? `${code}: ${reason}` : code));
  peer.on('gap', () => {
    made.note = 'Some messages may be missing.';
    drawSoon();
  });
  return made;
}

/**
 * @param {Connection} ended
 * @param {string} why
 */
function end(ended, why) {
  ended.end ??= why;
  ended.peer.close();
  draw();
}

function draw() {
  const state = connection?.end ?? (connection?.peer.isConnected ? '' : 'connecting');
  show(
    byId('receiver'),
    connection && h('small', {}, 'as ', h('bdi', {}, connection.peer.id), state && `, ${state}`),
    connectedAs() && actionButton('Disconnect', disconnect),
  );
  list.update();
}
