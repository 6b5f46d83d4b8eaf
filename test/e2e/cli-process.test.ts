import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { cliBundle } from '../../infra/bundle-location.ts';
import { GitRepository } from '../support/git-repository.ts';
import { runAssay, startAssay } from '../support/run-assay.ts';

const repository = new GitRepository({ 'agent.js': '' });
repository.write({ 'agent.js': 'const agent = new https.Agent({ rejectUnauthorized: false });\n' });
afterAll(() => repository.remove());
const cwd = repository.directory;
const review = 'review --base main --provider rules --format sarif';

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'assay-test-process-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

describe('standard output', () => {
  it.skipIf(!existsSync('/dev/full')).each([review, `${review} --fail-on low`, '--version', 'eval --help'])(
    'on a full disk fails `%s` with the cause',
    async (command) => {
      const { code, stderr } = await runAssay(command.split(' '), { cwd, shell: 'exec "$@" > /dev/full' });

      expect([code, stderr]).toEqual([
        2,
        expect.stringMatching(/^assay: The output could not be written: ENOSPC.*\n$/),
      ]);
    },
  );

  it('in a file fails when only its start fits, and is whole otherwise', async () => {
    const env = { OUT: join(newFolder(), 'review.sarif') };

    const cut = await runAssay(review.split(' '), { cwd, env, shell: 'ulimit -f 1; exec "$@" > "$OUT"' });
    const whole = await runAssay(review.split(' '), { cwd, env, shell: 'exec "$@" > "$OUT"' });

    expect(cut).toMatchObject({ code: 2, stderr: expect.stringContaining('could not be written: EFBIG') });
    expect(whole).toMatchObject({ code: 0, stderr: '' });
    expect(JSON.parse(readFileSync(env.OUT, 'utf8')).runs[0].results).toHaveLength(1);
  });

  it('may lose its reader without a word', async () => {
    const result = await runAssay(review.split(' '), { cwd, shell: 'set -o pipefail; "$@" | true' });

    expect(result).toMatchObject({ code: 0, stderr: '' });
  });
});

it.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s removes the temporary folder and ends git', async (signal) => {
  const folder = newFolder();
  const [TMPDIR, started, ended] = ['temp', 'started', 'ended'].map((name) => join(folder, name));
  mkdirSync(TMPDIR);
  const git = execFileSync('which', ['git'], { encoding: 'utf8' }).trim();
  const slowGit = `#!/bin/sh
case "$*" in *write-tree*) ;; *) exec '${git}' "$@" ;; esac
sleep 100 &
trap "kill $!; touch '${ended}'" TERM
touch '${started}'
wait
`;
  writeFileSync(join(folder, 'git'), slowGit, { mode: 0o755 });
  const child = startAssay(review.split(' '), { cwd, env: { TMPDIR, PATH: `${folder}:${process.env.PATH}` } });
  onTestFinished(() => child.kill());
  await vi.waitUntil(() => existsSync(started), { timeout: 60_000 });
  expect(readdirSync(TMPDIR)).toHaveLength(1);

  child.kill(signal);

  expect(await once(child, 'exit')).toEqual([null, signal]);
  expect(readdirSync(TMPDIR)).toEqual([]);
  await vi.waitUntil(() => existsSync(ended), { timeout: 60_000 });
});

it.skipIf(!existsSync('/dev/full'))("the Action's log on a full disk fails it with the cause", async () => {
  const env = { ACTION: join(cliBundle, '..', 'action', 'main.js') };

  const result = await runAssay([], { cwd, env, shell: 'exec "$1" "$ACTION" > /dev/full' });

  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('could not be written: ENOSPC') });
});
