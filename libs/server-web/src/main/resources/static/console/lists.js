import { get, isOutage } from './api.js';
import { h, show } from './dom.js';
import { describe } from './errors.js';
import { number } from './format.js';

/** @import { ShardwireError } from './js/src/index.js' */

/**
 * The start of a list.
 *
 * @template T
 * @typedef {object} Page
 * @property {T[]} items
 * @property {number} [total]
 * @property {boolean} [more] whether there may be further items, where their total is not known
 * @property {boolean} [isCapped] whether a higher limit would bring no more of them
 * @property {string} [note] what else the reader must know of it
 */

/** The most that the services put in one answer. */
export const MAX_LIMIT = 10_000;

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

  /**
   * @param {HTMLElement} container
   * @param {Source<T>} source
   */
  constructor(container, source) {
    this.#container = container;
    this.#source = source;
    this.#paging = new Paging(source.first ?? 50, () => this.update());
  }

  /** For the page's poll, to which it passes an outage on. */
  async refresh() {
    const { load, row, empty, isEssential } = this.#source;
    const mine = ++this.#loads;
    try {
      const page = await load(this.#paging.limit);
      if (mine === this.#loads) {
        const emptyText = page.items.length === 0 && !page.more && (typeof empty === 'string' ? empty : empty());
        const rows = page.items.length > 0 && h('ol', { className: 'rows' }, page.items.map(row));
        show(this.#container, rows, emptyText && h('p', { className: 'none' }, emptyText), this.#paging.footer(page));
      }
    } catch (error) {
      if (isEssential || isOutage(error) || /** @type {ShardwireError} */ (error).status === 401) {
        throw error;
      }
      if (mine === this.#loads) {
        show(this.#container, h('p', { className: 'none bad' }, describe(error, this.#container)));
      }
    }
  }

  /** Between polls. The next one reports any outage. */
  update() {
    return this.refresh().catch(() => {});
  }

  /** For when it is to list something else, under whose name the present rows must not stand. */
  clear() {
    this.#loads++;
    this.#paging.reset();
    show(this.#container);
  }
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
  do {
    const page = await read(after, Math.min(limit - items.length, MAX_LIMIT));
    items = items.concat(page.items);
    after = page.next ?? '';
  } while (after && items.length < limit);
  return { items: items.slice(0, limit), more: after !== '' || items.length > limit };
}
