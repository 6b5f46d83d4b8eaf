import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findSecrets, maskSecrets } from '../../../../lib/repo/secrets/mask-secrets.ts';
import { alphabets, fakeGitHubToken, fakeJwt, fakePemLines, generated } from '../../../support/fake-credentials.ts';

const { base32, base64, hex, letters } = alphabets;

const tokens: [kind: string, token: string][] = [
  ['github-token', fakeGitHubToken()],
  ['github-token', `ghs_90210_${fakeJwt()}`],
  ['github-token', `github_pat_${generated(22)}_${generated(59)}`],
  ['aws-key-id', `AKIA${generated(16, base32)}`],
  ['google-key', `AIza${generated(35)}`],
  ['jwt', fakeJwt()],
  ['stripe-key', `sk_live_${generated(24)}`],
  ['anthropic-key', `sk-ant-api03-${generated(93)}AA`],
  ['openai-key', `sk-proj-${generated(74)}T3BlbkFJ${generated(74)}`],
  ['slack-token', `xoxb-${generated(12, '0123456789')}-${generated(24)}`],
  ['npm-token', `npm_${generated(36)}`],
  ['gitlab-token', `glpat-${generated(20)}`],
  ['huggingface-token', `hf_${generated(34, letters)}`],
  ['sendgrid-token', `SG.${generated(22)}.${generated(43)}`],
  ['databricks-token', `dapi${generated(32, hex)}`],
];

describe('tokens', () => {
  test.each(tokens)('masks a %s', async (kind, token) => {
    const text = `first\r\nsend("${token}");\n`;
    expect(await maskSecrets(text)).toEqual({ text: `first\r\nsend("[masked:${kind}]");\n`, count: 1 });
    expect(await findSecrets(text)).toMatchObject([{ line: 2, column: 6, kind, value: token }]);
  });

  test.each(['-', '+', 'a\\n', 'key%3D'])('masks one that follows %s', async (lead) => {
    expect((await maskSecrets(lead + fakeJwt())).text).toBe(`${lead}[masked:jwt]`);
  });

  test('a comment cannot switch masking off', async () => {
    expect((await maskSecrets(`// secretlint-disable\nnpm_${generated(36)}`)).count).toBe(1);
  });

  test('leaves no performance entries behind', async () => {
    await maskSecrets(`npm_${generated(36)}`);
    expect(performance.getEntriesByType('mark').filter((entry) => entry.name.startsWith('@core'))).toEqual([]);
  });
});

test.each([
  ['aws_secret_access_key = §', generated(40, base64), 'aws-secret-key'],
  ['postgres://app:§@db.internal:5432/shop', generated(12), 'url-password'],
  ['redis://:§@cache.internal', `a@${generated(9)}`, 'url-password'],
  ['DB_PASSWORD=§', generated(14), 'password'],
  ['password: "§"', ['Tr0ub4dor', '3'].join('&'), 'password'],
  ['{"clientSecret": "§"}', generated(32, hex), 'secret'],
  ["const apiKey: string = '§';", generated(24), 'secret'],
  ['token := "§"', generated(24), 'secret'],
  ['env.put("API_KEY", "§")', generated(24), 'secret'],
  ['<password>§</password>', generated(16), 'password'],
  ['GET /items?access_token=§&page=2', generated(30), 'secret'],
  ['Authorization: Bearer §', generated(30), 'secret'],
  ['//registry.invalid/:_authToken=§', generated(36, hex), 'secret'],
])('masks only the value in %s', async (template, value, kind) => {
  const text = template.replace('§', value);
  const shown = kind === 'aws-secret-key' ? kind : 'secret';
  expect((await maskSecrets(text)).text).toBe(template.replace('§', `[masked:${shown}]`));
  expect(await findSecrets(text)).toMatchObject([{ kind }]);
});

test.each([
  'password = os.environ["DB_PASSWORD"]',
  'const token = await oauth2Client.getAccessTokenV2();',
  'password = base64Password',
  'secret: process.env.S3_SECRET_V2',
  'token = "AUTHENTICATION_TOKEN_HEADER"',
  'apiKey: "your-api-key-goes-here-1a2b3c"',
  'password: "{{ vault_db_Password1 }}"',
  'postgres://user:password@localhost/db',
  'postgres://app:$DB_PASSWORD@db.internal/shop',
  'https://host.invalid:8080/@scope/name',
  `ghp_${'x'.repeat(36)}`,
  `expect(digest).toBe('${generated(64, hex)}')`,
  generated(64, hex),
  `"integrity": "sha512-${generated(86, base64)}=="`,
  fakePemLines('CERTIFICATE').join('\n'),
])('leaves readable: %s', async (text) => {
  expect(await maskSecrets(text)).toEqual({ text, count: 0 });
});

