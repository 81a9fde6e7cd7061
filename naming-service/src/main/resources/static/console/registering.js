import { call, find, serviceUrl, token, url } from './api.js';
import { confirmed } from './dialogs.js';
import { byId, show } from './dom.js';
import { onSubmit, optionalNumber } from './forms.js';

/** @import { Entry } from './js/src/index.js' */

const EXAMPLE = { path: 'v1/services/zone/instances/zone-1', body: '{"addresses": ["10.0.0.7:7000"]}' };

show(
  byId('example'),
  `curl -X PUT ${serviceUrl}${EXAMPLE.path} \\\n`,
  token() && '  -H "Authorization: Bearer $TOKEN" \\\n',
  `  -H 'Content-Type: application/json' -d '${EXAMPLE.body}'`,
);
onSubmit('empty', async () => void (await call('PUT', EXAMPLE.path, EXAMPLE.body)));

onSubmit('register', async ({ service, instance: id, addresses, metadata, ttlSeconds }) => {
  const entry = {
    addresses: addresses.split(/[\s,]+/).filter(Boolean),
    metadata: pairsIn(metadata),
    // Nobody would renew the service's default lease.
    ttlSeconds: optionalNumber(ttlSeconds) ?? 0,
  };
  const isTaken = await find(partsOf({ service, id }));
  const consequence =
    'It is registered already. Its addresses, metadata and lease are replaced, and its owner loses it. To take it from a socket, give it a lease.';
  if (!isTaken || (await confirmed(`Replace ${id} of ${service}?`, consequence, 'Replace'))) {
    await call('PUT', url(partsOf({ service, id })), entry);
    return `Registered ${id} of ${service}.`;
  }
});

/**
 * @param {Entry} entry
 * @param {boolean} isDrained
 */
export async function setDrained(entry, isDrained) {
  const { status } = await call('PATCH', url(partsOf(entry)), { status: isDrained ? 'draining' : null });
  return isDrained || status === 'up'
    ? `${entry.id} is ${status}.`
    : `${entry.id} is still draining, as its owner says so.`;
}

/** @param {Entry} entry */
export async function remove(entry) {
  const consequence = 'Clients stop finding it. If its server still runs, that may register it again.';
  if (await confirmed(`Remove ${entry.id} of ${entry.service}?`, consequence, 'Remove')) {
    await call('DELETE', url(partsOf(entry)));
    return `Removed ${entry.id} of ${entry.service}.`;
  }
}

/** @param {{service: string, id: string}} instance */
function partsOf({ service, id }) {
  return ['services', service, 'instances', id];
}

/** @param {string} text pairs on lines of their own, or with commas between them */
function pairsIn(text) {
  const lines = text.split(/\n|,(?=\s*[^\s,=]+\s*=)/).filter((line) => line.trim());
  const pairs = lines.map((line) => {
    const at = line.indexOf('=');
    if (at < 0) {
      throw new Error(`Each line of “Metadata” is a key, = and a value, as in region=eu. This one is not: ${line}`);
    }
    return [
      line.slice(0, at).trim(),
      line
        .slice(at + 1)
        .trim()
        .replace(/,$/, ''),
    ];
  });
  const twice = pairs.find(([key], index) => pairs.findIndex(([other]) => other === key) < index);
  if (twice) {
    throw new Error(`“Metadata” has the key ${twice[0]} twice. Keep one.`);
  }
  return Object.fromEntries(pairs);
}
