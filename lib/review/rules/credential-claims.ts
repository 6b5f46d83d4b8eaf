import type { EarlierFinding, Finding } from '../../domain/finding.ts';
import { claimOf } from '../journal.ts';
import type { ReviewContext } from '../review-context.ts';

const credential = /secret|token|passw|credential|key\b|\bpat\b/i;
const inTheSource =
  /hard[- ]?cod|commit|checked[- ]in|embedd|inline|literal|baked|plain[- ]?text|leak|expos|rotate|revoke|\bin (?:the )?(?:source|code|repo)/i;
/** What the code does with a credential is a problem of its own. */
const misuse = /\b(?:log(?:s|ged|ging)?|print\w*|sent|sends?|returned|response|compar\w+|timing|expir\w+|TLS)\b/i;

/** A private key runs over many lines, and its finding stands on the first. */
const reach = { lines: 3, ofPrivateKey: 60 };

/** Whether a claim says that a credential is written in the repository. */
export function reportsCredential({ title, body = '' }: Finding | EarlierFinding): boolean {
  if (!credential.test(title)) return false;
  if (/hard[- ]?cod|committed/i.test(title)) return true;
  return !misuse.test(title) && inTheSource.test(`${title}\n${body}`);
}

/** Takes out what the fixed rules have said already, before any editor could weigh it against them. */
export function withoutKnownCredentials(claims: Finding[], context: ReviewContext): Finding[] {
  const { credentials = [], openFindings = [], journal } = context;
  const stillOpen = openFindings.filter(({ isCredential, awaitsReading }) => isCredential && !awaitsReading);
  const known = [...credentials, ...stillOpen];
  return claims.filter((claim) => {
    const kept = reportsCredential(claim) && known.find((finding) => isBeside(claim, finding));
    if (kept) journal.emit({ type: 'merged', kept: claimOf(kept), absorbed: [claimOf(claim)] });
    return !kept;
  });
}

function isBeside({ path, line, endLine = line }: Finding, known: Finding | EarlierFinding): boolean {
  const below = known.title.startsWith('Private key') ? reach.ofPrivateKey : reach.lines;
  return path === known.path && line <= known.line + below && endLine >= known.line - reach.lines;
}
