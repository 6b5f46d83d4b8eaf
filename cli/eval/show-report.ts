import { join } from 'node:path';
import type { Report } from '../../eval/report/build-report.ts';
import { documentMarkdown } from '../../eval/report/markdown.ts';
import { reportDocument, summary } from '../../eval/report/report-document.ts';
import { figuresJson, reportKeys } from '../../eval/sweep/report-sweep.ts';
import { type ExitCode, exitCode } from '../exit-code.ts';
import type { Shell } from '../shell.ts';
import { harmless, harmlessLine } from '../terminal/harmless.ts';
import { sectionsText } from './document-text.ts';
import type { OutputFormat } from './sweep-flags.ts';

export function showReport(report: Report, folder: string, format: OutputFormat, { stdout, stderr }: Shell): ExitCode {
  if (format === 'text') stdout.write(sectionsText(summary(report), stdout));
  else stdout.write(harmless(format === 'json' ? figuresJson(report) : documentMarkdown(reportDocument(report))));
  stderr.write(`\nFull report: ${harmlessLine(join(folder, reportKeys.html))} (also .md and .json)\n`);

  const isIncomplete = report.problems.some(({ kind }) => kind !== 'partial');
  if (isIncomplete)
    stderr.say(`To retry what failed, repeat the command with ${folder} as the sweep's folder (--out).`);
  return isIncomplete ? exitCode.degraded : exitCode.ok;
}
