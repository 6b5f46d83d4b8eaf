import { createHash } from 'node:crypto';
import { reportFindingsTool, reportVerdictsTool } from './answer-tools.ts';
import { editorInstruction } from './editor.ts';
import { finderInstruction, investigator, reader, securityInvestigator } from './finders.ts';
import { systemPrompt } from './system.ts';

const sample = { path: '', line: 1, side: 'RIGHT', severity: 'low', title: '' };

const wordings = [true, false].flatMap((flag) => [
  editorInstruction([sample], [sample], flag),
  ...[reader, investigator, securityInvestigator].map((finder) =>
    finderInstruction(finder, { mayExplore: flag, mustBeBrief: flag, onlyPaths: [] }),
  ),
]);

/** Changes whenever a prompt's wording does, so that a receipt or an eval report names the prompts behind it. */
export const promptVersion: string = createHash('sha256')
  .update(JSON.stringify([systemPrompt, reportFindingsTool, reportVerdictsTool, wordings]))
  .digest('hex')
  .slice(0, 8);
