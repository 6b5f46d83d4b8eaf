import { fenced } from './fence.ts';

/** What the editor is shown of a claim or an open finding. */
export interface Statement {
  path: string;
  line: number;
  side: string;
  severity: string;
  title: string;
  body?: string | undefined;
}

/**
 * Claims are numbered from 1, and the open findings go on from there.
 * The finders' confidence is left out, so that the editor's rating is a second opinion.
 */
export function editorInstruction(claims: Statement[], open: Statement[], mayExplore: boolean): string {
  const listed = (key: string, statements: Statement[], first: number): string =>
    statements
      .map(({ path, line, side, severity, title, body }, index) =>
        JSON.stringify({
          [key]: first + index,
          path,
          line,
          side: side === 'LEFT' ? side : undefined,
          severity,
          title,
          body,
        }),
      )
      .join('\n');

  return [
    `Task: edit these claims about the change, so that its author reads each real mistake once.\n${fenced('claims', listed('id', claims, 1))}`,
    open.length > 0 &&
      `The author has these findings already. They need no verdict, but sameAs may name one.\n${fenced('findings', listed('reported', open, claims.length + 1))}`,
    `- Where one fix would settle several claims, in one file or many, keep the clearest and give the others sameAs with its id.
- verdict: refuted if code shows the claim to be false, which the reason must cite as path:line; confirmed if code bears it out; otherwise unsure.
- confidence: would the author own the mistake and fix it? A small, plain slip rates high. Being true is not enough.
- severity: only where the claim's is wrong.`,
    mayExplore
      ? 'Use the tools, in one turn if you can, only where a claim that could rate 0.5 or more hangs on code that is not shown.'
      : 'Work from what is above; the tools for reading the repository are closed to this task.',
    'Answer with one call of report_verdicts that covers every id, each reason in one short sentence.',
  ]
    .filter(Boolean)
    .join('\n');
}
