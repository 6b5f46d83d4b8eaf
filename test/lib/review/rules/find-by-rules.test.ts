// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source code under review
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { ChangedFile } from '../../../../lib/diff/changed-file.ts';
import { parseHunks } from '../../../../lib/diff/parse-diff.ts';
import { findByRules } from '../../../../lib/review/rules/find-by-rules.ts';
import { fakeGitHubToken, fakePemLines, generated } from '../../../support/fake-credentials.ts';

function fileWith(path: string, patch: string): ChangedFile {
  return { path, status: 'added', content: 'text', additions: 0, deletions: 0, hunks: parseHunks(patch) };
}

function check(path: string, source: string, firstLine = 1) {
  const lines = source.split('\n').map((line) => `+${line}`);
  return findByRules([fileWith(path, `@@ -0,0 +${firstLine},${lines.length} @@\n${lines.join('\n')}`)]);
}

const conflict = [`${'<'.repeat(7)} HEAD`, 'a', '='.repeat(7), 'b', `${'>'.repeat(7)} topic`].join('\n');

const alarms: Record<string, [path: string, source: string][]> = {
  'merge conflict': [
    ['a.go', conflict],
    ['README.md', conflict],
    ['a.test.ts', conflict],
  ],
  Debugger: [
    ['a.ts', 'if (x) { debugger }'],
    ['a.ts', 'const quote = /"/; debugger;'],
    ['a.py', 'import pdb; pdb.set_trace()'],
    ['a.rb', '  binding.pry'],
    ['a.rb', '  byebug'],
    ['a.php', 'dd($user);'],
    ['A.CS', 'Debugger.Break();'],
  ],
  TLS: [
    ['a.js', 'new Agent({ "rejectUnauthorized": false })'],
    ['a.js', "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';"],
    ['a.py', 'requests.get(url, verify=False)'],
    ['a.go', '&tls.Config{InsecureSkipVerify: true}'],
    ['A.java', 'builder.hostnameVerifier((host, session) -> true);'],
    ['a.rs', 'builder.danger_accept_invalid_certs(true)'],
    ['a.php', "$client->get($url, ['verify' => false]);"],
    ['Dockerfile', 'RUN curl -fsSLk "$URL"'],
  ],
  SQL: [
    ['a.ts', 'db.query(`SELECT * FROM users\n  WHERE id = ${req.params.id}`)'],
    ['a.js', 'db.query("select * from users where name = \'" + name + "\'")'],
    ['a.py', 'cursor.execute(f"DELETE FROM users WHERE id = {user_id}")'],
    ['a.py', 'cursor.execute("SELECT a FROM t WHERE b = \'%s\'" % name)'],
    ['a.py', 'cursor.execute("INSERT INTO t VALUES (1, {})".format(name))'],
    ['a.go', 'db.Query(fmt.Sprintf("SELECT a FROM %s WHERE b = \'%s\'", table, name))'],
    ['A.java', 'String sql = "SELECT a FROM " + TABLE\n  + " WHERE b = " + name;'],
    ['A.java', 'sql += " AND name LIKE \'%" + name + "%\'";'],
    ['a.rb', 'User.where("name = \'#{name}\'")'],
    ['a.php', '$db->query("SELECT a FROM t WHERE b = " . $_GET["b"]);'],
    ['a.cs', 'new SqlCommand($"UPDATE t SET a = \'{name}\'");'],
  ],
  Shell: [
    ['a.ts', 'execSync(`git log ${branch}`)'],
    ['a.ts', 'const command = "convert " + name;\nchild_process.exec(command);'],
    ['a.py', 'os.system("rm " + name)'],
    ['a.py', 'subprocess.run(f"tar xf {name}", check=True, shell=True)'],
    ['a.go', 'exec.Command("sh", "-c", fmt.Sprintf("ls %s", name))'],
    ['scripts/clean.py', 'os.system(f"rm {sys.argv[1]}")'],
    ['a.py', 'os.system(f"cat {unquote(name)}")'],
    ['a.rb', '`ls #{name}`'],
    ['a.php', 'shell_exec("ls $name");'],
  ],
  Focused: [
    ['a.test.ts', "test.describe.only('a', () => {})"],
    ['a_spec.rb', "fit 'works' do"],
    ['a_test.go', 'FIt("works", func() {})'],
  ],
  committed: [
    ['a.py', `password = "${generated(16)}"`],
    ['A.java', `public static final String PASSWORD = "${generated(16)}";`],
    ['a.yaml', `- name: DB_PASSWORD\n  value: ${['Harbour', '2019!'].join('')}`],
    ['a.sql', `CREATE USER app WITH PASSWORD '${'marmalade'}';`],
    ['README.md', fakeGitHubToken()],
    ['a.test.ts', `use('${fakeGitHubToken()}')`],
    ['a.yaml', fakePemLines('PRIVATE KEY').join('\n')],
  ],
};

