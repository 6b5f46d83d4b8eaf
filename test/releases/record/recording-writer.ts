import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { recordedUrl, setsAsJson } from '../recording-format.ts';

/** Writes a recording's files. Its only edit is to the ports of loopback addresses. */
export class RecordingWriter {
  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  file(path: string, content: string | Buffer): void {
    const file = join(this.folder, path);
    mkdirSync(dirname(file), { recursive: true });
    const isText = !path.endsWith('.gz');
    writeFileSync(file, isText ? content.toString().replace(/http:\/\/127\.0\.0\.1:\d+/g, recordedUrl) : content);
  }

  json(path: string, value: unknown): void {
    this.file(path, `${JSON.stringify(value, null, 1)}\n`);
  }

  lines(path: string, values: unknown[]): void {
    this.file(path, values.map((value) => `${JSON.stringify(value, setsAsJson)}\n`).join(''));
  }

  copy(path: string, source: string): void {
    for (const entry of readdirSync(source, { recursive: true, withFileTypes: true })) {
      // A sweep's own .gitignore would keep its folder out of the repository.
      if (!entry.isFile() || entry.name === '.gitignore') continue;
      const file = join(entry.parentPath, entry.name);
      this.file(join(path, relative(source, file)), readFileSync(file));
    }
  }
}
