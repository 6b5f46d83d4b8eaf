import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { projectRoot } from '../../infra/bundle-location.ts';

export interface ActionJob {
  event: string;
  payload: { repository: { full_name: string } };
  token: string;
  apiUrl: string;
  inputs?: Record<string, string>;
  env?: NodeJS.ProcessEnv;
  actionPath?: string;
  workspace?: string;
  /** Is given each step's process. */
  onStep?: (step: ChildProcess) => void;
}

/** Runs the steps of action.yml as GitHub's runner does: expressions are pasted in as text, and bash runs a file. */
export async function runActionSteps({ actionPath = projectRoot, inputs = {}, ...job }: ActionJob) {
  const action = parse(readFileSync(join(actionPath, 'action.yml'), 'utf8'));
  const temp = mkdtempSync(join(tmpdir(), 'assay-test-runner-'));
  onTestFinished(() => rmSync(temp, { recursive: true, force: true }));
  const saved = (name, contents = '') => {
    writeFileSync(join(temp, name), contents);
    return join(temp, name);
  };

  const context = { 'github.action_path': actionPath, 'github.token': job.token };
  const expand = (template) =>
    template.replace(/\$\{\{ (.+?) \}\}/g, (_, name) => {
      if (!(name in context)) throw new Error(`Nothing is known as ${name}.`);
      return context[name];
    });
  for (const [name, input] of Object.entries(action.inputs)) {
    context[`inputs.${name}`] = inputs[name] ?? expand(input.default ?? '');
  }
  for (const name of Object.keys(inputs)) if (!action.inputs[name]) throw new Error(`There is no input ${name}.`);

  const jobEnv = {
    PATH: process.env.PATH,
    AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    GITHUB_ACTOR: 'pr-author',
    GITHUB_API_URL: job.apiUrl,
    GITHUB_EVENT_NAME: job.event,
    GITHUB_EVENT_PATH: saved('event.json', JSON.stringify(job.payload)),
    GITHUB_REPOSITORY: job.payload.repository.full_name,
    GITHUB_STEP_SUMMARY: saved('summary.md'),
    GITHUB_WORKSPACE: job.workspace ?? temp,
    RUNNER_TEMP: temp,
    ...job.env,
  };

  let log = '';
  let code = 0;
  for (const [index, step] of action.runs.steps.entries()) {
    const stepEnv = Object.entries(step.env ?? {}).map(([name, value]) => [name, expand(value)]);
    const env = { ...jobEnv, GITHUB_OUTPUT: saved(`output-${index}`), ...Object.fromEntries(stepEnv) };
    const cwd = expand(step['working-directory'] ?? jobEnv.GITHUB_WORKSPACE);
    const script = saved(`step-${index}.sh`, expand(step.run));
    const child = spawn(step.shell, ['--noprofile', '--norc', '-eo', 'pipefail', script], { cwd, env });
    job.onStep?.(child);
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    log += stdout + stderr;
    code = child.exitCode;
    for (const line of readFileSync(env.GITHUB_OUTPUT, 'utf8').split('\n').filter(Boolean)) {
      const [, name, value] = /^([\w-]+)=(.*)$/.exec(line);
      context[`steps.${step.id}.outputs.${name}`] = value;
    }
    if (code !== 0) break;
  }
  if (!('steps.review.outputs.status' in context)) throw new Error(`The Action left no outputs:\n${log}`);

  const outputs = Object.fromEntries(Object.entries(action.outputs).map(([name, { value }]) => [name, expand(value)]));
  return { code, log, commands: commandsIn(log), outputs, summary: readFileSync(join(temp, 'summary.md'), 'utf8') };
}

/** The workflow commands that the runner would obey. */
export function commandsIn(log: string) {
  return log.split(/\r\n|\r|\n/).flatMap((line) => {
    const [, name, properties = '', message] = /^\s*::([\w-]+)(?: (.*?))?::(.*)$/s.exec(line) ?? [];
    if (!name) return line.includes('##[') ? [{ name: 'legacy', message: line }] : [];
    const pairs = properties.split(',').map((pair) => pair.split(/=(.*)/s, 2).map(decodeURIComponent));
    return [{ name, ...Object.fromEntries(pairs), message: decodeURIComponent(message) }];
  });
}
