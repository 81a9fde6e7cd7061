import { get, serviceUrl, token } from './api.js';
import { byId, h } from './dom.js';
import { describe } from './errors.js';
import { json, number } from './format.js';
import { readOn, summaryOf } from './history.js';
import { goToJourney } from './journey.js';
import { BusClient } from './js/src/index.js';
import { MAX_LIMIT, PagedList } from './lists.js';
import { throttled } from './live.js';
import { messageRow } from './messages.js';
import { onSelection, requireBus, selectedBus } from './selection.js';

/** @import { History } from './history.js' */
/** @import { Message, Subscription } from './js/src/index.js' */

/** @typedef {Message & {at: string}} Arrival */
/**
 * What the page knows of the selected bus.
 *
 * @typedef {object} Known
 * @property {History<Arrival>} history
 * @property {Arrival[]} transient newest first
 * @property {number} transientCount
 * @property {boolean} [wasAway] whether the list has been out of sight
 */
/** @typedef {{into: Known, subscription?: Promise<Subscription | void>, failure?: string}} Listening */

const MAX_TRANSIENT = 1_000;
const RESUBSCRIBE_MS = 5_000;

let known = nothing();
/** @type {BusClient | undefined} made once the service has let this page in */
let client;
/** @type {Listening | undefined} */
let listening;
let isPanelOpen = true;
let isSocketDown = false;

/** The log has the true times. The socket only adds transient messages, and says when to read again. */
export const arrivals = new PagedList(byId('arrivals'), {
  empty: () =>
    summaryOf(known.history, 1).isSearching
      ? ''
      : 'The log holds nothing that reached this bus under its present path.',
  async load(limit) {
    const mine = known;
    const query = { bus: requireBus().id, limit: Math.min(limit, MAX_LIMIT) };
    mine.history = await readOn(mine.history, limit, (range) => get(['arrivals'], { ...query, ...range }));
    const logged = summaryOf(mine.history, limit);
    const all = [...logged.arrivals, ...mine.transient].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
    const notes = [
      logged.isSearching && 'Still searching the log.',
      mine.transientCount > MAX_TRANSIENT && `Only the last ${number(MAX_TRANSIENT)} transient messages are kept.`,
      mine.wasAway && 'Transient messages are missed while this list is out of sight.',
      isSocketDown && "Transient messages are missed while this page's socket is down.",
      listening?.failure && `Transient messages are missed, as this page is not subscribed: ${listening.failure}`,
    ];
    return {
      items: all.slice(0, limit),
      more: all.length > limit || logged.hasOlder,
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

const readSoon = throttled(() => listening && arrivals.update(), 150);

onSelection(({ isOther }) => {
  if (isOther) {
    known = nothing();
    listenIfSeen();
  }
});
document.addEventListener('visibilitychange', listenIfSeen);

/** @param {boolean} isOpen */
export function setArrivalsOpen(isOpen) {
  isPanelOpen = isOpen;
  listenIfSeen();
}

/** A subscription brings all of a bus's traffic, so the page has one only while somebody looks. */
function listenIfSeen() {
  const bus = selectedBus();
  const isSeen = bus && isPanelOpen && !document.hidden;
  if (listening && !(isSeen && listening.into === known)) {
    listening.into.wasAway = true;
    listening.subscription?.then((earlier) => earlier?.unsubscribe());
    listening = undefined;
  }
  if (isSeen && !listening) {
    listening = { into: known };
    subscribe(listening);
  }
}

/** @param {Listening} mine */
function subscribe(mine) {
  mine.subscription = (client ??= connect())
    .subscribe({ bus: requireBus().id }, (message) => note(message, mine.into))
    .then(
      (made) => {
        mine.failure = undefined;
        return made;
      },
      (error) => lose(mine, error),
    );
}

/**
 * @param {Listening} mine
 * @param {unknown} error
 */
function lose(mine, error) {
  mine.failure = describe(error);
  readSoon();
  setTimeout(() => mine === listening && subscribe(mine), RESUBSCRIBE_MS);
}

function connect() {
  const made = new BusClient({ url: serviceUrl, token: token() });
  made.on('error', () => (isSocketDown = !made.isConnected));
  made.on('connected', (isUp) => (isSocketDown = !isUp));
  made.on('gap', readSoon);
  made.on('ended', ({ error }) => listening && lose(listening, error));
  return made;
}

/**
 * @param {Message} message
 * @param {Known} into
 */
function note(message, into) {
  if (message.transient) {
    // It is never replayed, so it arrives now.
    into.transient.unshift({ ...message, cursor: `transient ${++into.transientCount}`, at: new Date().toISOString() });
    into.transient.splice(MAX_TRANSIENT);
  }
  readSoon();
}

/** @returns {Known} */
function nothing() {
  return { history: { parts: [] }, transient: [], transientCount: 0 };
}
