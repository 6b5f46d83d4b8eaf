import { readFileSync } from 'node:fs';
import { alphabets, generated } from '../../../../support/fake-credentials.ts';

export interface Form {
  path: string;
  /** With a slot such as `‹token›` where a value goes. */
  template: string;
}

const { alphanumeric, base64, hex } = alphabets;
const words = 'sunshine dragon monkey falcon winter marmalade harbour trumpet pumpkin liverpool'.split(' ');
const word = (seed: number): string => words[seed % words.length] ?? '';
const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const weakStyles: ((seed: number) => string)[] = [
  (seed) => `${word(seed)}${(seed * 37) % 1000}`,
  (seed) => `${capital(word(seed))}${2000 + (seed % 27)}!`,
  (seed) => `${capital(word(seed)).replace(/[aoie]/, '0')}@${seed % 100}`,
  (seed) => `${word(seed)}_${word(seed + 3)}${10 + (seed % 90)}`,
];

const slots: Record<string, (seed: number) => string> = {
  word: (seed) => (seed % 2 === 0 ? word(seed) : word(seed) + word(seed + 1)),
  weak: (seed) => weakStyles[seed % weakStyles.length]?.(seed) ?? '',
  phrase: (seed) => [0, 3, 4, 8].map((step) => word(seed + step)).join(' '),
  strong: (seed) => generated(1, alphanumeric, seed) + generated(15, `${alphanumeric}!@#%^*-_+`, seed),
  token: (seed) => generated(24 + 4 * (seed % 5), alphanumeric, seed),
  hex: (seed) => generated(32 + 8 * (seed % 2), hex, seed),
  digest: (seed) => generated(64, hex, seed),
  uuid: (seed) => [8, 4, 4, 4, 12].map((length, part) => generated(length, hex, seed + part)).join('-'),
  base64: (seed) => btoa(`${word(seed)}:${generated(10, alphanumeric, seed)}`),
  aws: (seed) => generated(40, base64, seed),
  azure: (seed) => `${generated(3, alphanumeric, seed)}8Q~${generated(34, `${alphanumeric}._-~`, seed)}`,
  django: (seed) => generated(50, 'abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)', seed),
};

const slot = /‹(\w+)›/g;

/** Each form in the file starts with a line `## path`. */
export function readForms(name: string): Form[] {
  const [, ...entries] = readFileSync(new URL(name, import.meta.url), 'utf8').split(/^## /m);
  return entries.map((entry) => {
    const [path = '', ...lines] = entry.split('\n');
    return { path, template: lines.join('\n') };
  });
}

export function filled({ template }: Form, seed: number): string {
  return template.replace(slot, (_, name: string) => slots[name]?.(seed) ?? '');
}

/** Lets a masked text be compared with its template. */
export function withBlanks(text: string): string {
  return text.replace(slot, '…').replace(/\[masked:[^\]]+\]/g, '…');
}
