import assert from 'node:assert/strict';
import { test } from 'node:test';
import { capture, fits, open, sees } from './browser.js';
import { token } from './services.js';

/** Each load of Swagger UI takes seconds of CPU, so each access mode has one, through one of the two proxies. */
export function testSwaggerUi(url, operationId) {
  test(`Swagger UI at ${url} tries out ${operationId}, fits a phone and links back`, async (t) => {
    const page = await open(t, url, 'swagger-ui.html');
    const operation = page.locator(`.opblock[id$="-${operationId}"]`);
    if (token) {
      await page.locator('.auth-wrapper button.authorize').click();
      await page.locator('.modal-ux input').fill(token);
      await page.locator('.modal-ux button.authorize').click();
      await page.locator('.modal-ux .btn-done').click();
    }

    await operation.locator('.opblock-summary-control').click();
    await operation.locator('button.execute').click();

    await sees(page, '.live-responses-table .response .response-col_status', /^20[01]/);
    await sees(page, '.request-url', `${url}/v1/`);
    const asyncApi = await page.locator('a', { hasText: 'AsyncAPI' }).evaluate((anchor) => anchor.href);
    assert.equal(asyncApi, `${url}/v3/asyncapi.json`);
    assert.equal(await page.locator('.bar a').evaluate((anchor) => anchor.href), `${url}/`);
    await page.setViewportSize({ width: 360, height: 740 });
    await capture(page, `swagger-${operationId}`);
    await fits(page);
  });
}
