import type { DiffLine } from '../../diff/changed-file.ts';
import { dataEntry, isEncodedData, isStringData } from './finders/kubernetes-secrets.ts';
import { literalAt } from './finders/literals.ts';
import { isSecretValue, isWordy } from './finders/value-shape.ts';
import type { LineSecrets } from './line-secrets.ts';

/** Those in which a value can stand many lines from the name or the kind that makes it a secret. */
const configFormat = /\.(ya?ml|tf|tfvars|hcl|json|xml)(?:\.(?:j2|tpl|tmpl|in|dist|example|sample|template))?$/i;
const valueField = /^[\s-]*"?(?:(?:Parameter)?value|default(?:Value)?)"?[ \t]*[:=][ \t]*|^\s*<(?:param-)?value>/i;
const entryName = /^\s*(?:variable "|(?:- )?"?(?:name|key|ParameterKey)"?:|<(?:param-)?(?:name|key)>)/i;
const entryEnd = /^\s*(?:\},?\s*$|- )/;
/** A Secret's entries are one level deep. */
const shallowIndent = /^ {1,4}\S/;

/** The literals of one hunk that are secrets or not according to lines which it does not show. */
export function possibleSecrets(lines: DiffLine[], path: string): LineSecrets {
  const format = configFormat.exec(path)?.[1]?.toLowerCase();
  const possible: LineSecrets = new Map();
  if (!format) return possible;

  let mayBeData = format.startsWith('y');
  let isNamed = false;
  for (const line of lines) {
    const { text } = line;
    if (format.startsWith('y') && /^(?:\w|---)/.test(text)) mayBeData = /^(?:data|stringData):/.test(text);
    // Nor do they nest.
    else if (/^\s+(?:- |[\w.-]+:\s*$)/.test(text)) mayBeData = false;
    if (entryName.test(text)) isNamed = true;
    else if (entryEnd.test(text)) isNamed = false;

    const literal = (!isNamed && fieldValue(text, format)) || (mayBeData && dataValue(text));
    if (literal) possible.set(line, [{ kind: 'secret', value: literal.value, column: literal.start, isGuess: true }]);
  }
  return possible;
}

interface Value {
  start: number;
  value: string;
}

function fieldValue(text: string, format: string): Value | undefined {
  const field = valueField.exec(text);
  const literal = field && literalAt(text, field[0].length);
  const isValue = literal && (literal.isQuoted || /^[xy]/.test(format));
  return isValue && isSecretValue(literal.value, 'password') ? literal : undefined;
}

function dataValue(text: string): Value | undefined {
  const [entry] = shallowIndent.test(text) ? text.matchAll(dataEntry) : [];
  const value = entry?.[1];
  if (!value) return undefined;
  // Any word of eight letters is base64 too.
  const isEncoded = isEncodedData(value) && (!isWordy(value) || /^[\n -~]+$/.test(atob(value)));
  return isEncoded || isStringData(value) ? { start: entry.indices?.[1]?.[0] ?? 0, value } : undefined;
}