describe.each(Object.entries(alarms))('%s', (title, cases) => {
  test.each(cases)('is reported in %s (case %#)', async (path, source) => {
    expect((await check(path, source)).map((found) => found.title)).toEqual([expect.stringContaining(title)]);
  });
});

test.each([
  ['a.md', 'Heading\n=======\ndebugger;\nverify=False'],
  ['a.md', `\`\`\`\n${conflict}\n\`\`\``],
  ['a.ts', '// debugger;\n/*\ndebugger;\n*/\nconst a = `\ndebugger;\n`;\ntab.debugger;'],
  ['a.py', '"""\nbreakpoint()\n"""\ndef breakpoint():\n  self.breakpoint()'],
  ['a.py', 'warn("never pass verify=False")\njwt.decode(token, verify=False)'],
  ['a.go', 'if options.Insecure {\n  config.InsecureSkipVerify = true\n}'],
  ['a_test.go', '&tls.Config{InsecureSkipVerify: true}'],
  ['testsuite-http/src/main/Server.java', 'builder.trustManager(InsecureTrustManagerFactory.INSTANCE);'],
  ['playground/serve/names.ts', 'execSync(`dir ${folder}`)'],
  ['servertest/client.go', '&tls.Config{InsecureSkipVerify: true}'],
  ['microbench/src/Engine.java', 'builder.trustManager(InsecureTrustManagerFactory.INSTANCE);'],
  ['a.go', 'case "insecure_skip_verify":\n  if next() {\n    return nil\n  }\n  config.InsecureSkipVerify = true'],
  ['a.ts', "execSync(`yarn config get ${isGlobal ? 'globalFolder' : 'cacheFolder'}`)"],
  ['a.sh', 'curl -s "$URL" | sort -k 2'],
  ['a.ts', 'sql`SELECT a FROM t WHERE b = ${b}`; prisma.$queryRaw<Row>`SELECT a FROM t WHERE b = ${b}`'],
  ['a.ts', 'db.query(`SELECT a FROM ${table} WHERE b IN (${placeholders}) AND c = ${LIMIT}`, values)'],
  ['a.ts', 'show(`Select a file from ${folder}`)'],
  ['a.py', 'cursor.execute("SELECT a FROM t WHERE b = %s", (b,))'],
  ['a.go', 'fmt.Sprintf("SELECT a FROM %s WHERE b = %d", table, b)'],
  ['a.cs', 'context.Users.FromSql($"SELECT a FROM t WHERE b = {b}")'],
  ['a.ts', 'pattern.exec(`a ${b}`); execFile("git", [`--author=${name}`]); execSync("git status")'],
  ['a.py', 'subprocess.run(f"{tool}")\nos.system(f"ls {shlex.quote(name)}")'],
  ['a.test.ts', "const run = focus ? it.only('a') : it('a'); model.fit('a');"],
  ['a.test.ts', `const password = '${generated(16)}';`],
  ['a.go', 'arg := shellQuote(path)\nexec.Command("sh", "-c", fmt.Sprintf("cat %s", arg))'],
  ['scripts/build.mjs', 'execSync(`which ${tool}`)'],
  ['ca.pem', fakePemLines('CERTIFICATE').join('\n')],
  ['a.ts', `const token = 'ghp_${'1234567890'.repeat(4)}';`],
  ['a.py', 'api_key = "test-key-123"\npassword = "secret123"'],
  ['compose.yaml', 'POSTGRES_PASSWORD: postgres\nURL: postgres://app:harbour19@db/shop'],
  ['examples/a.py', `password = "${generated(16)}"`],
  ['de.json', '"password": "Kennwort"'],
  ['.env', 'DB_PASSWORD=postgres'],
  ['.env', 'PORT=3000\nAPI_KEY=\nTOKEN=your-token'],
])('stays quiet on %s (case %#)', async (path, source) => {
  expect(await check(path, source)).toEqual([]);
});

