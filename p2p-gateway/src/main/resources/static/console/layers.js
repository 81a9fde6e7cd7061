import { badge, byId, h, show } from './dom.js';
import { count, duration, number, shorten } from './format.js';

/**
 * @typedef {object} Inspection
 * @property {string} prefix
 * @property {string} serialized in base64, like each packet
 * @property {string[]} packets
 * @property {number} bytes
 * @property {{default: number, wow: number}} wireMs
 */

/** @typedef {{state: string, packetsSent: number, detail?: string}} Progress */

const MAX_SHOWN_CHARS = 4_000;
const HEADER_BYTES = 3;
const LAST = 2;

/** @type {Record<string, 'accent' | 'good' | 'bad'>} */
const TONES = { sending: 'accent', delivered: 'good', failed: 'bad' };

/**
 * Shows one value at each layer.
 *
 * @param {Inspection} inspection
 * @param {string} json the data as it was typed
 */
export function showLayers({ prefix, serialized, packets, bytes, wireMs }, json) {
  byId('empty').hidden = true;
  byId('layers').hidden = false;
  show(
    byId('structure'),
    [h('mark', {}, '[1]'), ` ${JSON.stringify(prefix)}\n`],
    [h('mark', {}, '[2]'), ` ${shorten(json, MAX_SHOWN_CHARS)}`],
  );
  show(byId('message-size'), `${count(bytes, 'byte')} of AceSerializer-3.0`);
  show(byId('serialized'), marked(shorten(text(bytesOf(serialized)), MAX_SHOWN_CHARS)));
  show(byId('packet-count'), `${count(packets.length, 'packet')}, each an id, a control byte and up to 245 bytes`);
  show(byId('wire-time'), `past the burst: ${duration(wireMs.default)} by default, ${duration(wireMs.wow)} under wow`);
  byId('packets').replaceChildren(
    ...packets.map((_, index) => h('button', { onclick: () => showPacket(packets, index) }, index + 1)),
  );
  showPacket(packets, 0);
  showProgress({ state: 'not sent', packetsSent: 0 });
}

/** @param {Progress} progress */
export function showProgress({ state, packetsSent, detail }) {
  const cells = [...byId('packets').children];
  const tone = TONES[state] ?? 'plain';
  cells.forEach((cell, index) => (cell.className = index < packetsSent ? tone : ''));
  Object.assign(byId('progress'), { max: cells.length, value: packetsSent, className: tone });
  const sent = `${number(packetsSent)} of ${count(cells.length, 'packet')} sent`;
  show(byId('outcome'), badge(state, tone), ' ', h('small', {}, detail ?? sent));
}

/**
 * @param {string[]} packets
 * @param {number} index
 */
function showPacket(packets, index) {
  const bytes = bytesOf(packets[index]);
  const [idHigh, idLow, control] = bytes;
  const piece = bytes.subarray(HEADER_BYTES);
  const meaning = control === LAST ? 'the last' : 'more follow';
  [...byId('packets').children].forEach((cell, at) => (cell.ariaPressed = String(at === index)));
  show(
    byId('packet'),
    h(
      'span',
      { className: 'muted' },
      `id ${idHigh} ${idLow} · control ${control} (${meaning}) · ${count(piece.length, 'byte')}\n`,
    ),
    marked(text(piece)),
  );
}

/**
 * Sets off the serializer's type marks from the text between them.
 *
 * @param {string} serialized
 */
function marked(serialized) {
  return serialized.split(/(\^.)/).map((part, index) => (index % 2 === 1 ? h('mark', {}, part) : part));
}

/** @param {string} base64 */
function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

/** @param {Uint8Array} bytes */
function text(bytes) {
  return new TextDecoder().decode(bytes);
}
