import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { diffLimits, patchBytes } from '../../../lib/diff/limits.ts';
import { parseDiff, parseHunks } from '../../../lib/diff/parse-diff.ts';
import { InputError } from '../../../lib/domain/errors.ts';

const folder = new URL('../../fixtures/diffs/', import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), 'utf8');
const names = readdirSync(folder)
  .filter((name) => name.endsWith('.diff'))
  .map((name) => name.replace('.diff', ''));
const fileIn = (name, path) => parseDiff(read(`${name}.diff`)).find((file) => file.path === path);

/** `git apply --numstat -z`, with the two halves of a type change added up. */
function countsByGit(name) {
  const counts = new Map();
  for (const row of read(`${name}.numstat-z`).split('\0').filter(Boolean)) {
    const [added, deleted, ...pathParts] = row.split('\t');
    const path = pathParts.join('\t');
    const { additions = 0, deletions = 0 } = counts.get(path) ?? {};
    const isBinary = added === '-';
    counts.set(path, { path, isBinary, additions: additions + (+added || 0), deletions: deletions + (+deleted || 0) });
  }
  return [...counts.values()];
}

const header = 'diff --git a/app.js b/app.js\nindex 1111111..2222222 100644\n--- a/app.js\n+++ b/app.js\n';
const hunk = '@@ -4,2 +4,2 @@ function start() {\n keep\n-old\n+new\n';
const simple = header + hunk;

describe('awkward diffs', () => {
  it('has all of them', () => expect(names).toHaveLength(33));

  it.each(names)("%s gives git's paths and counts", (name) => {
    const counts = parseDiff(read(`${name}.diff`)).map(({ path, additions, deletions, content }) => {
      return { path, additions, deletions, isBinary: content === 'withheld' };
    });
    expect(counts).toEqual(countsByGit(name));
  });

  it.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a BOM', (text) => `\uFEFF${text}`],
    ['no final newline', (text) => text.slice(0, -1)],
    ['blank lines around it', (text) => `\n\n${text}\n \n\n`],
    ['a message around it', (text) => `Please look:\n\n--- my change\n\`\`\`diff\n${text}\`\`\`\n\n- thanks\n`],
    ['a list after it', (text) => `${text}\n- one remark\n- another\n`],
  ])('reads each the same with %s', (_how, resave) => {
    for (const name of names) {
      const text = read(`${name}.diff`);
      expect(parseDiff(resave(text)), name).toEqual(parseDiff(text));
    }
  });

  it('finds the same paths when a terminal has padded every line', () => {
    const paths = (text) => parseDiff(text).map(({ path, previousPath, content }) => [path, previousPath, content]);
    for (const name of names) {
      const text = read(`${name}.diff`);
      expect(paths(text.replaceAll('\n', '  \n')), name).toEqual(paths(text));
    }
    const withoutIndexLine = 'diff --git a/a.js b/a.js \n--- a/a.js \n+++ b/a.js \n@@ -1 +1 @@ \n-a \n+b \n';
    expect(paths(withoutIndexLine)).toEqual([['a.js', undefined, 'text']]);
  });

  it.each([
    ['03-copy-pure', 'copy.txt', { status: 'copied', previousPath: 'src.txt', content: 'text' }],
    ['05-mode-only', 'run.sh', { status: 'modified', content: 'text', hunks: [] }],
    ['12-spaces-headers-only', 'my b/new name.txt', { status: 'renamed', previousPath: 'my b/old name.txt' }],
    ['20-submodule', 'sub', { content: 'submodule' }],
    ['21-symlink', 'link', { status: 'modified', content: 'symlink' }],
    ['21-symlink', 'link2', { status: 'added', content: 'symlink' }],
    ['22-typechange', 't', { status: 'modified', content: 'symlink', additions: 1, deletions: 2 }],
    ['28-plain-diff-ruN', 'h.txt', { status: 'added' }],
  ])('%s describes %s', (name, path, expected) => {
    expect(fileIn(name, path)).toMatchObject(expected);
  });

  it('gives lines without their CR', () => {
    expect(fileIn('15-crlf-content', 'crlf.txt').hunks[0].lines.map((line) => line.text)).toEqual([...'abBcd']);
  });
});

