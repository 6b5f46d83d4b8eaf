import { posix } from 'node:path';
import type { Finding } from '../domain/finding.ts';
import { compareSeverity } from '../domain/severity.ts';
import { claimOf, type Journal } from './journal.ts';
import { likeness, wordsOf } from './likeness.ts';

/** How alike two findings' words must be, by how far apart they stand. Place alone never merges them. */
const likenessByDistance = [
  { lines: 0, likeness: 0.3 },
  { lines: 5, likeness: 0.4 },
  { lines: 40, likeness: 0.6 },
];
/** A place this near to a comment needs no citation. */
const linesInSight = 40;

interface Group {
  finding: Finding;
  words: Set<string>;
  answers: Set<number>;
}

/**
 * One finding a problem, where no editor groups them. Each list is one answer, which has already told its own findings apart,
 * so two findings of one list merge only when they say the very same.
 */
export function merge(answers: Finding[][], journal: Journal): Finding[] {
  const surestFirst = answers
    .flatMap((findings, answer) => findings.map((finding) => ({ finding, answer })))
    .sort((a, b) => b.finding.confidence - a.finding.confidence);

  const groupsByFile = new Map<string, Group[]>();
  for (const { finding, answer } of surestFirst) {
    const key = `${finding.side} ${finding.path}`;
    const groups = groupsByFile.get(key) ?? [];
    groupsByFile.set(key, groups);

    const own: Group = { finding, words: wordsOf(finding), answers: new Set([answer]) };
    const twin = closestTwin(own, answer, groups);
    if (!twin) {
      groups.push(own);
      continue;
    }
    twin.finding = absorb(twin.finding, finding, journal);
    twin.answers.add(answer);
  }
  return [...groupsByFile.values()].flat().map((group) => group.finding);
}

/** `kept` with what its duplicate adds: the higher confidence, a confirmation, the worse severity, and its place. */
export function absorb(kept: Finding, duplicate: Finding, journal: Journal): Finding {
  journal.emit({ type: 'merged', kept: claimOf(kept), absorbed: [claimOf(duplicate)] });
  const [surer, other] = duplicate.confidence > kept.confidence ? [duplicate, kept] : [kept, duplicate];
  // Otherwise one finder's wild guess of critical would ride on another's confidence, and block the change.
  const isWorse = compareSeverity(other.severity, surer.severity) < 0 && other.confidence >= surer.confidence / 2;
  const isCited =
    duplicate.path === kept.path
      ? linesBetween(kept, duplicate) <= linesInSight || kept.body.includes(`:${duplicate.line}`)
      : kept.body.includes(posix.basename(duplicate.path));
  return {
    ...kept,
    body: isCited ? kept.body : `${kept.body} See also \`${duplicate.path}:${duplicate.line}\`.`,
    foundBy: [...new Set([...kept.foundBy, ...duplicate.foundBy])],
    verified: kept.verified || duplicate.verified,
    severity: isWorse ? other.severity : surer.severity,
    confidence: surer.confidence,
  };
}

function closestTwin({ finding, words }: Group, answer: number, groups: Group[]): Group | undefined {
  let closest: { group: Group; margin: number } | undefined;
  for (const group of groups) {
    if (group.finding.line === finding.line && group.finding.title === finding.title) return group;
    if (group.answers.has(answer)) continue;
    const apart = linesBetween(finding, group.finding);
    const needed = likenessByDistance.find(({ lines }) => apart <= lines)?.likeness;
    if (needed === undefined) continue;
    const margin = likeness(words, group.words) - needed;
    if (margin >= (closest?.margin ?? 0)) closest = { group, margin };
  }
  return closest?.group;
}

function linesBetween(a: Finding, b: Finding): number {
  return Math.max(0, a.line - (b.endLine ?? b.line), b.line - (a.endLine ?? a.line));
}
