/** A use of a private member. A call is left out, since a private method holds no data. */
const PRIVATE_USE = /\.(#[\p{ID_Continue}$]+)(?![\p{ID_Continue}$]|\s*\()/gu;
const STATIC_PRIVATE = /\bstatic\s+(?:get\s+)?(#[\p{ID_Continue}$]+)/gu;

/** @type {WeakMap<object, string | undefined>} by prototype, since reading a class's source is slow */
const known = new WeakMap();

/**
 * Names something that sending an object's fields, or an array's items, would leave behind.
 *
 * @param {object} object
 * @returns {string | undefined} such as `the private field #gold`
 */
export function hiddenMemberOf(object) {
  return skippedMemberOf(object) ?? inheritedMemberOf(object);
}

/**
 * Names a member of the object's own that `JSON.stringify` skips. One that is not enumerable does not count: that is how
 * frameworks mark their bookkeeping as no part of the data.
 *
 * @param {any} object
 * @returns {string | undefined}
 */
export function skippedMemberOf(object) {
  for (const symbol of Object.getOwnPropertySymbols(object)) {
    if (Object.prototype.propertyIsEnumerable.call(object, symbol) && object[symbol] !== undefined) {
      return `the key ${String(symbol)}`;
    }
  }
  // Counting the values is several times quicker than listing the keys, which makes a string of each index.
  if (Array.isArray(object) && Object.values(object).length > object.length) {
    const named = Object.entries(object).slice(object.length);
    const [name] = named.find(([, value]) => value !== undefined) ?? [];
    return name === undefined ? undefined : `the member ${name} beside its items`;
  }
  return undefined;
}

/**
 * @param {object} object
 * @returns {string | undefined}
 */
function inheritedMemberOf(object) {
  const prototype = Object.getPrototypeOf(object);
  // The last of a chain is `Object.prototype`, of this frame or another.
  if (prototype === null || Object.getPrototypeOf(prototype) === null) {
    return undefined;
  }
  if (!known.has(prototype)) {
    known.set(prototype, declaredBy(prototype) ?? inheritedMemberOf(prototype));
  }
  return known.get(prototype);
}

/** @param {object} prototype */
function declaredBy(prototype) {
  const isOfClass = Object.hasOwn(prototype, 'constructor');
  for (const [key, { get, value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (get) {
      return `the getter ${key}`;
    }
    // A value on a class's prototype is a constant of the class. After `Object.create(defaults)` it is data.
    if (!isOfClass && typeof value !== 'function') {
      return `the inherited field ${key}`;
    }
  }
  return isOfClass ? privateFieldIn(String(prototype.constructor)) : undefined;
}

/** @param {string} source of a class, which is the only place where its private fields show */
function privateFieldIn(source) {
  const namesOf = (/** @type {RegExp} */ pattern) => Array.from(source.matchAll(pattern), ([, name]) => name);
  const statics = namesOf(STATIC_PRIVATE);
  const field = namesOf(PRIVATE_USE).find((name) => !statics.includes(name));
  return field && `the private field ${field}`;
}
