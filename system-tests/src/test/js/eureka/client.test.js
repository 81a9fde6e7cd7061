import assert from 'node:assert/strict';
import { env } from 'node:process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { Eureka } from 'eureka-js-client';
import { until } from '../packed/support.js';

const { NAMING_URL, TOKEN } = env;

function call(method, path, body) {
  const headers = { Authorization: `Bearer ${TOKEN}` };
  return fetch(`${NAMING_URL}/v1/services/${path}`, { method, headers, body: JSON.stringify(body) });
}

for (const shouldUseDelta of [false, true]) {
  test(`with shouldUseDelta ${shouldUseDelta}`, { timeout: 90_000 }, async (t) => {
    const [own, other] = ['node-own', 'node-other'].map((name) => `${name}-${shouldUseDelta}`);
    const client = new Eureka({
      shouldUseDelta,
      logger: { debug() {}, info() {}, warn() {}, error: console.error },
      instance: {
        app: own,
        hostName: 'localhost',
        ipAddr: '127.0.0.1',
        port: { $: 8080, '@enabled': true },
        vipAddress: 'Node.Own',
        dataCenterInfo: { '@class': 'com.netflix.appinfo.InstanceInfo$DefaultDataCenterInfo', name: 'MyOwn' },
      },
      eureka: {
        serviceUrls: { default: [`${NAMING_URL.replace('//', `//any:${TOKEN}@`)}/eureka/v2/apps/`] },
        heartbeatInterval: 50,
        registryFetchInterval: 50,
      },
    });
    const stop = promisify(client.stop.bind(client));
    t.after(() => stop().catch(() => {}));
    const ports = (instances) => String(instances.map(({ port }) => port.$).sort());
    const sees = (expected) =>
      until(
        () =>
          ports(client.getInstancesByAppId(other)) === expected &&
          ports(client.getInstancesByVipAddress(other)) === expected,
      );
    const isRegistered = async () => (await call('GET', `${own}/instances/localhost`)).ok;

    await promisify(client.start.bind(client))();
    assert.equal(ports(client.getInstancesByVipAddress('Node.Own')), '8080');

    for (const id of [1, 2, 3]) {
      await call('PUT', `${other}/instances/${id}`, { addresses: [`10.0.0.7:${id}`] });
    }
    await sees('1,2,3');
    await call('PATCH', `${other}/instances/2`, { status: 'draining' });
    await call('DELETE', `${other}/instances/3`);
    await sees('1');
    await call('PATCH', `${other}/instances/2`, { status: null });
    await sees('1,2');

    assert.equal((await call('DELETE', `${own}/instances/localhost`)).status, 204);
    await until(isRegistered);
    await stop();
  });
}
