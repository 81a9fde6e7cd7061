import { get, isOutage, pause, untilAnswered } from './api.js';
import { badge, byId, h, show } from './dom.js';
import { describe } from './errors.js';
import { duration, number } from './format.js';
import { PagedList, firstOf, isLarge } from './lists.js';
import { untilSeen } from './live.js';
import { drawing } from './trees.js';

/** @import { Mark } from './shapes.js' */

/** @typedef {{bus: string, from?: string, at?: string, afterMs?: number, reason?: string}} Visit */
/**
 * @typedef {object} Trace
 * @property {string} topic
 * @property {number} size
 * @property {Visit[]} reached in order of time
 * @property {Visit[]} pending with a time once the message is queued there
 * @property {Visit[]} dropped
 * @property {boolean} partial
 */
/** @typedef {Omit<Mark, 'state'> & {bus: string, state: Mark['state'] | 'ahead'}} Stop */

/** Real data arrives everywhere at once, so the picture is slowed to this. The list and its times are the true ones. */
const HOP_MS = 400;
/** How long it waits to read a trace again, once the picture has caught up. */
const POLL_MS = { small: 1_000, large: 5_000 };
const TONES = /** @type {const} */ ({ reached: 'good', carrying: 'warn', ahead: 'plain', dropped: 'bad' });

/** @type {{stops: Stop[], note?: string}} */
let journey = { stops: [] };
const list = new PagedList(byId('journey'), {
  empty: () => (journey.note ? '' : 'Publish a message, or trace an arrival, to watch it travel hop by hop.'),
  load: (limit) => ({ ...firstOf(journey.stops, limit), note: journey.note }),
  row: ({ bus, from, state, label }) =>
    h(
      'li',
      { key: bus },
      h('span', { className: 'grow mono' }, bus),
      h(
        'small',
        { className: 'actions' },
        from === undefined ? 'sent' : bus.length > from.length ? '↓ from parent' : '↑ from child',
      ),
      badge(label, TONES[state]),
    ),
});
list.update();

/** @param {string} messageId */
export function goToJourney(messageId) {
  follow(messageId);
  byId('journey-card').scrollIntoView({ block: 'center' });
}

/**
 * Follows one message's trace to its end, also through an outage, or until another is followed.
 *
 * @param {string} messageId
 */
export async function follow(messageId) {
  /** @type {typeof journey} */
  const mine = { stops: [], note: 'Reading its trace.' };
  /** @type {Map<string, Mark>} */
  const marks = new Map();
  /** @type {Set<string>} the buses that a dot has left for */
  const underway = new Set();
  journey = mine;
  list.clear();
  show(byId('journey-title'));
  drawing.mark(marks);
  for (let isPending = true; isPending && journey === mine;) {
    await untilSeen();
    const trace = await untilAnswered(() => read(messageId, mine)).catch(() => undefined);
    if (journey !== mine || !trace) {
      return;
    }
    Object.assign(mine, {
      stops: stopsOf(trace),
      note: trace.partial ? 'Buses have moved since, so some may be missing.' : '',
    });
    show(
      byId('journey-title'),
      h('bdi', {}, trace.topic),
      trace.size > 0 ? ` · size ${number(trace.size)}` : ' · real data, which no link slows or stops',
    );
    list.update();
    isPending = trace.pending.length > 0;
    const pollMs = isLarge(trace) ? POLL_MS.large : POLL_MS.small;
    // While the picture is behind a trace that has ended, there is nothing to read again.
    let isBehind;
    do {
      isBehind = step(mine.stops, marks, underway);
      drawing.mark(marks);
      await pause(isBehind && (!isPending || pollMs === POLL_MS.small) ? HOP_MS : pollMs);
    } while (isBehind && !isPending && journey === mine);
  }
}

/**
 * @param {string} messageId
 * @param {typeof journey} followed
 * @returns {Promise<Trace | undefined>}
 */
async function read(messageId, followed) {
  try {
    return journey === followed ? await get(['messages', messageId]) : undefined;
  } catch (error) {
    followed.note = describe(error) + (isOutage(error) ? ' This list will catch up.' : '');
    list.update();
    throw error;
  }
}

/**
 * What is dropped or pending comes first, then arrivals by time.
 *
 * @param {Trace} trace
 * @returns {Stop[]}
 */
function stopsOf({ reached, pending, dropped }) {
  const after = (/** @type {Visit} */ visit) => visit.afterMs ?? 0;
  const queued = pending.filter((visit) => visit.at).sort((a, b) => after(a) - after(b));
  /** @type {(visits: Visit[], state: Stop['state'], labelOf: (visit: Visit) => string) => Stop[]} */
  const stops = (visits, state, labelOf) =>
    visits.map((visit) => ({ bus: visit.bus, from: visit.from, state, label: labelOf(visit) }));
  return [
    ...stops(dropped, 'dropped', (visit) => visit.reason ?? 'dropped'),
    ...stops(queued, 'carrying', (visit) => `due at ${duration(after(visit))}`),
    ...stops(
      pending.filter((visit) => !visit.at),
      'ahead',
      () => 'pending',
    ),
    ...stops(reached, 'reached', (visit) => duration(after(visit))),
  ];
}

/**
 * Marks the buses at which a dot has arrived, and sends dots on from those that have passed the message on.
 *
 * @param {Stop[]} stops
 * @param {Map<string, Mark>} marks
 * @param {Set<string>} underway
 * @returns {boolean} whether the picture is still behind the trace
 */
function step(stops, marks, underway) {
  /** @type {Map<string, Mark>} */
  const known = new Map(
    stops.flatMap(({ bus, state, ...rest }) => (state === 'ahead' ? [] : [[bus, { state, ...rest }]])),
  );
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
