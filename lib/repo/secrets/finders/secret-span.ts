/** Offsets of a secret within one line of a text. */
export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
  /** Set on the second and later lines of a secret that has several. */
  continues?: boolean;
}

/** Kinds that are told by what stands beside the value, so one value can be of several. */
export const kindsByPlace = new Set(['password', 'secret', 'url-password']);
