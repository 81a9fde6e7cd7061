import { call } from './api.js';
import { badge, byId, h, show } from './dom.js';
import { duration, number } from './format.js';
import { describe } from './page.js';

/** @import { Drawing, Mark } from './drawing.js' */

/** @typedef {{bus: string, from?: string, at?: string, afterMs?: number, reason?: string}} Visit */
/**
 * @typedef {object} Trace
 * @property {string} topic
 * @property {number} size
 * @property {Visit[]} reached
 * @property {Visit[]} pending
 * @property {Visit[]} dropped
 * @property {boolean} partial
 */

/** Real data arrives everywhere at once, so the picture is slowed to this. The times shown are the true ones. */
const HOP_MS = 400;
const MAX_ROWS = 200;
const TONES = /** @type {const} */ ({ reached: 'good', carrying: 'warn', dropped: 'bad' });

let followed = 0;

/**
 * Follows one message's trace to its end, or until another is followed.
 *
 * @param {Drawing} drawing
 * @param {string} messageId
 */
export async function follow(drawing, messageId) {
  const mine = ++followed;
  /** @type {Map<string, Mark>} in the order in which the picture got there */
  const marks = new Map();
  /** @type {Set<string>} the buses that a dot has left for */
  const underway = new Set();
  for (let moving = true; moving;) {
    const trace = await call('GET', `v1/messages/${encodeURIComponent(messageId)}`).catch((error) => error);
    if (mine !== followed) {
      return;
    }
    if (trace instanceof Error) {
      show(byId('journey-title'), describe(trace));
      return;
    }
    moving = step(drawing, trace, marks, underway) || trace.pending.length > 0;
    drawing.mark(marks);
    list(trace, marks);
    await new Promise((resolve) => setTimeout(resolve, HOP_MS));
  }
}

/**
 * Marks the buses at which a dot has arrived, and sends dots on from those that have passed the message on.
 *
 * @param {Drawing} drawing
 * @param {Trace} trace
 * @param {Map<string, Mark>} marks
 * @param {Set<string>} underway
 * @returns {boolean} whether the picture is still behind the trace
 */
function step(drawing, trace, marks, underway) {
  const known = marksOf(trace);
  for (const [bus, mark] of known) {
    // A token narrowed to a subtree is not told of the buses outside it.
    if (underway.has(bus) || !known.has(mark.from ?? '')) {
      marks.set(bus, mark);
    }
  }
  for (const [bus, { from = '' }] of known) {
    if (!underway.has(bus) && marks.get(from)?.state === 'reached') {
      underway.add(bus);
      drawing.travel(from, bus, HOP_MS);
    }
  }
  return marks.size < known.size;
}

/**
 * @param {Trace} trace
 * @returns {Map<string, Mark>}
 */
function marksOf({ reached, pending, dropped }) {
  const time = (/** @type {Visit} */ visit) => duration(visit.afterMs ?? 0);
  /** @type {(visit: Visit, state: Mark['state'], label: string) => [string, Mark]} */
  const entry = ({ bus, from }, state, label) => [bus, { from, state, label }];
  return new Map([
    ...reached.map((visit) => entry(visit, 'reached', time(visit))),
    ...pending.filter((visit) => visit.at).map((visit) => entry(visit, 'carrying', `due at ${time(visit)}`)),
    ...dropped.map((visit) => entry(visit, 'dropped', visit.reason ?? 'dropped')),
  ]);
}

/**
 * @param {Trace} trace
 * @param {Map<string, Mark>} marks
 */
function list({ topic, size, partial }, marks) {
  show(
    byId('journey-title'),
    h('bdi', {}, topic),
    size > 0 ? ` · size ${number(size)}` : ' · real data, shown slowed',
    partial && ' · partial, as buses may have moved since',
  );
  show(
    byId('journey'),
    [...marks].slice(0, MAX_ROWS).map(([bus, { from, state, label }]) => {
      const direction = from === undefined ? 'sent' : bus.length > from.length ? '↓ down' : '↑ up';
      return h(
        'li',
        {},
        h('span', { className: 'grow mono' }, bus),
        h('small', {}, direction),
        badge(label, TONES[state]),
      );
    }),
  );
}
