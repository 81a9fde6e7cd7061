import { ShardwireError, parse } from './js/src/index.js';

const TIMEOUT_MS = 10_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4_000;

/** The service that served this page, also behind a proxy that adds a path. */
export const serviceUrl = new URL('..', import.meta.url).href;

/** Behind one proxy the consoles share their storage. Each keeps its own token, and until it has one tries the latest. */
const TOKEN_KEYS = [`shardwire.token ${serviceUrl}`, 'shardwire.token'];

/** It is kept for this tab only. */
export function token() {
  const [own, latest] = TOKEN_KEYS.map((key) => sessionStorage.getItem(key));
  return own ?? latest ?? undefined;
}

/** @param {string} pasted with or without `Bearer`; empty to forget the token */
export function saveToken(pasted) {
  const bare = pasted.replace(/^\s*(authorization:\s*)?bearer\s/i, '').replace(/[\s"']/g, '');
  if (!/^[\w.~+/=-]*$/.test(bare)) {
    throw new Error('That is not a token: a JWT has only letters, digits, dots, hyphens and underscores.');
  }
  TOKEN_KEYS.forEach((key) => (bare ? sessionStorage.setItem(key, bare) : sessionStorage.removeItem(key)));
}

/**
 * A path with its parts escaped, and a query without its empty members.
 *
 * @param {string[]} parts what follows `v1`
 * @param {Record<string, string | number | boolean | undefined>} query
 */
export function url(parts, query = {}) {
  const dots = parts.find((part) => part === '.' || part === '..');
  if (dots) {
    const detail = `The name ${dots} cannot stand in a URL, so this page cannot act on it.`;
    throw new ShardwireError({ code: 'bad-request', detail, status: 400 });
  }
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `v1/${parts.map(encodeURIComponent).join('/')}${given.length > 0 ? '?' : ''}${search}`;
}

/**
 * @param {string} method
 * @param {string} path such as `v1/status`
 * @param {object | string} [body] a string is JSON already
 * @returns {Promise<any>} with 64-bit numbers whole
 */
export async function call(method, path, body) {
  const response = await fetch(new URL(path, serviceUrl), {
    method,
    headers: {
      ...(body && { 'Content-Type': 'application/json' }),
      ...(token() && { Authorization: `Bearer ${token()}` }),
    },
    body: typeof body === 'object' ? JSON.stringify(body) : body,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(noAnswer);
  if (!response.ok) {
    const fromProxy = { code: 'unreachable', detail: `The answer was HTTP ${response.status}.` };
    throw new ShardwireError({ ...fromProxy, ...(await response.json().catch(() => ({}))), status: response.status });
  }
  return response.status === 204 ? undefined : parse(await response.text().catch(noAnswer));
}

/** @type {(...where: Parameters<typeof url>) => Promise<any>} */
export const get = (...where) => call('GET', url(...where));

/**
 * Like `get`, with undefined for what does not exist.
 *
 * @param {string[]} parts
 */
export function find(parts) {
  return get(parts).catch((error) => (error.status === 404 ? undefined : Promise.reject(error)));
}

/**
 * Whether a call failed with a 503 or no answer at all, after which it may have taken effect.
 *
 * @param {unknown} error
 */
export function isOutage(error) {
  return error instanceof ShardwireError && (error.status ?? 503) >= 500;
}

/**
 * Whether a call was refused for a reason of its own. Any other failure is the whole page's.
 *
 * @param {unknown} error
 */
export function isRefusal(error) {
  return !isOutage(error) && /** @type {ShardwireError} */ (error).status !== 401;
}

/**
 * Repeats something that is safe to repeat, for as long as an outage lasts.
 *
 * @template T
 * @param {() => Promise<T>} attempt
 */
export async function untilAnswered(attempt) {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (!isOutage(error)) {
        throw error;
      }
    }
    await pause(pauseMs);
  }
}

/**
 * Ends early when the browser comes back online.
 *
 * @param {number} ms
 */
export function pause(ms) {
  return new Promise((resolve) => {
    const end = () => resolve(removeEventListener('online', end));
    addEventListener('online', end);
    setTimeout(end, ms);
  });
}

/**
 * A body whose `data` is the user's own JSON text. Parsing and writing it again would round a 64-bit number.
 *
 * @param {object} fields at least one
 * @param {string} json checked at once
 * @returns {(more: object) => string} makes the body, with further fields
 */
export function withData(fields, json) {
  try {
    JSON.parse(json);
  } catch (error) {
    const cause = /** @type {Error} */ (error).message;
    throw new Error(`The data is not JSON: ${cause}. Text needs double quotes, as in "hello".`, { cause: error });
  }
  return (more) => `${JSON.stringify({ ...fields, ...more }).slice(0, -1)},"data":${json}}`;
}

/** @returns {never} */
function noAnswer() {
  throw new ShardwireError({ code: 'unreachable', detail: 'The service does not answer.' });
}
