import { literalAt } from './literals.ts';
import { type Role, roleOf } from './secret-names.ts';
import type { SecretSpan } from './secret-span.ts';
import { isSecretValue } from './value-shape.ts';

const blockBorder = /^(?=\}|resource "|variable ")/m;
const declaredSecret = /^[ \t]*(?:type[ \t]*=[ \t]*"SecureString"|sensitive[ \t]*=[ \t]*true)/m;
const valueField = /^[ \t]*(?:value|default)[ \t]*=[ \t]*(?=")/gm;

/** The value of a Terraform block that is a secret by its name or its type, however far apart the two stand. */
export function findTerraformValues(text: string): SecretSpan[] {
  if (!/"SecureString"|^variable "/m.test(text)) return [];
  const spans: SecretSpan[] = [];
  let offset = 0;
  for (const block of text.split(blockBorder)) {
    const role = roleOfBlock(block);
    for (const field of role ? block.matchAll(valueField) : []) {
      const literal = literalAt(text, offset + field.index + field[0].length);
      if (role && literal && isSecretValue(literal.value, role)) {
        spans.push({ start: literal.start, end: literal.end, kind: 'secret' });
      }
    }
    offset += block.length;
  }
  return spans;
}

function roleOfBlock(block: string): Role | undefined {
  if (declaredSecret.test(block)) return 'password';
  return roleOf(/^variable "([\w-]{1,100})"/.exec(block)?.[1] ?? '');
}
