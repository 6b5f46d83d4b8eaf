import type { Finding } from './finding.ts';
import type { Review, Verdict } from './review.ts';
import { isAtLeast, type Severity } from './severity.ts';

type Rated = Pick<Finding, 'severity'>;

const penalty: Record<Severity, number> = { critical: 5, high: 2, medium: 1, low: 0.5 };

export function scoreOf(findings: Rated[]): number {
  return Math.max(0, 10 - findings.reduce((total, { severity }) => total + penalty[severity], 0));
}

export function verdictOf({ status, files }: Pick<Review, 'status' | 'files'>, findings: Rated[]): Verdict {
  if (findings.some(({ severity }) => severity === 'critical')) return 'request_changes';
  const isSound = status === 'complete' && !findings.some(({ severity }) => isAtLeast(severity, 'medium'));
  return isSound && !files.some(({ blocksApproval }) => blocksApproval) ? 'approve' : 'comment';
}
