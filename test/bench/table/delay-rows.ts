import { type Measurement, median } from '../measure.ts';
import { findingIn, startBenchModel } from './bench-model.ts';
import { usualCommits } from './commits.ts';
import { timeAssay } from './reviewers.ts';
import type { BenchOptions, Row } from './row.ts';

const delayMs = 5000;

/** A finding makes the review wait for both finders, and then for the editor. */
export async function delayRows(options: BenchOptions): Promise<Row[]> {
  const { scratch, runs = 3 } = options;
  const [commit] = usualCommits(options);
  const model = await startBenchModel({ delayMs, finding: findingIn(commit) });
  const samples: Measurement[] = [];
  try {
    for (let run = 0; run < runs; run++) samples.push(await timeAssay({ scratch, model }, commit, 'full'));
  } finally {
    await model.close();
  }
  const unverified = samples.find(({ output }) => !JSON.parse(output).findings[0]?.verified);
  if (unverified) throw new Error(`The finding was not verified:\n${unverified.output}`);
  const theirs = { seconds: delayMs / 1000 };
  return [{ what: '`full`, a slow model', ours: median(samples), beside: 'one delay', theirs, target: 3.3 }];
}
