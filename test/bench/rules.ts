import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { reviewSchema } from '../../lib/domain/review.ts';
import { isAtLeast } from '../../lib/domain/severity.ts';
import { runAssay } from '../support/run-assay.ts';

const { values } = parseArgs({
  options: {
    repository: { type: 'string', multiple: true, default: ['.'] },
    commits: { type: 'string', default: '40' },
    skip: { type: 'string', default: '0' },
  },
});

// Whether a finding is false is for the reader to judge, so each one is printed.
const total = { commits: 0, high: 0 };
for (const repository of values.repository) {
  const log = ['rev-list', '--no-merges', '--min-parents=1', `--skip=${values.skip}`, `-n${values.commits}`, 'HEAD'];
  for (const commit of execFileSync('git', ['-C', repository, ...log], { encoding: 'utf8' })
    .split('\n')
    .filter(Boolean)) {
    const args = ['review', '--provider', 'rules', '--format', 'json', '--base', `${commit}^`, '--head', commit];
    const { stdout, stderr } = await runAssay(args, { cwd: repository });
    if (stdout === '') throw new Error(`${commit} was not reviewed: ${stderr}`);
    const { status, reason, findings } = reviewSchema.parse(JSON.parse(stdout));
    const name = `${repository} ${commit.slice(0, 10)}`;
    if (status !== 'complete') console.log(`${name} ${status}: ${reason}`);
    for (const { severity, path, line, title } of findings) console.log(`${name} ${severity} ${path}:${line} ${title}`);
    total.commits++;
    total.high += findings.filter(({ severity }) => isAtLeast(severity, 'high')).length;
  }
}
console.log(`${total.high} high or critical findings in ${total.commits} commits.`);
