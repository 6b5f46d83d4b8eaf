import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { listUsers } from '../../functions/dashboard/contract/people.ts';
import { getSignIn } from '../../functions/dashboard/contract/session.ts';
import { projectRoot } from '../../infra/bundle-location.ts';
import {
  button,
  checkbox,
  choice,
  dialog,
  expectText,
  field,
  heading,
  link,
  region,
  signInAs,
  useBrowser,
} from '../support/browser.ts';
import { signIn } from '../support/dashboard.ts';
import { pageFaults } from '../support/page-faults.ts';
import { reporting, signal, usePipeline } from '../support/pipeline.ts';

const pipeline = usePipeline({ context: { accessRequests: true } });
const browser = useBrowser(pipeline);
let admin;
beforeAll(async () => {
  admin = await signIn(pipeline.stack, ['admin'], 'admin@example.com');
});

const userNamed = async (email) => (await admin.call(listUsers)).users.find((user) => user.email === email);
const invitationOf = (email) => pipeline.stack.userPool.invitations.findLast((sent) => sent.email === email);

test('a sweep is launched, followed and read', async () => {
  const entries = readdirSync(join(projectRoot, 'eval/cases'), { withFileTypes: true });
  const cases = entries.filter((entry) => entry.isDirectory()).length;
  const { fired, fire } = signal();
  pipeline.stack.bedrock.answer = () => fired.then(() => reporting());
  onTestFinished(fire);
  const page = await browser.openAs(admin.email);
  await link(page, 'Evaluation').click();
  await link(page, 'Sweeps').click();
  await checkbox(page, 'Quick').check();
  await checkbox(page, 'Full').uncheck();
  await button(page, 'Launch sweep').click();

  // Each case is also reviewed by the rules, which set the floor.
  const reviews = 2 * cases;
  await expectText(page.getByRole('main')).toMatch(new RegExp(`Running.*Reviews done\\s+\\d+ of ${reviews}\\b`, 's'));
  await page.getByRole('progressbar', { name: 'Reviews done' }).waitFor();
  expect.soft(await pageFaults(page), 'running').toEqual([]);
  fire();
  await page.getByRole('img', { name: /^Precision and recall/ }).waitFor({ timeout: 300_000 });

  await expectText(page.getByRole('main')).toMatch(new RegExp(`Reviews done\\s+${reviews} of ${reviews}\\b`));
  await expectText(page.getByRole('table').first()).toMatch(/Bugs caught.*quick/s);
  expect(pipeline.stack.bedrock.calls).toHaveLength(cases);
  expect.soft(await pageFaults(page), 'report').toEqual([]);
  await link(page, 'Sweeps').click();
  await expectText(region(page, 'Sweeps').getByRole('listitem')).toMatch(/Succeeded.*quick.*by admin@example\.com/s);
  expect.soft(await pageFaults(page), 'list').toEqual([]);
});

test('a sweep is stopped', async () => {
  const { fired, fire } = signal();
  pipeline.stack.bedrock.answer = () => fired.then(() => reporting());
  onTestFinished(fire);
  const page = await browser.openAs(admin.email, '/evaluation/sweeps');
  await button(page, 'Launch sweep').click();
  await button(page, 'Stop sweep').click();
  await button(dialog(page, 'Stop this sweep?'), 'Stop').click();

  await expectText(page.getByRole('main')).toContain('Stopped by admin@example.com.');
  expect(await button(page, 'Stop sweep').count()).toBe(0);
  expect.soft(await pageFaults(page)).toEqual([]);
});

test('a person is invited twice, signs in with their role, and is removed', async () => {
  const email = 'new@example.com';
  const page = await browser.openAs(admin.email);
  await link(page, 'Admin').click();
  await field(page, 'Email').fill(email);
  await choice(page, 'Role').selectOption('Curator');
  await button(page, 'Invite').click();

  await expectText(region(page, 'Users').getByRole('listitem').filter({ hasText: email })).toContain('Invited');
  expect(await userNamed(email)).toMatchObject({ groups: ['curator'], status: 'invited' });
  await button(page, `Resend invitation to ${email}`).click();
  await expectText(region(page, 'Users')).toContain('a new temporary password');
  const theirs = await browser.open();
  await signInAs(theirs, email, invitationOf(email).temporaryPassword);
  await expectText(theirs.getByRole('banner')).toMatch(/new@example\.com\s+Curator/);

  await button(page, `Remove ${email}`).click();
  await button(dialog(page, 'Remove this user?'), 'Remove user').click();
  await expectText(region(page, 'Users')).not.toContain(email);
  expect(await userNamed(email)).toBeUndefined();
});

test('a request for access becomes an invitation', async () => {
  const email = 'asking@example.com';
  const page = await browser.open('/admin/access');
  await field(page, 'Email').fill(email);
  await field(page, 'Note for the admins (optional)').fill('I work on the shop.');
  await button(page, 'Request access').click();
  await page.getByRole('status').filter({ hasText: 'Your request is with the admins' }).waitFor();
  expect(invitationOf(email)).toBeUndefined();

  await signInAs(page, admin.email);
  await expectText(region(page, 'Open requests')).toContain('I work on the shop.');
  await button(page, `Approve ${email}`).click();
  await expectText(region(page, 'Open requests')).toContain('No open requests');
  expect(invitationOf(email)).toBeDefined();
});

test('signing out revokes the session and leaves nothing in the browser', async () => {
  const { tokenUrl, clientId, logoutUrl } = await admin.call(getSignIn);
  const page = await browser.open('/runs?status=failed');
  const granted = page.waitForResponse(tokenUrl).then((response) => response.json());
  await signInAs(page, admin.email);
  expect(page.url()).toBe(`${pipeline.stack.outputs.DashboardUrl}/runs?status=failed`);
  const { refresh_token } = await granted;
  const body = new URLSearchParams({ grant_type: 'refresh_token', client_id: clientId, refresh_token });
  const renew = async () => (await fetch(tokenUrl, { method: 'POST', body })).status;
  expect(await renew()).toBe(200);

  await link(page, 'Review').click();
  await field(page, 'Pull request').fill('acme/private#1');
  await Promise.all([
    page.waitForRequest((request) => request.url().startsWith(logoutUrl)),
    button(page, 'Sign out').click(),
  ]);
  await heading(page, 'Sign in to Assay').waitFor();

  expect(await renew()).toBe(400);
  expect(await page.evaluate(() => [localStorage.length, sessionStorage.length])).toEqual([0, 0]);
  await page.goto('/runs');
  await heading(page, 'Sign in to Assay').waitFor();
});

test('the tests notice a request elsewhere, an error and a breach of the content security policy', async () => {
  const elsewhere = `${pipeline.stack.github.url}/meta`;
  const page = await browser.open();
  await page.evaluate(() => {
    document.body.setAttribute('style', 'color: red');
    reportError(new Error('Planted'));
  });
  await expect.poll(() => browser.faults.join('\n'), { timeout: 60_000 }).toMatch(/Violation of style-src/);
  await expect(page.goto(elsewhere)).rejects.toThrow('ERR_FAILED');
  await page.close();

  expect(browser.faults.splice(0)).toEqual(expect.arrayContaining(['Uncaught: Planted', `Request to ${elsewhere}`]));
});
