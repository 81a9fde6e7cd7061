import { showInFull } from './dialogs.js';
import { badge, byId, h, show } from './dom.js';
import { count, duration, shorten } from './format.js';
import { TONES } from './sends.js';

/** @import { Outcome } from './sends.js' */

/**
 * @typedef {object} Inspection
 * @property {string} prefix
 * @property {string} serialized in base64, like each packet
 * @property {string[]} packets
 * @property {number} bytes
 * @property {{default: number, wow: number}} wireMs
 */

const MAX_SHOWN_CHARS = 4_000;
const HEADER_BYTES = 3;
const LAST = 2;

/** One value at each layer. The card shows the newest, so an earlier message's progress is no longer drawn. */
export class Layers {
  /** @type {Layers | undefined} */
  static #newest;

  packetsSent = 0;
  #json;
  #route;
  /** @type {string[]} */
  #packets = [];
  #opened = 0;
  /** @type {Outcome | undefined} */
  #outcome;

  /**
   * @param {string} json the data as it was typed
   * @param {string} [route] none if it is only inspected
   */
  constructor(json, route) {
    this.#json = json;
    this.#route = route;
    Layers.#newest = this;
    // The earlier message's outcome must not pass for this one's. The card keeps its size, so the page does not jump.
    show(byId('route'));
    byId('layers').style.visibility = 'hidden';
  }

  /** For a value that was refused, and so has no layers. */
  drawNothing() {
    if (this === Layers.#newest) {
      byId('empty').hidden = false;
      byId('layers').hidden = true;
    }
  }

  /** @param {Inspection} inspection */
  draw({ prefix, serialized, packets, bytes, wireMs }) {
    if (this !== Layers.#newest) {
      return;
    }
    const message = text(bytesOf(serialized));
    this.#packets = packets;
    byId('empty').hidden = true;
    byId('layers').hidden = false;
    byId('layers').style.visibility = '';
    show(byId('route'), this.#route);
    show(
      byId('structure'),
      [h('mark', {}, '[1]'), ` ${JSON.stringify(prefix)}\n`],
      [h('mark', {}, '[2]'), ` ${shorten(this.#json, MAX_SHOWN_CHARS)}`],
    );
    byId('open-structure').onclick = () => showInFull('The data', this.#json);
    show(byId('message-size'), `${count(bytes, 'byte')} of AceSerializer-3.0`);
    show(byId('serialized'), marked(shorten(message, MAX_SHOWN_CHARS)));
    byId('open-serialized').onclick = () => showInFull('The message', message);
    show(byId('packet-count'), `${count(packets.length, 'packet')}, each an id, a control byte and up to 245 bytes`);
    show(
      byId('wire-time'),
      `past the burst: ${duration(wireMs.default)} by default, ${duration(wireMs.wow)} under wow`,
    );
    this.#open(0);
  }

  /** @param {Outcome} outcome */
  showOutcome(outcome) {
    this.#outcome = outcome;
    if (this === Layers.#newest && this.#packets.length > 0) {
      this.#drawProgress();
    }
  }

  /** @param {number} index */
  #open(index) {
    const bytes = bytesOf(this.#packets[index]);
    const [idHigh, idLow, control] = bytes;
    const piece = bytes.subarray(HEADER_BYTES);
    const meaning = control === LAST ? 'the last' : 'more follow';
    const header = `id ${idHigh} ${idLow} · control ${control} (${meaning}) · ${count(piece.length, 'byte')}\n`;
    this.#opened = index;
    show(byId('packet'), h('span', { className: 'muted' }, header), marked(text(piece)));
    this.#drawProgress();
  }

  #drawProgress() {
    const tone = this.#outcome ? TONES[this.#outcome.state] : 'plain';
    const cell = (/** @type {number} */ index) =>
      h(
        'button',
        {
          className: `repeats ${index < this.packetsSent ? tone : ''}`,
          ariaPressed: String(index === this.#opened),
          onclick: () => this.#open(index),
        },
        index + 1,
      );
    show(byId('packets'), [...this.#packets.keys()].map(cell));
    Object.assign(byId('progress'), { max: this.#packets.length, value: this.packetsSent, className: tone });
    show(
      byId('outcome'),
      badge(this.#outcome?.state ?? 'only inspected', tone),
      ' ',
      h('small', {}, this.#outcome?.detail),
    );
  }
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
