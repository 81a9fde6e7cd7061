import { get, serviceUrl, token } from './api.js';
import { byId, h } from './dom.js';
import { json, number } from './format.js';
import { goToJourney } from './journey.js';
import { BusClient } from './js/src/index.js';
import { MAX_LIMIT, PagedList } from './lists.js';
import { throttled } from './live.js';
import { messageRow } from './messages.js';
import { onSelection, requireBus } from './selection.js';

/** @import { Message, Subscription } from './js/src/index.js' */

/** @typedef {Message & {at: string}} Arrival */
/**
 * What the page has read of the selected bus's log, without a gap.
 *
 * @typedef {object} Logged
 * @property {Arrival[]} arrivals newest first
 * @property {string} [cursor] where newer ones begin
 * @property {string} [next] where older ones begin
 * @property {number} limit under which they were read
 */

const MAX_TRANSIENT = 1_000;

/** @type {{logged: Logged, transient: Arrival[], transientCount: number}} */
let known = nothing();
/** @type {BusClient | undefined} made once the service has let this page in */
let client;
/** @type {Promise<Subscription | void> | undefined} */
let subscription;
let isSocketDown = false;

/** The log has the true times. The socket only adds transient messages, and says when to read again. */
export const arrivals = new PagedList(byId('arrivals'), {
  empty: 'The log holds nothing that reached this bus under its present path.',
  async load(limit) {
    const mine = known;
    const logged = await readLog(requireBus().id, mine.logged, limit);
    mine.logged = logged;
    const all = [...logged.arrivals, ...mine.transient].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
    const notes = [
      mine.transientCount > MAX_TRANSIENT && `Only the last ${number(MAX_TRANSIENT)} transient messages are kept.`,
      isSocketDown && "Transient messages are missed while this page's socket is down.",
    ];
    return {
      items: all.slice(0, limit),
      more: all.length > limit || !!logged.next,
      note: notes.filter(Boolean).join(' '),
    };
  },
  row: ({ id, cursor, at, topic, sender, subject, size, atMs, headers, data, transient }) =>
    messageRow(
      {
        key: cursor,
        name: topic,
        origin: `from ${sender}${subject ? ` by ${subject}` : ''}`,
        data,
        at,
        facts: {
          From: sender,
          Subject: subject,
          Arrived: at,
          Id: id,
          Size: size || undefined,
          "World's clock": atMs === undefined ? undefined : `${number(atMs)} ms`,
          Headers: headers && json(headers),
        },
      },
      // A transient message is stored nowhere, so it has no trace.
      transient
        ? h('small', {}, 'transient')
        : h('button', { className: 'link', onclick: () => goToJourney(id) }, 'Trace'),
    ),
});

let isReading = false;
const readSoon = throttled(async () => {
  // On a busy bus, each reading would make the one before it out of date before it is shown.
  if (!isReading && byId('arrivals').checkVisibility()) {
    isReading = true;
    await arrivals.update();
    isReading = false;
  }
}, 150);

onSelection(({ bus, isOther }) => {
  if (isOther) {
    const mine = nothing();
    known = mine;
    subscription?.then((earlier) => earlier?.unsubscribe());
    // The list reports a refusal, as its own call needs the same rights.
    subscription =
      bus && (client ??= connect()).subscribe({ bus: bus.id }, (message) => note(message, mine)).catch(() => {});
  }
});

function connect() {
  const made = new BusClient({ url: serviceUrl, token: token() });
  made.on('error', () => (isSocketDown = !made.isConnected));
  made.on('connected', (isUp) => (isSocketDown = !isUp));
  made.on('gap', readSoon);
  made.on('ended', readSoon);
  return made;
}

/**
 * @param {Message} message
 * @param {typeof known} into
 */
function note(message, into) {
  if (message.transient) {
    // It is never replayed, so it arrives now.
    into.transient.unshift({ ...message, cursor: `transient ${++into.transientCount}`, at: new Date().toISOString() });
    into.transient.splice(MAX_TRANSIENT);
  }
  readSoon();
}

/**
 * Adds what is new, and older ones if the limit has been raised.
 *
 * @param {string} bus
 * @param {Logged} before
 * @param {number} limit
 * @returns {Promise<Logged>}
 */
async function readLog(bus, before, limit) {
  const read = (/** @type {object} */ range) => get(['arrivals'], { bus, limit: Math.min(limit, MAX_LIMIT), ...range });
  const newer = await read({ after: before.cursor });
  const joinsUp = !newer.next && !newer.missed;
  let all = joinsUp ? [...newer.arrivals, ...before.arrivals] : newer.arrivals;
  let next = joinsUp ? before.next : newer.next;
  if (next && all.length < limit && limit > before.limit) {
    const older = await read({ before: next });
    [all, next] = [[...all, ...older.arrivals], older.next];
  }
  return {
    arrivals: all.slice(0, limit),
    next: all.length > limit ? all[limit - 1].cursor : next,
    cursor: newer.cursor,
    limit,
  };
}

/** @returns {{logged: Logged, transient: Arrival[], transientCount: number}} */
function nothing() {
  return { logged: { arrivals: [], limit: 0 }, transient: [], transientCount: 0 };
}
