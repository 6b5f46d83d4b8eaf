import type { Remark } from '../sweep/cell-result.ts';

/** From 0.1 to 0.9 in steps of 0.05. */
export const curveThresholds: number[] = Array.from({ length: 17 }, (_, step) => (step + 2) / 20);

/** Which of a review's remarks count. */
export type Selection = (remark: Remark) => boolean;

export interface Tiers {
  findings: Selection;
  withNotes: Selection;
  /** What would be a finding at each of `curveThresholds`. */
  curve: Selection[];
}

/** `minConfidence` is the threshold at which the sweep was reviewed. */
export function tiersAt(minConfidence: number): Tiers {
  const findings: Selection = ({ tier, shipsUpTo }) => (tier ? tier === 'finding' : shipsUpTo >= minConfidence);
  // Something other than its confidence made this one a note, so no threshold would make it a finding.
  const staysNote: Selection = ({ tier, shipsUpTo }) => tier === 'note' && shipsUpTo >= minConfidence;
  return {
    findings,
    withNotes: (remark) => remark.tier === 'note' || findings(remark),
    curve: curveThresholds.map((threshold) => (remark) => remark.shipsUpTo >= threshold && !staysNote(remark)),
  };
}
