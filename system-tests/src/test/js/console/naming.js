import assert from 'node:assert/strict';
import { NamingClient } from '../../../../../libs/js/src/index.js';
import {
  HTML,
  answer,
  capture,
  counts,
  fill,
  hurry,
  press,
  sees,
  seesInView,
  submit,
  submitSees,
  toast,
} from './browser.js';
import { NAMING_URL, client, rest } from './services.js';

const instance = (service, id) =>
  `${NAMING_URL}/v1/services/${encodeURIComponent(service)}/instances/${encodeURIComponent(id)}`;

export async function runRegistry(job, page) {
  const entry = { addresses: ['10.0.1.1:7000'], ttlSeconds: 600 };

  await job('shows a newcomer how to register', async () => {
    await sees(page, '#empty', `curl -X PUT ${NAMING_URL}/v1/services/zone`);
    await capture(page, 'naming-empty');
    await submit(page, '#empty', {}, 'Run this call');

    await sees(page, '.instance', 'zone-1', '10.0.0.7:7000', 'lease 30 s', 'up');
    assert.equal(await page.locator('#empty').isVisible(), false);
    await rest('PUT', instance('zone', 'zone-1'), entry);
    await rest('PUT', instance('chat', 'chat-1'), { ...entry, ttlSeconds: 1 });
  });

  await job("registers an instance, and names a mistake by the form's label", async () => {
    const zone = {
      service: 'zone',
      instance: 'zone-2',
      addresses: 'nowhere',
      metadata: 'region = eu, map=Edoras,\nmodes=pvp,pve\n',
    };
    await submitSees(page, '#register', zone, 'Register', /^“Addresses” must be host:port/);
    await submitSees(
      page,
      '#register',
      { addresses: '10.0.0.8:7000, wss://z.example' },
      'Register',
      'Registered zone-2',
    );
    await sees(page, '.instance', 'zone-2', 'region=eu', 'wss://z.example');
    const { metadata } = await rest('GET', instance('zone', 'zone-2'));
    assert.deepEqual(metadata, { region: 'eu', map: 'Edoras', modes: 'pvp,pve' });

    await fill(page, '#register', { ttlSeconds: '900' });
    await press(page, 'Register', '#register');
    await answer(page, 'Replace', 'registered already');
    await seesInView(page, '#register output', 'Registered zone-2');
    await sees(page, '.instance', 'zone-2', 'lease 900 s');
  });

  await job("names a button, and no call, when it cannot replace a socket's instance", async (t) => {
    await client(t, NamingClient, { url: NAMING_URL, watch: [] }).register({
      service: 'lobby',
      id: 'lobby-1',
      addresses: ['a:1'],
    });
    await fill(page, '#register', { service: 'lobby', instance: 'lobby-1', ttlSeconds: '' });
    await press(page, 'Register', '#register');
    await answer(page, 'Replace', 'give it a lease');

    await seesInView(page, '#register output', '“Drain” drains it, and “Lease in seconds” above 0');
  });

  await job('drains and undrains from the keyboard, and removes once that is confirmed', async () => {
    await page.locator('.instance[data-key=zone-2] button:text-is("Drain")').press('Enter');
    await toast(page, 'zone-2 is draining');
    await sees(page, '.instance:has(:focus:text-is("Undrain"))', 'zone-2', 'drained by an operator');
    assert.equal((await rest('GET', instance('zone', 'zone-2'))).statusOverride, 'draining');
    await capture(page, 'naming-full');
    await page.keyboard.press('Enter');
    await toast(page, 'zone-2 is up');

    await press(page, 'Remove', '.instance', 'zone-1');
    await answer(page, 'Remove', 'Remove zone-1 of zone?');
    await toast(page, 'Removed zone-1');
    await sees(page, '#departures li', 'zone-1', 'unregistered');
    await sees(page, '#departures li', 'chat-1', 'expired');
    await sees(page, '#epoch', (await rest('GET', `${NAMING_URL}/v1/status`)).epoch);
  });

  await job('offers the rest of long lists, and folds services', async () => {
    const shards = Array.from({ length: 85 }, (_, index) => instance('shard', `shard-${100 + index}`));
    await Promise.all(shards.map((url) => rest('PUT', url, entry)));
    await Promise.all(shards.slice(30).map((url) => rest('DELETE', url)));
    await hurry(page);
    await press(page, 'Show more', '.service', '25 of 30 shown');
    await counts(page, '[data-key=shard] .instance', 30);
    await sees(page, '#departures .more', '50 shown', 'Show more');

    await page.locator('[data-key=shard] h3 button').click();
    await counts(page, '[data-key=shard] .instance', 0);
    await press(page, 'Fold all', '.card > header');
    await counts(page, '.instance', 0);
  });

  await job('searches by several terms, also among departures beyond those shown', async () => {
    await page.locator('#find').fill(' EDORAS  region=eu ');
    await counts(page, '.instance', 1);
    await sees(page, '#departures', 'No departure has that');
    await page.locator('#find').fill('zone region=eu');
    await sees(page, '#departures', 'zone-1', 'not narrowed by region=eu');

    await page.locator('#find').fill('expired chat');
    await sees(page, '#services', 'No instance matches');
    await sees(page, '#departures li:only-child', 'chat-1');
  });

  await job('shows markup as text', async () => {
    await page.locator('#find').fill('onerror');
    await rest('PUT', instance(HTML, HTML), { ...entry, metadata: { [HTML]: `</div>${HTML}` } });
    await rest('PUT', instance(HTML, `gone ${HTML}`), entry);
    await rest('DELETE', instance(HTML, `gone ${HTML}`));
    await hurry(page);

    await sees(page, '.service h3', HTML);
    await sees(page, '.instance', `${HTML}=</div>${HTML}`);
    await sees(page, '#departures li', `gone ${HTML}`);
  });

  await job('says when it has lost the service, and keeps the last view', async () => {
    await page.context().setOffline(true);
    await hurry(page);

    await sees(page, '#status', 'Reconnecting');
    await sees(page, '#notice', 'last known state');
    await sees(page, '.instance', HTML);
  });
}
