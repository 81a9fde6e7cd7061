import { ShardwireError } from './js/src/index.js';

const TOKEN_KEY = 'shardwire.token';
const TIMEOUT_MS = 10_000;

/** The service that served this page, also behind a proxy that adds a path. */
export const serviceUrl = new URL('..', import.meta.url).href;

/** It is kept for this tab only. */
export function token() {
  return sessionStorage.getItem(TOKEN_KEY) ?? undefined;
}

/** @param {string} pasted with or without `Bearer`; empty to forget the token */
export function saveToken(pasted) {
  const bare = pasted.replace(/^\s*(authorization:\s*)?bearer\s/i, '').replace(/[\s"']/g, '');
  if (!/^[\w.~+/=-]*$/.test(bare)) {
    throw new Error('That is not a token: a JWT has only letters, digits, dots, hyphens and underscores.');
  }
  if (bare) {
    sessionStorage.setItem(TOKEN_KEY, bare);
  } else {
    sessionStorage.removeItem(TOKEN_KEY);
  }
}

/**
 * @param {string} method
 * @param {string} path such as `v1/status`
 * @param {object | string} [body] a string is JSON already
 * @returns {Promise<any>}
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
  }).catch(() => {
    throw new ShardwireError({ code: 'unreachable', detail: 'The service does not answer.' });
  });
  if (!response.ok) {
    const fromProxy = { code: 'unreachable', detail: `The answer was HTTP ${response.status}.` };
    throw new ShardwireError(await response.json().catch(() => fromProxy));
  }
  return response.status === 204 ? undefined : response.json();
}

/**
 * Whether a failed call certainly changed nothing. After a 503 or no answer at all, it may have.
 *
 * @param {unknown} error
 */
export function isRefusal(error) {
  return error instanceof ShardwireError && error.status !== undefined && error.status < 500;
}

/**
 * A body whose `data` is the user's own JSON text. Parsing and writing it again would round a 64-bit number.
 *
 * @param {object} fields at least one
 * @param {string} json
 */
export function withData(fields, json) {
  try {
    JSON.parse(json);
  } catch (error) {
    const cause = /** @type {Error} */ (error).message;
    throw new Error(`The data is not JSON: ${cause}. Text needs double quotes, as in "hello".`, { cause: error });
  }
  return `${JSON.stringify(fields).slice(0, -1)},"data":${json}}`;
}
