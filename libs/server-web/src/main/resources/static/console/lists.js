import { get, isRefusal } from './api.js';
import { h, show } from './dom.js';
import { describe } from './errors.js';
import { json, number, time } from './format.js';
import { oneAtATime } from './live.js';

/**
 * The start of a list.
 *
 * @template T
 * @typedef {object} Page
 * @property {T[]} items
 * @property {number} [total]
 * @property {boolean} [more] whether there may be further items, where their total is not known
 * @property {boolean} [isCapped] whether a higher limit would bring no more of them
 * @property {boolean} [isCostly] too much so to read it with each poll. The list then says how old it is
 * @property {string} [note] what else the reader must know of it
 */

/** The most that the services put in one answer. */
export const MAX_LIMIT = 10_000;

const MAX_POLLED_CHARS = 200_000;

/** How much of a list is shown. Whatever is cut says so, and offers the rest. */
export class Paging {
  #first;
  #onMore;

  /**
   * @param {number} first
   * @param {() => unknown} onMore
   */
  constructor(first, onMore) {
    this.#first = first;
    this.#onMore = onMore;
    this.limit = first;
  }

  reset() {
    this.limit = this.#first;
  }

  /** @param {Page<unknown>} page */
  footer({ items, total, more = items.length < (total ?? 0), isCapped, note }) {
    const shown =
      total === undefined ? `${number(items.length)} shown.` : `${number(items.length)} of ${number(total)} shown.`;
    const text = [more && shown, more && isCapped && 'No more can be listed.', note].filter(Boolean).join(' ');
    const onclick = () => {
      this.limit *= 2;
      this.#onMore();
    };
    const button = more && !isCapped && h('button', { type: 'button', className: 'link', onclick }, 'Show more');
    return text && h('p', { key: 'footer', className: 'more' }, h('small', {}, text), button);
  }
}

/**
 * @template T
 * @typedef {object} Source
 * @property {(limit: number) => Page<T> | Promise<Page<T>>} load
 * @property {(item: T) => HTMLElement} row with a `key`
 * @property {string | (() => string)} empty
 * @property {number} [first] how many it shows at first
 * @property {boolean} [isEssential] whether a refusal is the whole page's, and not shown in this list
 */

/** @template T */
export class PagedList {
  #container;
  #source;
  #paging;
  #loads = 0;
  #isCostly = false;
  #isUpdating = false;

  /** Between polls, the next of which reports any outage. */
  update = oneAtATime(async () => {
    this.#isUpdating = true;
    await this.#read().catch(() => {});
    this.#isUpdating = false;
  });

  /**
   * @param {HTMLElement} container
   * @param {Source<T>} source
   */
  constructor(container, source) {
    this.#container = container;
    this.#source = source;
    this.#paging = new Paging(source.first ?? 50, () => this.update());
  }

  /**
   * For the page's poll, to which it passes an outage on.
   *
   * @param {boolean} isAsked whether the poll follows an action of the user's
   */
  async refresh(isAsked = false) {
    await (this.#isCostly ? this.refreshAside(isAsked) : this.#read());
  }

  /**
   * Like `refresh`, for a list that the rest of the page must not wait for.
   *
   * @param {boolean} isAsked
   */
  refreshAside(isAsked) {
    if (isAsked || !(this.#isCostly || this.#isUpdating)) {
      this.update();
    }
  }

  /** For when it is to list something else, under whose name the present rows must not stand. */
  clear() {
    this.#loads++;
    this.#isCostly = false;
    this.#paging.reset();
    show(this.#container);
  }

  async #read() {
    const mine = ++this.#loads;
    try {
      const page = await this.#source.load(this.#paging.limit);
      if (mine === this.#loads) {
        this.#isCostly = Boolean(page.isCostly);
        this.#draw(page);
      }
    } catch (error) {
      // Back to the polls, which report an outage and catch up after it.
      this.#isCostly = false;
      if (this.#source.isEssential || !isRefusal(error)) {
        throw error;
      }
      if (mine === this.#loads) {
        show(this.#container, h('p', { className: 'none bad' }, describe(error, this.#container)));
      }
    }
  }

  /** @param {Page<T>} page */
  #draw(page) {
    const { row, empty } = this.#source;
    const emptyText = page.items.length === 0 && !page.more && (typeof empty === 'string' ? empty : empty());
    show(
      this.#container,
      page.items.length > 0 && h('ol', { className: 'rows' }, page.items.map(row)),
      emptyText && h('p', { className: 'none' }, emptyText),
      this.#paging.footer(page),
      page.isCostly &&
        h(
          'p',
          { key: 'age', className: 'more' },
          h('small', {}, 'As of ', time(new Date().toISOString()), '.'),
          h('button', { type: 'button', className: 'link', onclick: this.update }, 'Read again'),
        ),
    );
  }
}

/**
 * Whether an answer is too long to fetch again each second.
 *
 * @param {unknown} answer
 */
export function isLarge(answer) {
  return json(answer).length > MAX_POLLED_CHARS;
}

/**
 * @template T
 * @param {T[]} all
 * @param {number} limit
 * @returns {Page<T>}
 */
export function firstOf(all, limit) {
  return { items: all.slice(0, limit), total: all.length };
}

/**
 * For a call that takes a `limit` and answers with a `total`. Its list is named like the last part of its path.
 *
 * @param {string[]} parts
 * @param {Record<string, string | undefined>} query
 * @param {number} limit
 * @returns {Promise<Page<any> & {answer: any}>}
 */
export async function firstFrom(parts, query, limit) {
  const answer = await get(parts, { ...query, limit: Math.min(limit, MAX_LIMIT) });
  return { answer, items: answer[parts[parts.length - 1]], total: answer.total, isCapped: limit >= MAX_LIMIT };
}

/**
 * For a call that answers in pages, of which each says where the next begins.
 *
 * @template T
 * @param {number} limit
 * @param {(after: string, limit: number) => Promise<{items: T[], next?: string}>} read
 * @returns {Promise<Page<T>>}
 */
export async function gather(limit, read) {
  /** @type {T[]} */
  let items = [];
  let after = '';
  let calls = 0;
  do {
    const page = await read(after, Math.min(limit - items.length, MAX_LIMIT));
    items = items.concat(page.items);
    after = page.next ?? '';
    calls++;
  } while (after && items.length < limit);
  const more = after !== '' || items.length > limit;
  return { items: items.slice(0, limit), more, isCostly: calls > 1 || isLarge(items) };
}
