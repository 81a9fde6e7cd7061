import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HTML, NAMING_URL, capture, fitsAPhone, open, rest, sees, submit } from './browser.js';

const instance = (service, id) =>
  `${NAMING_URL}/v1/services/${encodeURIComponent(service)}/instances/${encodeURIComponent(id)}`;

test('the naming console', async (t) => {
  const page = await open(t, NAMING_URL);

  await t.test('shows a newcomer how to register, and links to Swagger UI', async () => {
    await sees(page, '#empty', `curl -X PUT ${NAMING_URL}/v1/services/zone`);
    await capture(page, 'naming-empty');
    await submit(page, '#empty', {}, 'Run this call');

    await sees(page, '.instance', 'zone-1', '10.0.0.7:7000', 'lease 30 s', 'up');
    assert.equal(await page.locator('#empty').isVisible(), false);
    assert.equal(await page.locator('#token').isVisible(), false);
    const link = await page.getByRole('link', { name: 'Swagger UI' }).evaluate((anchor) => anchor.href);
    assert.match(await (await fetch(link)).text(), /swagger-ui/);
  });

  await t.test('follows changes, and lists tombstones with their reasons', async () => {
    const zone = { addresses: ['10.0.0.8:7000'], metadata: { region: 'eu', map: 'Edoras' }, ttlSeconds: 600 };
    await rest('PUT', instance('chat', 'chat-1'), { addresses: ['10.0.1.1:7000'], ttlSeconds: 1 });
    await rest('PUT', instance('zone', 'zone-2'), zone);
    await rest('PUT', instance('zone', 'zone-2'), { ...zone, status: 'draining' });
    await rest('DELETE', instance('zone', 'zone-1'));

    await sees(page, '.instance', 'zone-2', 'region=eu', 'draining');
    await sees(page, '#tombstones li', 'zone-1', 'unregistered');
    await sees(page, '#tombstones li', 'chat-1', 'expired');
    await sees(page, '#instance-count', /^3$/);
    const { epoch, revision } = await (await fetch(`${NAMING_URL}/v1/status`)).json();
    await sees(page, '#epoch', epoch);
    await sees(page, '#revision', new RegExp(`^${revision}$`));
    await capture(page, 'naming-full');
  });

  await t.test('shows markup as text, and filters', async () => {
    await rest('PUT', instance(HTML, HTML), { addresses: ['a:1'], metadata: { [HTML]: `</div>${HTML}` } });
    await rest('PUT', instance(HTML, `gone ${HTML}`), { addresses: ['a:1'] });
    await rest('DELETE', instance(HTML, `gone ${HTML}`));

    await sees(page, '.service h3', HTML);
    await sees(page, '.instance', `${HTML}=</div>${HTML}`);
    await sees(page, '#tombstones li', `gone ${HTML}`);
    await fitsAPhone(page);
    await page.locator('#filter').fill(' ONERROR ');
    await page.locator('.instance').nth(1).waitFor({ state: 'detached' });
    await sees(page, '.instance', HTML);
  });

  await t.test('says when it has lost the service, and keeps the last view', async () => {
    await page.route('**/v1/status', (route) => route.abort());

    await sees(page, '#status', 'Reconnecting');
    await sees(page, '#notice', 'last known state');
    await sees(page, '.instance', HTML);
  });
});
