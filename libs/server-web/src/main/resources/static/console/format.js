import { h } from './dom.js';
import { stringify } from './js/src/index.js';

const NUMBERS = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
const TIMES = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
const DATES = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|\{\}|\[\]|[{}[\],:]/g;

/** @param {number} value */
export function number(value) {
  return NUMBERS.format(value);
}

/**
 * @param {number} amount
 * @param {string} noun
 * @param {string} plural
 */
export function count(amount, noun, plural = `${noun}s`) {
  return `${number(amount)} ${amount === 1 ? noun : plural}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) {
    return `${Math.round(ms)} ms`;
  }
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

/**
 * The time of day, with the date unless it is today's.
 *
 * @param {string} instant
 */
export function time(instant) {
  const date = new Date(instant);
  const format = date.toDateString() === new Date().toDateString() ? TIMES : DATES;
  return h('time', { dateTime: instant, title: instant }, format.format(date));
}

/**
 * @param {string} text
 * @param {number} length
 */
export function shorten(text, length) {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/**
 * A message's data, as JSON.
 *
 * @param {unknown} data
 */
export function json(data) {
  try {
    return stringify(data);
  } catch (error) {
    // A number such as 1e999 is read as Infinity.
    return /** @type {Error} */ (error).message;
  }
}

/**
 * Lays JSON out over lines without parsing it, which would round a 64-bit number.
 *
 * @param {string} compact
 */
export function indented(compact) {
  let depth = 0;
  const newLine = (/** @type {number} */ deeper) => `\n${'  '.repeat((depth += deeper))}`;
  return compact.replace(JSON_TOKEN, (token) => {
    switch (token) {
      case '{':
      case '[':
        return token + newLine(1);
      case '}':
      case ']':
        return newLine(-1) + token;
      case ',':
        return token + newLine(0);
      default:
        return token === ':' ? ': ' : token;
    }
  });
}
