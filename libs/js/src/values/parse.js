import { BYTES, TABLE, fromBase64, isPlain, needsEscape } from './tags.js';

/** The shortest integers that a number cannot hold have 16 digits. */
const LONG_INTEGER = /^-?\d{16,}$/;
const HINT_OF_LONG_INTEGER = /(?:^|[-[:,\s])\d{16}/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[-+.\deE]*/g;

/**
 * Reads JSON as the clients do: like `JSON.parse`, but with bytes as a `Uint8Array`, and with a BigInt for each integer
 * that a number cannot hold.
 *
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  const value = JSON.parse(text);
  return isPlain(value) ? value : revive(value, spelledOut(text));
}

/**
 * Only a frame's `data` is the user's. An entry's metadata, for one, may have any keys.
 *
 * @param {string} text one frame, or an array of them
 * @returns {any[]}
 */
export function parseFrames(text) {
  return reviveData([JSON.parse(text)].flat(), () => [spelledOut(text)].flat());
}

/**
 * @param {string} text a REST answer
 * @returns {{messages: any[]}}
 */
export function parsePage(text) {
  const page = JSON.parse(text);
  reviveData(page.messages, () => spelledOut(text)?.messages ?? []);
  return page;
}

/**
 * @param {any[]} messages changed in place
 * @param {() => any[]} spell makes the same messages with their digits
 */
function reviveData(messages, spell) {
  /** @type {any[] | undefined} */
  let spelled;
  messages.forEach((message, index) => {
    if (message.data !== undefined && !isPlain(message.data)) {
      spelled ??= spell();
      message.data = revive(message.data, spelled[index]?.data);
    }
  });
  return messages;
}

/**
 * Turns each long integer into a string of its digits. Node 20 and older browsers do not show a reviver the digits.
 *
 * @param {string} text valid JSON
 */
export function quoteLongIntegers(text) {
  let inString = false;
  return text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    inString = inString !== (token === '"');
    return !inString && LONG_INTEGER.test(token) ? `"${token}"` : token;
  });
}

/**
 * @param {string} text
 * @returns {any} its value with the long integers as strings, or nothing if it has none
 */
function spelledOut(text) {
  return HINT_OF_LONG_INTEGER.test(text) ? JSON.parse(quoteLongIntegers(text)) : undefined;
}

/**
 * @param {any} value changed in place
 * @param {any} spelled the same place in the value that has the digits
 * @returns {any}
 */
function revive(value, spelled) {
  if (typeof value === 'number') {
    return typeof spelled === 'string' && !Number.isSafeInteger(value) ? bigInt(spelled, value) : value;
  }
  if (typeof value !== 'object' || value === null) {
    return value;
  }
  const keys = Object.keys(value);
  if (keys.length === 1 && needsEscape(keys[0], value[keys[0]])) {
    return keys[0] === BYTES ? (fromBase64(value[BYTES]) ?? value) : Object.fromEntries(value[TABLE]);
  }
  for (const key of keys) {
    value[key] = revive(value[key], spelled?.[key]);
  }
  return value;
}

/**
 * @param {string} digits
 * @param {number} nearest
 */
function bigInt(digits, nearest) {
  try {
    return BigInt(digits);
  } catch {
    // Some browsers stop at 300,000 digits, and one sender's value must not cost the frames beside it.
    return nearest;
  }
}
