import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { env } from 'node:process';
import { after } from 'node:test';
import { chromium } from 'playwright-core';
import { PATIENCE_MS, eventually, mint, token } from './services.js';

/** Markup that is also a valid name. */
export const HTML = `<img src=x onerror=alert(1)><i>&amp;"'`;

const DESKTOP = { viewport: { width: 1280, height: 800 } };
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };

/** All jobs in all four combinations would double the run, so each mode takes one screen. */
const [screenName, screen] = Boolean(token) === (env.SCREENS === 'swapped') ? ['desktop', DESKTOP] : ['phone', PHONE];

const browser = await chromium.launch({
  executablePath: findChromium(),
  args: [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-gpu',
    '--disable-quic',
    '--disable-sync',
    '--no-first-run',
  ],
});
after(() => browser.close());

/** Opens a console. The test fails if the page throws, opens an alert, breaks its policy or calls anything outside its URL. */
export async function open(t, url, file = '') {
  const page = await browser.newPage(screen);
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('console', (line) => /Content.Security.Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));
  t.after(async () => {
    const injected = await page.locator('body > main').locator('img, i').count();
    await page.close();
    assert.deepEqual({ faults, injected }, { faults: [], injected: 0 });
  });
  await page.goto(`${url}/${file}`, { timeout: 60_000 });
  return page;
}

/** Opens a page that is no console, and may call other hosts. */
export async function openSite(t, url) {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(url);
  return page;
}

/** In token mode, pastes a token with just the scopes that the page asks for. */
export async function enter(page) {
  if (token) {
    await sees(page, '#status', 'Needs a token');
    assert.equal(await page.locator('main').isVisible(), false);
    await paste(page, ` Bearer ${mint(await page.locator('#notice code').first().textContent())} `);
  }
  await sees(page, '#status', 'Live');
}

export async function paste(page, text) {
  await page.getByLabel('Token').fill(text);
  await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Use token' }).click()]);
}

/** Returns what runs one job on a page, which must still fit its screen afterwards. A job that fails spoils no other. */
export function jobsOn(t, page) {
  return (name, job) =>
    t.test(name, async (subtest) => {
      try {
        await job(subtest);
        await fits(page);
      } catch (error) {
        await capture(page, `failed-${name.replace(/\W+/g, '-')}`);
        await page.context().setOffline(false);
        await page.keyboard.press('Escape');
        throw error;
      }
    });
}

export async function fits(page) {
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), page.viewportSize().width);
}

export function matching(page, selector, ...texts) {
  return texts.reduce((found, hasText) => found.filter({ hasText }), page.locator(selector));
}

/** Waits until something that matches the selector shows all these texts. */
export function sees(page, selector, ...texts) {
  return matching(page, selector, ...texts)
    .first()
    .waitFor();
}

/** Like `sees`, and it must be on the screen without scrolling. */
export async function seesInView(page, selector, ...texts) {
  const result = matching(page, selector, ...texts).first();
  await eventually(async () => {
    const { y, height } = await result.boundingBox();
    assert.ok(y >= -1 && y + height <= page.viewportSize().height + 1, `${selector} is out of view, at ${y}`);
    return true;
  });
}

/** Waits until exactly so many elements match. */
export function counts(page, selector, expected) {
  return page.waitForFunction(
    ([css, count]) => globalThis.document.querySelectorAll(css).length === count,
    [selector, expected],
  );
}

/** Presses a button of whatever matches the selector and shows these texts. */
export function press(page, label, selector, ...texts) {
  return matching(page, selector, ...texts)
    .locator(`button:text-is("${label}")`)
    .click();
}

