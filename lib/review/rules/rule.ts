import type { Candidate } from '../candidate.ts';
import type { Passage } from './source/passage.ts';

export interface RuleHit
  extends Pick<Candidate, 'severity' | 'category' | 'title' | 'body' | 'confidence' | 'isCredential'> {
  /** Where in the passage. A hit counts only if the change added that line. */
  offset: number;
  /** A mechanical fix: `length` characters at `offset` become `text`. */
  fix?: { length: number; text: string };
}

export type Rule = (passage: Passage) => RuleHit[];
