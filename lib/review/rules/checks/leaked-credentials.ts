import type { Severity } from '../../../domain/severity.ts';
import type { RuleHit } from '../rule.ts';
import type { Passage, PassageLine } from '../source/passage.ts';

type PassageSecret = Passage['secrets'][number];

/** Kinds that anyone can make up, unlike a token that a service issued. */
const homeMade: Record<string, string> = {
  password: 'Password',
  secret: 'Secret',
  'url-password': 'Password in a URL',
  jwt: 'Signed token',
  'private-key': 'Private key',
};

const localHost = /\]@(?:localhost|127\.0\.0\.1|[\w-]+[:/])/;
// The keyword `public` says nothing of the value.
const meantToBePublic = /public(?! )|publishable|anon[_-]?key|posthog|algolia|example|sample|dummy|fake|mock/i;

export function leakedCredentials(passage: Passage): RuleHit[] {
  const hits: RuleHit[] = [];
  let previous: PassageLine | undefined;
  for (const secret of passage.secrets) {
    const { line, kind } = secret;
    const severity = line === previous ? undefined : severityOf(secret, passage);
    if (!severity) continue;
    previous = line;
    hits.push({
      offset: line.start,
      severity,
      category: 'security',
      confidence: severity === 'critical' ? 0.9 : 0.65,
      title: `${homeMade[kind] ?? `Credential (${kind})`} committed to the repository`,
      body:
        'This line holds what looks like a real credential. Anyone who can read the repository can use it, and it ' +
        'stays in the history after the line is removed. Revoke it, and read its replacement from the environment or ' +
        'a secret store.',
      isCredential: true,
    });
  }
  return hits;
}

/** Undefined for what is likely no credential. */
function severityOf({ line, kind, credibility }: PassageSecret, passage: Passage): Severity | undefined {
  if (kind === 'pem-data' || credibility === 'made-up') return undefined;
  if (!homeMade[kind]) return passage.isTest || kind === 'google-key' ? 'high' : 'critical';
  if (passage.isTest) return undefined;
  if (kind === 'private-key') return 'critical';

  const start = line.text.slice(0, 1000);
  if (passage.language === 'prose' || passage.isExample || meantToBePublic.test(start)) return undefined;
  if (credibility === 'generated') return /\]@(?:localhost|127\.0\.0\.1)/.test(start) ? undefined : 'high';
  const isComment = passage.uncommented.slice(line.start, line.start + start.length).trim() === '';
  if (isComment || localHost.test(start)) return undefined;
  return credibility === 'chosen' ? 'high' : 'medium';
}
