import { ShardwireError, unavailable } from '../errors.js';

const isPage = 'document' in globalThis;

/** @typedef {[name: string, value: string][]} Query */

/**
 * @param {string | string[]} url
 * @returns {string[]} each replica's HTTP address, with no slash at its end
 */
export function replicaUrls(url) {
  const texts = [url ?? []].flat().flatMap((text) => String(text).split(','));
  if (texts.length === 0) {
    throw new TypeError("'url' is missing. Give the service's address, such as 'http://localhost:8081'.");
  }
  return texts.map((text) => {
    const http = text.trim().replace(/^ws/i, 'http');
    if (!/^https?:\/\/[^/?#\s]+[^?#]*$/i.test(http)) {
      throw new TypeError(`'url' must be an http(s) or ws(s) address with no query, not '${text}'.`);
    }
    return new URL(http).href.replace(/(\/v1\/ws)?\/*$/, '');
  });
}

/**
 * @param {string} replica
 * @param {Query} query
 * @param {string | undefined} token
 */
export function socketUrl(replica, query, token) {
  const parameters = new URLSearchParams([['batch', 'true'], ...query]);
  if (token) {
    parameters.set('access_token', token);
  }
  return `${replica.replace(/^http/, 'ws')}/v1/ws?${parameters}`;
}

/**
 * A WebSocket never says why its handshake failed, so this asks the same URL over HTTP.
 *
 * @param {string} replica
 * @param {Query} query
 * @param {string | undefined} token
 * @param {AbortSignal} signal
 * @returns {Promise<ShardwireError>} with status 503 if the replica is merely out of reach or full
 */
export async function whyRefused(replica, query, token, signal) {
  try {
    const response = await fetch(`${replica}/v1/ws?${new URLSearchParams(query)}`, { headers: bearer(token), signal });
    const problem = await response.json();
    if (problem.code === 'unknown-field') {
      problem.detail = `${replica} is not the service that this client is for. Check the port in 'url'.`;
    }
    // A replica that would have taken the handshake says only that this request is none.
    if (problem.code === 'upgrade-required') {
      return unavailable(`${replica} answers, but no WebSocket gets through. A proxy must pass on Upgrade and Host.`);
    }
    if (problem.code) {
      return response.status < 429 ? new ShardwireError(problem) : unavailable(`${replica} says: ${problem.detail}`);
    }
  } catch {
    // It is down, or what answered is not the service.
  }
  const hint = "If it is up, check that this page's origin is in shardwire.auth.allowed-origins.";
  return unavailable(`Cannot reach ${replica}, and will keep trying.${isPage ? ` ${hint}` : ''}`);
}

/**
 * Makes a REST call. Without an answer from the service itself in that time, it fails as `unavailable`.
 *
 * @param {number} ms
 * @param {string} url
 * @param {import('./token.js').TokenCache} tokens
 * @param {{method: string, body?: string, signal?: AbortSignal}} request
 */
export async function callWithin(ms, url, tokens, { method, body, signal }) {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, ms);
  signal?.addEventListener('abort', abort);
  try {
    return await call(url, await tokens.get(), { method, body, signal: controller.signal });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/**
 * @param {string} url
 * @param {string | undefined} token
 * @param {{method: string, body?: string, signal: AbortSignal}} request
 * @returns {Promise<string>} the answer's body
 */
async function call(url, token, request) {
  const headers = { ...bearer(token), ...(request.body && { 'Content-Type': 'application/json' }) };
  let problem;
  try {
    const response = await fetch(url, { ...request, headers });
    if (response.ok) {
      return await response.text();
    }
    problem = await response.json();
  } catch {
    // It is down, or what answered is a proxy.
  }
  throw problem?.code ? new ShardwireError(problem) : unavailable(`${new URL(url).origin} did not answer the call.`);
}

/**
 * @param {string | undefined} token
 * @returns {Record<string, string>}
 */
function bearer(token) {
  return token ? { Authorization: `Bearer ${token}` } : {};
}
