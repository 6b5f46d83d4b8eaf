import type { SecretSpan } from './secret-span.ts';
import { isSecretValue } from './value-shape.ts';

const inUrl = /(:\/\/[^\s:/@'"`]{0,128}:)([^\s/'"`]{3,256})@(?!sha\d+:)(?=[\w[${%])/g;
/** Go's MySQL driver and Oracle's write no scheme. */
const inDataSource =
  /(["'`=][\w.-]{1,64}:)([^\s/'"`]{3,128})@(?=(?:tcp|unix)\()|(:thin:\w{1,64}\/)([^\s/'"`@]{3,128})@/g;
/** A token in place of the user, as git hosts and Sentry take it. */
const asUser = /(:\/\/)([\w-]{20,256})(?::(?:x-oauth-basic)?)?@/g;

/** The password of `scheme://user:password@host`. The user and the host stay readable. */
export function findUrlPasswords(text: string): SecretSpan[] {
  if (!text.includes('@')) return [];
  return [inUrl, inDataSource, asUser].flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap((match) => {
      const [lead = '', password = ''] = match.slice(1).filter(Boolean);
      if (lead.includes('[masked') || !isSecretValue(password, pattern === asUser ? 'key' : 'password')) return [];
      const start = match.index + lead.length;
      return [{ start, end: start + password.length, kind: 'url-password' }];
    }),
  );
}
