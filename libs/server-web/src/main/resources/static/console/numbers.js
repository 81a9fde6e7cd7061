const DECIMAL = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const THOUSANDS_OR_DECIMAL = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const UNITS = { week: 604_800, day: 86_400, hour: 3_600, minute: 60, second: 1 };

/**
 * Reads a number as people type it. A browser's own number field drops what it does not know, so that 0,1 becomes 1.
 *
 * @param {string} name of the API's field, for a message
 * @param {string} typed
 * @param {string} kind `whole`, `seconds` for a time that may have a unit, or else any number
 * @returns {number | undefined} none for an empty text
 */
export function readNumber(name, typed, kind) {
  const text = typed.trim();
  if (text === '') {
    return undefined;
  }
  const [, digits = text, unit = ''] = (kind === 'seconds' && /^(.*?)\s*([a-z]+)$/i.exec(text)) || [];
  if (THOUSANDS_OR_DECIMAL.test(digits)) {
    throw new Error(`'${name}' could be ${digits.replace(',', '')} or ${digits.replace(',', '.')}. Type one of these.`);
  }
  const value = DECIMAL.test(digits) ? Number(digits.replace(',', '.')) * secondsIn(unit.toLowerCase()) : NaN;
  if (!Number.isFinite(value) || (kind === 'whole' && !Number.isInteger(value))) {
    const wanted = { whole: 'a whole number', seconds: 'a time such as 90s, 15m, 12h or 7d' }[kind] ?? 'a number';
    throw new Error(`'${name}' must be ${wanted}, which ${text} is not.`);
  }
  return kind === 'seconds' ? Math.sign(value) * Math.ceil(Math.abs(value) - 1e-6) : value;
}

/**
 * In the largest unit that divides it.
 *
 * @param {number} seconds
 */
export function span(seconds) {
  const [unit, size] = Object.entries(UNITS).find(([, each]) => seconds && seconds % each === 0) ?? ['second', 1];
  return new Intl.NumberFormat('en', { style: 'unit', unit, unitDisplay: 'long' }).format(seconds / size);
}

/** @param {string} unit such as `m`, `min` or `minutes`; empty for seconds */
function secondsIn(unit) {
  return unit === '' ? 1 : (Object.entries(UNITS).find(([whole]) => `${whole}s`.startsWith(unit))?.[1] ?? NaN);
}