/** Unfolds a form and fills in its fields, once all can be seen. One call for them all spares many round trips. */
export function fill(page, form, values) {
  return page.waitForFunction(
    ([selector, entries]) => {
      const element = globalThis.document.querySelector(selector);
      element.closest('details:not([open])')?.querySelector('summary').click();
      const controls = entries.map(([name]) => element.querySelector(`[name=${name}]`));
      if (![element, ...controls].every((part) => part.checkVisibility())) {
        return false;
      }
      controls.forEach((control, index) => {
        control.value = entries[index][1];
        control.dispatchEvent(new Event('input', { bubbles: true }));
      });
      return true;
    },
    [form, Object.entries(values)],
  );
}

/** Fills in a form, presses one of its buttons, and waits until it has done its work. */
export async function submit(page, form, values, button) {
  await fill(page, form, values);
  await press(page, button, form);
  await page.locator(`${form}:not([aria-busy])`).waitFor({ state: 'attached' });
}

/** The same, and its result must be this one, and in view. */
export async function submitSees(page, form, values, button, ...result) {
  await fill(page, form, values);
  await press(page, button, form);
  await seesInView(page, `${form} output`, ...result);
}

/** Answers a confirmation, which must show these texts. */
export function answer(page, button, ...texts) {
  return press(page, button, 'dialog', ...texts);
}

/** The result of a button that has no form. */
export async function toast(page, ...texts) {
  await seesInView(page, '#toast', ...texts);
  await page.locator('#toast').dispatchEvent('click');
}

/** Has the page read its service now, as when the browser comes back online, and not only with its next poll. */
export function hurry(page) {
  return page.evaluate("dispatchEvent(new Event('online'))");
}

/** The first such request of the action reaches the service, but its answer does not reach the page. */
export async function losingAnswer(page, url, action) {
  await page.route(url, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await Promise.all([page.waitForEvent('requestfailed', (request) => url.test(request.url())), action()]);
}

/**
 * A double click, or on the phone a double tap, whose second half comes once the page has done all that the first asked
 * for. A busy machine would make a real one late, so it is made up, with the time of the first.
 */
export async function doublePress(page, button, untilDone) {
  const { hasTouch } = screen;
  await page.evaluate("addEventListener('click', (event) => (window.firstPress = event), { capture: true })");
  await (hasTouch ? button.tap() : button.click());
  await untilDone();
  await button.evaluate(
    (element, detail) => {
      const { clientX, clientY, timeStamp } = globalThis.firstPress;
      const second = new globalThis.MouseEvent('click', { clientX, clientY, detail, bubbles: true, cancelable: true });
      element.dispatchEvent(Object.defineProperty(second, 'timeStamp', { value: timeStamp + 200 }));
    },
    hasTouch ? 1 : 2,
  );
}

export function doubleSubmit(page, form, label) {
  const button = page.locator(`${form} button:text-is("${label}")`);
  return doublePress(page, button, () => page.locator(`${form}:not([aria-busy])`).waitFor());
}

/** Goes into a field with a text, and waits until it suggests this value. */
export async function suggests(page, selector, typed, value) {
  const input = page.locator(selector);
  await input.fill(typed);
  await page.locator(`#${await input.getAttribute('list')} [value="${value}"]`).waitFor({ state: 'attached' });
}

/** Saves pictures of the page, if `SCREENSHOTS` names a folder for them. */
export async function capture(page, name) {
  for (const colorScheme of env.SCREENSHOTS ? ['dark', 'light'] : []) {
    await page.emulateMedia({ colorScheme });
    const file = path.join(env.SCREENSHOTS, `${name}-${screenName}-${colorScheme}.png`);
    await page.screenshot({ path: file, fullPage: true, animations: 'disabled' });
  }
}

export function findOnPath(...names) {
  return names
    .flatMap((name) => env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)))
    .find((file) => existsSync(file));
}

/** The headless shell has no windows of its own to draw, and so takes much less CPU. */
function findChromium() {
  const found = env.CHROMIUM ?? findOnPath('chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome');
  assert.ok(found, 'No chromium is on the PATH. Install it, or set CHROMIUM to its executable.');
  return found;
}
