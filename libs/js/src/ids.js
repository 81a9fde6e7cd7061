/** Browsers keep `crypto.randomUUID` from pages served over plain HTTP. */
export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/**
 * A name in the form in which the services compare and return it.
 *
 * @param {string} field
 * @param {unknown} name
 */
export function normalName(field, name) {
  if (typeof name !== 'string' || name === '') {
    throw new TypeError(`'${field}' must be a string that is not empty.`);
  }
  return name.normalize('NFC');
}
