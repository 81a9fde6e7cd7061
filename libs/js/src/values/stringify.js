import { hiddenMemberOf, skippedMemberOf } from './hidden.js';
import { BYTES, TABLE, isPlain, needsEscape, toBase64 } from './tags.js';

const BOXES = ['Number', 'String', 'Boolean', 'BigInt'];

/**
 * Writes a value as the clients send it: like `JSON.stringify`, but with bytes and BigInts, and with a `TypeError`
 * wherever that would lose something.
 *
 * @param {unknown} data
 * @returns {string}
 */
export function stringify(data) {
  return isPlain(data, skippedMemberOf) ? JSON.stringify(data) : new Writer().required('data', data);
}

/**
 * Only a frame's `data` may hold bytes. Its other fields are the service's to read, and take no tags.
 *
 * @param {object} frame
 */
export function stringifyFrame(frame) {
  return isPlain(frame, skippedMemberOf) ? JSON.stringify(frame) : new Writer().object(frame);
}

/** Writes one value, and knows where in it it is. */
class Writer {
  /** @type {(string | number)[]} */
  #path = [];
  /** @type {object[]} */
  #ancestors = [];

  /**
   * @param {string | number} key
   * @param {unknown} value
   */
  required(key, value) {
    return this.#member(key, value) ?? this.#refuse('is undefined', 'Use null.', [...this.#path, key]);
  }

  /** @param {Record<string, any>} object */
  object(object) {
    /** @type {[key: string, json: string][]} */
    const members = [];
    for (const key of Object.keys(object)) {
      const json = this.#member(key, object[key]);
      if (json !== undefined) {
        members.push([key, json]);
      }
    }
    if (this.#isInData && members.length === 1 && looksLikeTag(...members[0])) {
      return `{"${TABLE}":[["${members[0][0]}",${members[0][1]}]]}`;
    }
    return `{${members.map(([key, json]) => `${JSON.stringify(key)}:${json}`).join(',')}}`;
  }

  get #isInData() {
    return this.#path[0] === 'data';
  }

  /**
   * @param {string | number} key
   * @param {any} value
   * @returns {string | undefined} nothing for `undefined`
   */
  #member(key, value) {
    this.#path.push(key);
    if (value instanceof Date && Number.isNaN(value.getTime())) {
      this.#refuse('is an invalid Date', 'Use a valid one, or null.');
    }
    // Node's Buffer has a `toJSON` that spells out each byte.
    const hasOwnForm = typeof value?.toJSON === 'function' && !ArrayBuffer.isView(value);
    const json = this.#value(hasOwnForm ? value.toJSON(String(key)) : value);
    this.#path.pop();
    return json;
  }

  /**
   * @param {any} value
   * @returns {string | undefined}
   */
  #value(value) {
    switch (typeof value) {
      case 'object':
        return value === null ? 'null' : this.#composite(value);
      case 'number':
        return this.#number(value);
      case 'bigint':
        return String(value);
      case 'function':
      case 'symbol':
        return this.#refuse(`is a ${typeof value}`, 'Leave it out.');
      default:
        return JSON.stringify(value);
    }
  }

  /** @param {number} number */
  #number(number) {
    if (!Number.isFinite(number)) {
      this.#refuse(`is ${number}`, 'Use a finite number, or null.');
    }
    // As plain digits it would arrive as a BigInt, and JavaScript pads those digits with zeros that are not exact.
    return this.#isInData && Math.abs(number) > Number.MAX_SAFE_INTEGER ? number.toExponential() : String(number);
  }

  /** @param {any} value */
  #composite(value) {
    // Unlike `instanceof`, this also knows the objects of another frame or `vm` context.
    const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
    if (ArrayBuffer.isView(value)) {
      return this.#bytes(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    }
    if (kind === 'ArrayBuffer' || kind === 'SharedArrayBuffer') {
      return this.#bytes(new Uint8Array(value));
    }
    if (BOXES.includes(kind)) {
      return this.#value(value.valueOf());
    }
    if (/** @type {any} */ (JSON).isRawJSON?.(value)) {
      return JSON.stringify(value);
    }
    if (kind !== 'Array' && kind !== 'Object') {
      const name = value.constructor?.name || kind;
      this.#refuse(`is an instance of ${name}`, 'Use an array or a plain object, or give it a toJSON method.');
    }
    const hidden = hiddenMemberOf(value);
    if (hidden) {
      this.#refuse(`has ${hidden}`, 'Give it a toJSON method that returns what to send.');
    }
    if (this.#ancestors.includes(value)) {
      this.#refuse('refers to an object that holds it', 'Break the cycle.');
    }
    this.#ancestors.push(value);
    const json =
      kind === 'Array'
        ? `[${Array.from(value, (item, index) => this.required(index, item)).join(',')}]`
        : this.object(value);
    this.#ancestors.pop();
    return json;
  }

  /** @param {Uint8Array} bytes */
  #bytes(bytes) {
    if (!this.#isInData) {
      throw new TypeError(`'${placeOf(this.#path)}' is bytes, which only a message's 'data' can hold. Use text.`);
    }
    return `{"${BYTES}":"${toBase64(bytes)}"}`;
  }

  /**
   * @param {string} fault
   * @param {string} fix
   * @returns {never}
   */
  #refuse(fault, fix, path = this.#path) {
    throw new TypeError(`'${placeOf(path)}' ${fault}, which JSON cannot carry. ${fix}`);
  }
}

/**
 * @param {string} key
 * @param {string} json
 */
function looksLikeTag(key, json) {
  return (key === BYTES || key === TABLE) && needsEscape(key, JSON.parse(json));
}

/** @param {(string | number)[]} path */
function placeOf([field, ...keys]) {
  const isName = (/** @type {string | number} */ key) =>
    typeof key === 'string' && /^[\p{L}_$][\p{L}\d_$]*$/u.test(key);
  return field + keys.map((key) => (isName(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join('');
}