test.each([
  ['a.ts', ' * Stops as if by\n debugger;\n */\ndebugger;'],
  ['a.py', '  Call\n  breakpoint()\n  """\n  breakpoint()'],
  ['a.ts', 'text\ndebugger;\n`;\ndebugger;'],
])('a hunk of %s may start inside a comment or a string (case %#)', async (path, source) => {
  expect(await check(path, source, 50)).toMatchObject([{ line: 53 }]);
});

test('a TLS check that an example turns off is only medium', async () => {
  expect(await check('examples/a.py', 'get(url, verify=False)')).toMatchObject([{ severity: 'medium' }]);
});

test('only added lines count, numbered as in the new file', async () => {
  const patch = '@@ -7,3 +9,3 @@\n debugger;\n-debugger;\n work();\n+debugger;';
  expect(await findByRules([fileWith('a.js', patch)])).toMatchObject([
    { line: 11, quote: 'debugger;', foundBy: 'rules' },
  ]);
});

test.each([
  ['a.test.ts', "  it.only('a', () => {", "  it('a', () => {"],
  ['a.spec.js', "fdescribe('a', () => {", "describe('a', () => {"],
  ['a.py', '  get(url, verify=False, stream=False)', '  get(url, verify=True, stream=False)'],
  ['a.js', 'work();\n  debugger;', ''],
  ['a.py', 'if failed:\n  breakpoint()', undefined],
  ['a.js', 'if (failed)\n  debugger;', undefined],
])('the suggestion for %s: %s', async (path, source, suggestion) => {
  expect((await check(path, source)).map((found) => found.suggestion)).toEqual([suggestion]);
});

test('no finding repeats a secret, or suggests its placeholder', async () => {
  const found = await check('a.py', `get(url, auth="${fakeGitHubToken()}", verify=False)`);
  expect(found.map(({ severity, suggestion }) => [severity, suggestion])).toEqual([
    ['critical', undefined],
    ['high', undefined],
  ]);
  expect(found[0]?.quote).toBe('get(url, auth="[masked:github-token]", verify=False)');
  expect(JSON.stringify(found)).not.toContain(fakeGitHubToken());
});

test('a credential file gets one finding, whose quote holds no value', async () => {
  const found = await check('.env', 'PORT=1\nDB_PASSWORD=marmalade\nAPI_TOKEN=porridge');
  expect(found).toMatchObject([{ line: 2, quote: 'DB_PASSWORD=' }]);
  const keyStore: ChangedFile = { ...fileWith('release.jks', ''), content: 'binary' };
  expect(await findByRules([keyStore, { ...keyStore, status: 'deleted' }])).toHaveLength(1);
});

test('whatever the text, a finding quotes the line it names', async () => {
  const pieces = [
    '"',
    "'",
    '`',
    '"""',
    '/*',
    '*/',
    '/',
    '#',
    '\\',
    '${',
    '}',
    '\n',
    ' + a',
    'exec(',
    'debugger;',
    'SELECT a FROM t WHERE b = ',
  ];
  const source = fc.array(fc.constantFrom(...pieces), { maxLength: 20 }).map((parts) => parts.join(''));
  const holds = fc.asyncProperty(fc.constantFrom('a.ts', 'a.py', 'a.go', 'a.php'), source, async (path, text) => {
    for (const found of await check(path, text, 5)) expect(found.quote).toBe(text.split('\n')[found.line - 5]);
  });
  await fc.assert(holds, { seed: 7, numRuns: 500 });
});
