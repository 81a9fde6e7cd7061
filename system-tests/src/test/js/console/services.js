import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { env } from 'node:process';
import { setTimeout } from 'node:timers/promises';

export const { NAMING_URL, BUS_URL, GATEWAY_URL, PROXY_URL, BARE_PROXY_URL } = env;

export const PATIENCE_MS = Number(env.PATIENCE_MS ?? 30_000);

/** For the tests' own calls and clients. There is none in local mode. */
export const token =
  env.ACCESS === 'token'
    ? mint('naming:read naming:write bus:subscribe bus:publish bus:admin peer:admin', 3_600, { sub: 'server' })
    : undefined;

export function mint(scope, seconds = 600, claims = {}) {
  const part = (fields) => Buffer.from(JSON.stringify(fields)).toString('base64url');
  const exp = Math.ceil(Date.now() / 1000) + seconds;
  const signed = `${part({ alg: 'HS256', typ: 'JWT' })}.${part({ sub: 'operator', scope, exp, ...claims })}`;
  return `${signed}.${createHmac('sha256', env.TOKEN_SECRET).update(signed).digest('base64url')}`;
}

export async function rest(method, url, body) {
  const headers = token && { Authorization: `Bearer ${token}` };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, `${method} ${url}: ${text}`);
  return text && JSON.parse(text);
}

export const router = (method, path, body) => rest(method, `${BUS_URL}/v1/${path}`, body);
export const gateway = (method, path, body) => rest(method, `${GATEWAY_URL}/v1/${path}`, body);

/** Waits until the check gives something, and does not fail. */
export async function eventually(check, patienceMs = PATIENCE_MS) {
  for (const giveUpAt = Date.now() + patienceMs; Date.now() < giveUpAt; await setTimeout(40)) {
    const found = await check().catch(() => false);
    if (found) {
      return found;
    }
  }
  return (await check()) || assert.fail(`Never true: ${check}`);
}

/** Makes a client for the length of a test. */
export function client(t, Client, options) {
  const made = new Client({ token, ...options });
  t.after(() => made.close());
  return made;
}
