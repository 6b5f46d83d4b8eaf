import { categories } from '../../domain/category.ts';
import { severities } from '../../domain/severity.ts';
import type { ToolSpec } from '../../model/model.ts';

const text = { type: 'string' };
const integer = { type: 'integer' };
const severity = { type: 'string', enum: severities };

export function objectOf(properties: Record<string, unknown>, optional: string[] = []): Record<string, unknown> {
  return { type: 'object', properties, required: Object.keys(properties).filter((key) => !optional.includes(key)) };
}

const finding = objectOf(
  {
    path: text,
    line: integer,
    endLine: integer,
    side: { type: 'string', enum: ['RIGHT', 'LEFT'] },
    quote: text,
    title: text,
    body: text,
    severity,
    category: { type: 'string', enum: categories },
    confidence: { type: 'number' },
    suggestion: text,
  },
  ['endLine', 'side', 'suggestion'],
);

export const reportFindingsTool: ToolSpec = {
  name: 'report_findings',
  description: 'Ends a review task with its findings.',
  inputSchema: objectOf({
    summary: { ...text, description: 'What the change does, in one or two sentences, without your findings.' },
    files: { type: 'array', items: objectOf({ path: text, change: text }) },
    findings: { type: 'array', items: finding },
  }),
};

const verdict = objectOf(
  {
    id: integer,
    reason: text,
    verdict: { type: 'string', enum: ['confirmed', 'refuted', 'unsure'] },
    confidence: { type: 'number' },
    sameAs: integer,
    severity,
  },
  ['sameAs', 'severity'],
);

export const reportVerdictsTool: ToolSpec = {
  name: 'report_verdicts',
  description: 'Ends an editing task with a verdict on each claim.',
  inputSchema: objectOf({ verdicts: { type: 'array', items: verdict } }),
};
