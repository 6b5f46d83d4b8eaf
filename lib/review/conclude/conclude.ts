import type { Finding } from '../../domain/finding.ts';
import type { FileCoverage, Review } from '../../domain/review.ts';
import { scoreOf, verdictOf } from '../../domain/score.ts';
import { compareSeverity, isAtLeast } from '../../domain/severity.ts';
import { noUsage } from '../../domain/usage.ts';
import type { Journal } from '../journal.ts';
import type { ReviewContext } from '../review-context.ts';
import type { Setback } from '../setbacks.ts';
import { demoteUnwanted } from './demote.ts';

/** Goes before merging, or a wanted finding could be absorbed into a twin of a category that is then dropped. */
export function keepEnabled(findings: Finding[], { rules, journal }: ReviewContext): Finding[] {
  const enabled = rules.config.review.categories_enabled;
  if (enabled.length === 0) return findings;
  return keepUnless(findings, journal, ({ category }) =>
    enabled.includes(category) ? undefined : `${category} is not enabled`,
  );
}

/** Keeps what the repository's settings ask for. `slack` spares findings that the verifier may yet rate higher. */
export function keepWanted(findings: Finding[], context: ReviewContext, slack = 0): Finding[] {
  const { severity_threshold, min_confidence } = context.rules.config.review;
  return keepUnless(keepEnabled(findings, context), context.journal, ({ severity, confidence }) => {
    if (!isAtLeast(severity, severity_threshold)) return `below severity_threshold (${severity_threshold})`;
    if (rounded(confidence + slack) < min_confidence) return `below min_confidence (${min_confidence})`;
    return undefined;
  });
}

function keepUnless(
  findings: Finding[],
  journal: Journal,
  objectionTo: (finding: Finding) => string | undefined,
): Finding[] {
  return findings.filter((finding) => {
    const objection = objectionTo(finding);
    if (objection) journal.filterOut(finding, objection);
    return !objection;
  });
}

/** The review, less its usage and receipt, which only the caller's meter knows. */
export function conclude(found: Finding[], summary: string, context: ReviewContext): Review {
  const ranked = withDistinctIds(keepWanted(found, context).sort(byImportance));
  const findings = demoteUnwanted(ranked, context.background?.memories ?? [], context.journal);
  const files = context.coverage.list();
  const isAnyRead = files.some(({ coverage }) => coverage === 'reviewed' || coverage === 'partial');
  const { status, reason } = outcomeOf(files, isAnyRead, context.setbacks.all);
  return {
    schemaVersion: 1,
    status,
    reason,
    verdict: verdictOf(status, findings),
    score: isAnyRead ? scoreOf(findings) : null,
    summary,
    findings,
    notes: [],
    dropped: context.journal.dropped,
    files,
    usage: noUsage,
    alarms: context.journal.alarms,
  };
}

function outcomeOf(files: FileCoverage[], isAnyRead: boolean, setbacks: Setback[]): Pick<Review, 'status' | 'reason'> {
  const failure = setbacks.findLast((setback) => !setback.isLimit);
  if (failure && !isAnyRead) return { status: 'failed', reason: failure.reason };
  if (setbacks[0]) return { status: 'partial', reason: setbacks[0].reason };

  const missed = files.filter(({ coverage }) => coverage === 'unread' || coverage === 'partial').length;
  if (missed > 0) return { status: 'partial', reason: `${missed} of ${files.length} changed files could not be read.` };
  if (isAnyRead) return { status: 'complete' };
  return { status: 'skipped', reason: files.length > 0 ? 'Every changed file is excluded.' : 'Nothing has changed.' };
}

function byImportance(a: Finding, b: Finding): number {
  return (
    compareSeverity(a.severity, b.severity) ||
    b.confidence - a.confidence ||
    a.path.localeCompare(b.path, 'en') ||
    a.line - b.line
  );
}

/** Different problems on one line share its identity, so the lesser ones are numbered. */
function withDistinctIds(findings: Finding[]): Finding[] {
  const seen = new Map<string, number>();
  return findings.map((finding) => {
    const count = (seen.get(finding.id) ?? 0) + 1;
    seen.set(finding.id, count);
    const id = count === 1 ? finding.id : `${finding.id}-${count}`;
    return { ...finding, id, confidence: rounded(finding.confidence) };
  });
}

function rounded(confidence: number): number {
  return Math.round(confidence * 100) / 100;
}
