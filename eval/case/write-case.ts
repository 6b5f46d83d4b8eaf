import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { replaceFile } from '../../lib/process/replace-file.ts';
import { caseSchema, type EvalCase } from './case-format.ts';

/** Writes `FOLDER/ID/case.yaml`, and `diff` under the name in `code.diff`. Gives the case's own folder. */
export async function writeCase(folder: string, evalCase: EvalCase, diff?: string): Promise<string> {
  const checked = caseSchema.parse(evalCase);
  const caseFolder = join(folder, checked.id);
  await mkdir(caseFolder, { recursive: true });
  if (checked.code.diff && diff !== undefined) replaceFile(join(caseFolder, checked.code.diff), diff);

  const withoutEmptyLists = (key: unknown, value: unknown): unknown =>
    Array.isArray(value) && value.length === 0 && key !== 'labels' ? undefined : value;
  const yaml = stringify(checked, withoutEmptyLists, { lineWidth: 0, aliasDuplicateObjects: false });
  replaceFile(join(caseFolder, 'case.yaml'), yaml);
  return caseFolder;
}
