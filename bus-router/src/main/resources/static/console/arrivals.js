import { serviceUrl, token } from './api.js';
import { badge, byId, h, prependBounded, show } from './dom.js';
import { clockTime, preview } from './format.js';
import { BusClient } from './js/src/index.js';
import { describe } from './page.js';

/** @import { Message, Subscription } from './js/src/index.js' */

const REDRAW_MS = 100;
const MAX_ROWS = 50;

/** The live messages of one bus. */
export class Arrivals {
  #list = byId('arrivals');
  #onTrace;
  #client = new BusClient({ url: serviceUrl, token: token() });
  /** @type {Promise<Subscription | void> | undefined} */
  #subscription;
  /** @type {(() => HTMLElement)[]} the newest rows, built only if they are still the newest at the next redraw */
  #undrawn = [];

  /** @param {(messageId: string) => void} onTrace */
  constructor(onTrace) {
    this.#onTrace = onTrace;
    this.#client.on('gap', () => this.#note('Some messages may be missing here.'));
    this.#client.on('ended', ({ error }) => this.#note(describe(error)));
  }

  /** @param {string} busId */
  async listenTo(busId) {
    this.#subscription?.then((earlier) => earlier?.unsubscribe());
    this.#undrawn = [];
    this.#list.dataset.empty = 'Nothing has arrived since you selected this bus.';
    show(this.#list);
    /** @type {Promise<Subscription | void>} */
    const mine = this.#client
      .subscribe({ bus: busId }, (message) => mine === this.#subscription && this.#add(() => this.#row(message)))
      .catch((error) => this.#note(describe(error)));
    this.#subscription = mine;
    await mine;
  }

  /** @param {string} text */
  #note(text) {
    this.#add(() => h('li', {}, badge(text, 'warn')));
  }

  /** @param {() => HTMLElement} row */
  #add(row) {
    if (this.#undrawn.length === 0) {
      setTimeout(() => this.#undrawn.splice(0).forEach((build) => prependBounded(this.#list, build())), REDRAW_MS);
    }
    if (this.#undrawn.push(row) > MAX_ROWS) {
      this.#undrawn.shift();
    }
  }

  /** @param {Message} message */
  #row({ id, topic, sender, subject, data, transient }) {
    const json = preview(data);
    return h(
      'li',
      {},
      h(
        'div',
        { className: 'grow' },
        h(
          'span',
          { className: 'clip' },
          h('b', {}, topic),
          ' ',
          h('small', {}, 'from ', sender, subject && ` by ${subject}`),
        ),
        h('code', { className: 'clip', title: json }, json),
      ),
      h('time', {}, clockTime(Date.now())),
      // A transient message is stored nowhere, so it has no trace.
      transient
        ? h('small', {}, 'transient')
        : h('button', { className: 'link', onclick: () => this.#onTrace(id) }, 'Trace'),
    );
  }
}
