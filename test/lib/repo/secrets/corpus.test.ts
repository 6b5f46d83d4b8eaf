import { describe, expect, test } from 'vitest';
import { maskSecrets } from '../../../../lib/repo/secrets/mask-secrets.ts';
import { type Form, filled, readForms, withBlanks } from './corpus/forms.ts';

const seeds = Array.from({ length: 20 }, (_, seed) => seed);
const named = (forms: Form[]): [string, Form][] => forms.map((form) => [`${form.path}: ${form.template.trim()}`, form]);

describe.each(['forms.txt', 'held-back.txt'])('%s', (file) => {
  test.each(named(readForms(file)))('masks the value and nothing else in %s', async (_, form) => {
    for (const seed of seeds) {
      const { text } = await maskSecrets(filled(form, seed), { path: form.path });
      expect(withBlanks(text)).toBe(withBlanks(form.template));
      expect((await maskSecrets(text, { path: form.path })).text).toBe(text);
    }
  });
});

test.each(named(readForms('visible.txt')))('leaves readable %s', async (_, form) => {
  for (const seed of seeds) {
    const text = filled(form, seed);
    expect((await maskSecrets(text, { path: form.path })).text).toBe(text);
  }
});
