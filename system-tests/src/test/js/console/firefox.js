import assert from 'node:assert/strict';
import { test } from 'node:test';
import puppeteer from 'puppeteer-core';
import { findOnPath } from './browser.js';
import { BUS_URL, GATEWAY_URL, NAMING_URL, eventually } from './services.js';

const executablePath = findOnPath('firefox-esr');

export function testFirefox() {
  // Playwright needs a Firefox of its own. Puppeteer drives Debian's, over WebDriver BiDi.
  test('each console does a job in Firefox', { skip: !executablePath && 'firefox-esr is not installed' }, async (t) => {
    // Without DNS it calls none of its maker's services.
    const extraPrefsFirefox = { 'network.dns.disabled': true };
    const browser = await puppeteer.launch({ browser: 'firefox', executablePath, extraPrefsFirefox, timeout: 90_000 });
    t.after(() => browser.close());
    const [page] = await browser.pages();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    const sees = (selector, text) =>
      eventually(() => page.$$eval(selector, (all, part) => all.some((one) => one.textContent.includes(part)), text));

    await page.goto(`${BUS_URL}/`);
    await sees('#status', 'Live');
    await page.type('#create [name=path]', '/den/cub\n');
    await sees('#create output', 'Created /den/cub');
    await page.click('#publish > button');
    await sees('#arrivals li', 'sensor.sweep');
    await sees('.bus.reached', 'cub');

    await page.goto(await page.$eval('#selected-actions a', (link) => link.href));
    await sees('#group-title', '/den/cub');
    assert.ok(page.url().startsWith(GATEWAY_URL));
    await page.type('#member [name=peer]', 'Fox\n');
    await sees('#members li', 'Fox');

    await page.goto(`${NAMING_URL}/`);
    await sees('.service h3', 'bus-router');
    await page.type('#register [name=service]', 'den');
    await page.type('#register [name=instance]', 'fox');
    await page.type('#register [name=addresses]', 'a:1\n');
    await sees('.instance', 'fox');
    assert.deepEqual(faults, []);
  });
}