describe('parseDiff', () => {
  it('numbers each line on its own sides', () => {
    expect(parseDiff(simple)[0].hunks[0].lines).toEqual([
      { kind: 'context', text: 'keep', oldLine: 4, newLine: 4 },
      { kind: 'deleted', text: 'old', oldLine: 5 },
      { kind: 'added', text: 'new', newLine: 5 },
    ]);
  });

  it('takes blank text for no change', () => expect(parseDiff('\uFEFF \r\n\n')).toEqual([]));

  it('reads CR line endings', () => expect(parseDiff(simple.replaceAll('\n', '\r'))).toEqual(parseDiff(simple)));

  it('keeps colour codes that are part of the changed text', () => {
    const [file] = parseDiff(simple.replace('+new', '+\u001b[31mnew'));
    expect(file.hunks[0].lines[2].text).toBe('\u001b[31mnew');
  });

  it.each([
    ['src/app.js.orig', 'src/app.js', 'src/app.js'],
    ['src/app.js', 'src/app.js', 'src/app.js'],
    ['./app.js', './app.js', 'app.js'],
    ['before/src/app.js', 'after/src/app.js', 'src/app.js'],
  ])('reads %s and %s of a plain diff as %s', (oldName, newName, path) => {
    expect(parseDiff(`--- ${oldName}\n+++ ${newName}\n${hunk}`)[0].path).toBe(path);
  });

  it('lists changes that a single line stands for', () => {
    const text = 'Binary files old/a and b.png and new/a and b.png differ\nSubmodule vendor/lib 1111111..2222222:\n';
    expect(parseDiff(text)).toMatchObject([
      { path: 'a and b.png', content: 'withheld' },
      { path: 'vendor/lib', content: 'submodule' },
    ]);
  });

  it('does not take a new file without its hunks for an empty one', () => {
    const newFile = (blob) => parseDiff(`diff --git a/x b/x\nnew file mode 100644\nindex 0000000..${blob}\n`)[0];
    expect(newFile('e69de29').content).toBe('text');
    expect(newFile('09ace2e').content).toBe('withheld');
  });

  it.each([
    ['prose', 'Hello,\nno change here.\n', /not a unified diff/],
    ['JSON', '{"files": []}', /not a unified diff/],
    ['UTF-16', Buffer.from(simple, 'utf16le').toString(), /UTF-16/],
    ['a cut-off hunk', simple.replace('+new\n', ''), /Line 5 .* cut off/],
    ['a cut-off hunk of one line', `${header}@@ -1 +1 @@\n-old\n`, /Line 5 .* cut off/],
    ['a header alone', header, /Line 1 .* no hunk follows/],
    ['a short hunk', simple.replace('+new\n', '') + simple.replaceAll('app', 'b'), /Line 5 .* ends at line 8/],
    ['a long hunk', `${simple}+more\n`, /Line 5 .* more lines/],
    ['a long hunk with a trimmed blank line', `${simple}\n+more\n`, /Line 5 .* more lines/],
    ['counts that are swapped', `${header}@@ -1,1 +1,2 @@\n-a\n-b\n+c\n`, /Line 5 .* line counts/],
    ['a hunk header without numbers', `${header}@@ ... @@\n-old\n+new\n`, /Line 5 .* hunk header/],
    ['a line 0', `${header}@@ -0,1 +0,1 @@\n-old\n+new\n`, /Line 5 .* hunk header/],
    ['overlapping hunks', simple + hunk, /Line 9 .* overlaps/],
    ['a hunk without a file', hunk, /Line 1 .* no file header/],
    ['a hunk after prose', `${simple}In the other file:\n${hunk}`, /Line 10 .* no file header/],
    ['a combined diff', `${simple}diff --cc b.js\n@@@ -1,1 -1,1 +1,1 @@@\n`, /Line 9 .* combined diff/],
    ['a file that diff -r only names', `${simple}Only in new: b.js\n`, /diff -ruN/],
    ...[
      'Only in new: my file.js',
      'Only in C:/new: b.js',
      'Files old/b.js and new/b.js differ',
      'Symbolic links old/b and new/b differ',
      'File old/b is a directory while file new/b is a regular file',
    ].map((line) => [line, `--- old/a.js\n+++ new/a.js\n${hunk}${line}\n`, /Line 7 .* without its content/]),
    ['a file in conflict', `* Unmerged path b.js\n${simple}`, /Line 1 .* merge conflict/],
    ['a hunk of no lines', `${header}@@ -1,0 +1,0 @@\n`, /Line 5 .* no lines/],
    ['a series that edits a file twice', simple + simple, /"app.js" more than once/],
    [
      'a series that edits and then renames a file',
      `${simple}diff --git a/app.js b/b.js\nrename from app.js\nrename to b.js\n`,
      /"app.js" more than once/,
    ],
    ['an endless header', `diff --git ${'a/ b/'.repeat(10_000)}\n`, /too long/],
  ])('refuses %s', (_what, text, message) => {
    expect(() => parseDiff(text)).toThrow(InputError);
    expect(() => parseDiff(text)).toThrow(message);
  });

  it('takes as many files as the limit, and no more', () => {
    const files = (count) => Array.from({ length: count }, (_, i) => simple.replaceAll('app', `f${i}`)).join('');
    expect(parseDiff(files(diffLimits.files))).toHaveLength(100_000);
    expect(() => parseDiff(files(diffLimits.files + 1))).toThrow(/more than 100,000 files/);
  });

  it('counts lines that end in CR against the limit', () => {
    const withLines = (count) => simple.replaceAll('\n', '\r') + '\r'.repeat(count - 8);
    expect(parseDiff(withLines(diffLimits.lines))).toHaveLength(1);
    expect(() => parseDiff(withLines(diffLimits.lines + 1))).toThrow(/more than 5 million lines/);
  });

  it('passes over a commit message that starts as a line of diff -r does', () => {
    expect(parseDiff(`Only in tests: the clock is fixed\n\n${simple}`)).toEqual(parseDiff(simple));
  });

  it.each([
    ['Submodule my lib 1111111..2222222:\n', { path: 'my lib' }],
    [
      'diff --git a/a\u2028b b/c\u2029d\nrename from a\u2028b\nrename to c\u2029d\n',
      { previousPath: 'a\u2028b', path: 'c\u2029d' },
    ],
  ])('keeps the whole name in %j', (text, file) => expect(parseDiff(text)).toMatchObject([file]));

  it('counts the size limit in bytes', () => {
    expect(() => parseDiff('é'.repeat(diffLimits.bytes / 2 + 1))).toThrow(/larger than 50 MB/);
  });

  it('either refuses a damaged diff with an InputError or gives consistent hunks', () => {
    const junk = fc.oneof(
      fc.string(),
      fc.constantFrom('\n', '\r', '@@ ', '\n--- ', '\n+++ ', '"', '\\', '\t', '\0', '9'),
    );
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(40), junk), { minLength: 1, maxLength: 4 });
    const property = fc.property(fc.constantFrom(...names.map((name) => read(`${name}.diff`))), edits, (diff, cuts) => {
      let text = diff;
      for (const [seed, length, inserted] of cuts) {
        const at = seed % (text.length + 1);
        text = text.slice(0, at) + inserted + text.slice(at + length);
      }
      let files = [];
      try {
        files = parseDiff(text);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(error.message).not.toContain('\n');
      }
      expect(new Set(files.map((file) => file.path).filter(Boolean)).size).toBe(files.length);
      for (const { lines, oldLines, newLines } of files.flatMap((file) => file.hunks)) {
        expect(lines.filter((line) => line.oldLine > 0)).toHaveLength(oldLines);
        expect(lines.filter((line) => line.newLine > 0)).toHaveLength(newLines);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});

describe('parseHunks', () => {
  it("reads GitHub's patch, which has no header and no final newline", () => {
    expect(parseHunks(hunk.trimEnd())).toEqual(parseDiff(simple)[0].hunks);
  });

  it('keeps the start of an empty range as the header has it', () => {
    expect(parseHunks('@@ -0,0 +1 @@\n+a\n\\ No newline at end of file')).toMatchObject([{ oldStart: 0, oldLines: 0 }]);
  });

  it('gives no hunks for an empty patch', () => expect(parseHunks('')).toEqual([]));

  it('refuses text outside hunks', () => expect(() => parseHunks(`${hunk}and more`)).toThrow(InputError));
});

it('measures a patch in bytes', () => {
  expect(patchBytes(parseDiff(simple.replace('new', 'né'))[0])).toBe(Buffer.byteLength(' keep\n-old\n+né\n'));
});
