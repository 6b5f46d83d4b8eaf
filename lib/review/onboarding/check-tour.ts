import type { DroppedFinding } from '../../domain/finding.ts';
import type { Citation, Tour } from '../../domain/onboarding.ts';
import { compareSeverity } from '../../domain/severity.ts';
import { clipLine, maskedLines } from '../../repo/secrets/masked-lines.ts';
import type { Snapshot } from '../../repo/snapshot/snapshot.ts';
import { locate } from '../ground/locate.ts';
import { NumberedText } from '../ground/numbered-text.ts';
import { tourLimits } from './prompt.ts';
import type { ReportedTour } from './reported-tour.ts';

/** Keeps what cites real code, and the milestones that still have a finding. The rest goes to `dropped`. */
export async function checkTour(reported: ReportedTour, snapshot: Snapshot): Promise<Tour> {
  const dropped = [...reported.malformed];
  const worstFirst = reported.findings.toSorted((a, b) => compareSeverity(a.severity, b.severity));
  const reading = await cited(reported.reading, tourLimits.reading, snapshot, dropped);
  const findings = await cited(worstFirst, tourLimits.findings, snapshot, dropped);

  const milestones: Tour['milestones'] = [];
  for (const { title, goal, findings: ids } of reported.milestones) {
    const numbers = findings.flatMap(({ id }, index) => (id !== undefined && ids.includes(id) ? [index + 1] : []));
    if (numbers.length === 0) dropped.push({ title, reason: 'the milestone names no finding that was kept' });
    else if (milestones.length === tourLimits.milestones) dropped.push({ title, reason: pastLimit(milestones.length) });
    else milestones.push({ title, goal, findings: numbers });
  }
  return {
    summary: reported.summary,
    reading,
    findings: findings.map(({ id, ...finding }, index) => ({ number: index + 1, ...finding })),
    milestones,
    dropped,
  };
}

async function cited<Entry extends Citation & { title?: string }>(
  entries: Entry[],
  most: number,
  snapshot: Snapshot,
  dropped: DroppedFinding[],
): Promise<Entry[]> {
  const kept: Entry[] = [];
  for (const entry of entries) {
    const checked = kept.length < most ? await checkCitation(entry, snapshot) : pastLimit(most);
    const { path, line, title } = entry;
    if (typeof checked === 'string') dropped.push({ path, line, title, reason: checked });
    else kept.push({ ...entry, ...checked });
  }
  return kept;
}

/** Where the citation really points, by the rules for a review's findings, or why it points nowhere. */
async function checkCitation(claim: Citation, snapshot: Snapshot): Promise<Citation | string> {
  const path = claim.path.replace(/^"|"$/g, '').replace(/^\.?\//, '');
  const source = await snapshot.read(path);
  if (source === undefined) return 'the repository has no such readable file';

  const lines = await maskedLines(source, { path });
  const whole = new NumberedText(new Map(lines.map((text, index) => [index + 1, text])));
  const location = locate(
    { line: claim.line, quote: claim.quote, side: 'RIGHT' },
    {
      file: { path },
      sides: { RIGHT: whole, LEFT: new NumberedText(new Map()) },
      shown: { RIGHT: new Set(), LEFT: new Set() },
    },
  );
  if (!location) return 'its quote marks no place in the file';
  const { line } = location.anchor;
  return { path, line, quote: clipLine(whole.line(line)?.trim() ?? '') };
}

function pastLimit(most: number): string {
  return `past the limit of ${most}`;
}
