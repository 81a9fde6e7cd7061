/** What JSON has no word for is written as an object with one of the gateway's tags as its only key. */
export const BYTES = '$bytes';
export const TABLE = '$table';

/** Past the services' default limit. It also ends the walk through a value that holds itself. */
const MAX_PLAIN_DEPTH = 128;

/** Few enough to be the arguments of one call. */
const BYTES_AT_A_TIME = 8_192;

/**
 * Whether `JSON.stringify` and `JSON.parse` get this value right by themselves, as they do most.
 *
 * @param {any} value
 * @param {(object: object) => unknown} [faultOf] a further check of each object and array in it
 * @returns {boolean}
 */
export function isPlain(value, faultOf, depth = 0) {
  if (typeof value === 'number') {
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  }
  if (typeof value !== 'object' || value === null) {
    return typeof value === 'string' || typeof value === 'boolean' || value === null;
  }
  if (depth === MAX_PLAIN_DEPTH || typeof value.toJSON === 'function' || faultOf?.(value)) {
    return false;
  }
  if (Array.isArray(value) && value.constructor === Array) {
    // Not `every`, which skips the holes of a sparse array.
    for (let index = 0; index < value.length; index++) {
      if (!isPlain(value[index], faultOf, depth + 1)) {
        return false;
      }
    }
    return true;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    return false;
  }
  for (const key in value) {
    const member = value[key];
    if (key === BYTES || key === TABLE || (member !== undefined && !isPlain(member, faultOf, depth + 1))) {
      return false;
    }
  }
  return true;
}

/**
 * Whether an object with only this member would be read as something else. A user's own travels as
 * `{"$table":[[key,value]]}`, which is how the gateway writes such a Lua table.
 *
 * @param {unknown} key
 * @param {unknown} value
 * @returns {boolean}
 */
export function needsEscape(key, value) {
  if (key === BYTES) {
    return typeof value === 'string';
  }
  const pair = key === TABLE && Array.isArray(value) && value.length === 1 && value[0];
  return Array.isArray(pair) && pair.length === 2 && needsEscape(pair[0], pair[1]);
}

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  let binary = '';
  for (let at = 0; at < bytes.length; at += BYTES_AT_A_TIME) {
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + BYTES_AT_A_TIME));
  }
  return btoa(binary);
}

/**
 * @param {string} text
 * @returns {Uint8Array | undefined} nothing if the text is not base64
 */
export function fromBase64(text) {
  let binary;
  try {
    binary = atob(text);
  } catch {
    return undefined;
  }
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) {
    bytes[at] = binary.charCodeAt(at);
  }
  // `atob` skips white space, which the gateway does not.
  return /\s/.test(text) ? undefined : bytes;
}