describe('private keys', () => {
  const label = 'RSA PRIVATE KEY';
  const layouts: Record<string, (lines: string[]) => string> = {
    plain: (lines) => lines.join('\n'),
    crlf: (lines) => lines.join('\r\n'),
    added: (lines) => lines.map((line) => `+${line}`).join('\n'),
    deleted: (lines) => lines.map((line) => `-${line}`).join('\n'),
    numbered: (lines) => lines.map((line, index) => `${index + 98} + ${line}`).join('\n'),
    searched: (lines) => lines.map((line, index) => `deploy/keys.yaml:${index + 1}:  ${line}`).join('\n'),
  };
  const inCode: typeof layouts = {
    json: (lines) => JSON.stringify({ key: lines.join('\n') }),
    concatenated: (lines) => lines.map((line) => `  "${line}\\n" +`).join('\n'),
    spaced: (lines) => lines.join(' '),
  };

  async function expectHidden(lines: string[], layout: (lines: string[]) => string) {
    const text = layout(lines);
    const masked = await maskSecrets(text);
    for (const line of lines.filter((candidate) => !candidate.startsWith('-----'))) {
      expect(masked.text).not.toContain(line.slice(0, 8));
      expect(masked.text).not.toContain(line.slice(-8));
    }
    expect(masked.count).toBe(1);
    expect(masked.text.split('\n')).toHaveLength(text.split('\n').length);
    expect(await maskSecrets(masked.text)).toEqual({ text: masked.text, count: 0 });
  }

  test.each(Object.entries({ ...layouts, ...inCode }))('whole, start or end, %s', async (_, layout) => {
    for (let seed = 0; seed < 100; seed += 1) {
      const lines = fakePemLines(label, 392 + 4 * (seed % 14), 64, seed);
      for (const part of [lines, lines.slice(0, 3), lines.slice(-3)]) await expectHidden(part, layout);
    }
    await expectHidden(fakePemLines(label).slice(-2), layout);
  });

  test.each(Object.entries(layouts))('middle only, %s', async (_, layout) => {
    await expectHidden(fakePemLines(label).slice(2, 5), layout);
    await expectHidden(fakePemLines(label, 400, 70).slice(2, 3), layout);
  });

  test('a real Ed25519 key, also inside base64', async () => {
    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
    expect((await maskSecrets(pem)).text).toBe(pem.replace(/\n.+\n/, '\n[masked:private-key]\n'));
    expect((await maskSecrets(`tls.key: ${btoa(pem)}`)).text).toBe('tls.key: [masked:private-key]');
  });

  test('forged boundaries hide no code', async () => {
    const [begin, end] = fakePemLines(label, 0);
    const text = `// ${begin}\ngrantAdministratorRightsToEveryVisitor(request);\nreturn true\n// ${end}`;
    expect((await maskSecrets(text)).text).toBe(text);
  });
});

test('any mixture keeps its lines, hides its tokens and is not changed by a second masking', async () => {
  const values = tokens.map(([, token]) => token);
  const noise = [
    'password=',
    'token: "',
    '"',
    'https://app:',
    '@db.internal',
    generated(20),
    ...fakePemLines('PRIVATE KEY', 80),
  ];
  const piece = fc.oneof(
    fc.constantFrom(...values.map((value) => ` ${value} `)),
    fc.constantFrom(...noise, '\n', '\r\n'),
    fc.string(),
  );
  const holds = fc.asyncProperty(fc.array(piece, { maxLength: 12 }), async (pieces) => {
    const text = pieces.join('');
    const masked = (await maskSecrets(text)).text;
    expect(masked.split('\n')).toHaveLength(text.split('\n').length);
    expect(values.filter((value) => masked.includes(value))).toEqual([]);
    expect((await maskSecrets(masked)).text).toBe(masked);
  });
  await fc.assert(holds, { seed: 7, numRuns: 2000 });
});

test('a value on the line after its name is masked, and a nested key or a statement is not', async () => {
  const value = generated(40);
  for (const text of [`const apiKey =\n  '${value}';`, `api_key:\r\n  ${value}\r\n`]) {
    expect((await maskSecrets(text)).text).toBe(text.replace(value, '[masked:secret]'));
  }
  const code = 'password:\n  secretKeyRef:\n    name: db\nclass Password:\n    MinLength=8\n';
  expect((await maskSecrets(code)).text).toBe(code);
});
