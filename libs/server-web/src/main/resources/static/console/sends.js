import { isOutage, untilAnswered } from './api.js';
import { badge, byId, h } from './dom.js';
import { describe } from './errors.js';
import { randomId } from './js/src/ids.js';
import { PagedList, firstOf } from './lists.js';
import { keepInView } from './view.js';

/** @import { Tone } from './dom.js' */
/** @import { ShardwireError } from './js/src/index.js' */

/** @typedef {{state: keyof typeof TONES, detail?: string, link?: {label: string, onclick: () => void}}} Outcome */
/** @typedef {(key: string, report: (sofar: Outcome) => void) => Promise<Outcome>} Attempt */

/** @satisfies {Record<string, Tone>} */
export const TONES = /** @type {const} */ ({
  sending: 'accent',
  unconfirmed: 'warn',
  published: 'good',
  delivered: 'good',
  printed: 'good',
  'not sent': 'bad',
  unknown: 'warn',
});

/** A service remembers a key for 5 minutes, after which a repeat would be a second message. */
const REPEAT_MS = 4 * 60_000;

/** A form's sends. Each has a key, is repeated under it until it has an outcome, and shows that beside the button. */
export class Sends {
  /** @type {{key: string, title: string, outcome: Outcome}[]} newest first */
  #sends = [];
  #form;
  #container = h('div', { className: 'outcomes', ariaLive: 'polite' });
  #list = new PagedList(this.#container, {
    first: 3,
    empty: '',
    load: (limit) => firstOf(this.#sends, limit),
    row: ({ key, title, outcome: { state, detail, link } }) =>
      h(
        'li',
        { key },
        badge(state, TONES[state]),
        h('div', { className: 'grow' }, h('div', {}, title), h('small', {}, detail)),
        link && h('button', { type: 'button', className: 'link', onclick: link.onclick }, link.label),
      ),
  });

  /** @param {string} formId */
  constructor(formId) {
    this.#form = byId(formId);
    this.#form.append(this.#container);
  }

  /**
   * @param {string} title
   * @param {Attempt} attempt fails with `uncertain` if it is refused, but may have sent the message all the same
   * @param {(outcome: Outcome) => void} onChange
   */
  async send(title, attempt, onChange = () => {}) {
    /** @type {{key: string, title: string, outcome: Outcome}} */
    const send = { key: randomId(), title, outcome: { state: 'sending' } };
    const report = (/** @type {Outcome} */ outcome) => {
      send.outcome = outcome;
      onChange(outcome);
      return this.#list.update();
    };
    this.#sends.unshift(send);
    await report(send.outcome);
    keepInView(this.#container.querySelector('li') ?? this.#container);
    await report(await this.#outcomeOf(() => attempt(send.key, report), report));
  }

  /**
   * @param {() => Promise<Outcome>} attempt
   * @param {(sofar: Outcome) => void} report
   * @returns {Promise<Outcome>}
   */
  async #outcomeOf(attempt, report) {
    const lastRepeatAt = Date.now() + REPEAT_MS;
    let doubt = '';
    try {
      return await untilAnswered(async () => {
        if (Date.now() > lastRepeatAt) {
          return /** @type {Outcome} */ ({ state: 'unknown', detail: `${doubt} It is too late to repeat it safely.` });
        }
        return attempt().catch((error) => {
          if (isOutage(error)) {
            doubt = describe(error, this.#form);
            report({ state: 'unconfirmed', detail: `${doubt} This page repeats it, and it will count once.` });
          }
          throw error;
        });
      });
    } catch (error) {
      const cause = describe(error, this.#form);
      return doubt || /** @type {ShardwireError} */ (error).uncertain
        ? { state: 'unknown', detail: `It may have been sent, but that cannot be confirmed: ${cause}` }
        : { state: 'not sent', detail: cause };
    }
  }
}
