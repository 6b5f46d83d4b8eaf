import type { Tour } from '../../domain/onboarding.ts';

/**
 * The tour as it may stand where people can read who cannot write. The model is asked to leave security out. If it
 * reports a weakness all the same, the prose that may tell of it goes too.
 */
export function withoutSecurity(tour: Tour): Tour {
  // A model may file a hole under another category, but it still rates it critical.
  const held = tour.findings.filter(({ category, severity }) => category === 'security' || severity === 'critical');
  if (held.length === 0) return tour;

  const kept = tour.findings.filter((finding) => !held.includes(finding));
  const renumbered = new Map(kept.map(({ number }, index) => [number, index + 1]));
  return {
    ...tour,
    summary: '',
    reading: tour.reading.filter((stop) => !held.some(({ path }) => path === stop.path)),
    findings: kept.map((finding, index) => ({ ...finding, number: index + 1 })),
    milestones: tour.milestones
      .filter(({ findings }) => findings.every((number) => renumbered.has(number)))
      .map((milestone) => ({ ...milestone, findings: milestone.findings.flatMap((old) => renumbered.get(old) ?? []) })),
  };
}
