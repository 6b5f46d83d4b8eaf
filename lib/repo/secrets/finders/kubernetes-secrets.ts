import type { SecretSpan } from './secret-span.ts';
import { isEncodedCode, isPlaceholder } from './value-shape.ts';

const secretKind = /^kind: ["']?Secret["']?\s*$/m;
const dataBlock = /^data:[ \t]*\r?\n(?:[ \t]+[^\n]*(?:\n|$))+/gm;
const encodedEntry = /^[ \t]+[\w.-]+: ["']?([A-Za-z\d+/]{6,}={0,2})["']?\r?$/dgm;

/** Every value in the `data` of a Kubernetes Secret, whatever its name. */
export function findKubernetesSecrets(text: string): SecretSpan[] {
  if (!secretKind.test(text)) return [];
  const spans: SecretSpan[] = [];
  let offset = 0;
  for (const document of text.split(/^(?=---)/m)) {
    for (const block of secretKind.test(document) ? document.matchAll(dataBlock) : []) {
      for (const entry of block[0].matchAll(encodedEntry)) {
        const [, value = ''] = entry;
        const start = offset + block.index + (entry.indices?.[1]?.[0] ?? 0);
        if (value.length % 4 === 0 && !isPlaceholder(value) && !isEncodedCode(value)) {
          spans.push({ start, end: start + value.length, kind: 'secret' });
        }
      }
    }
    offset += document.length;
  }
  return spans;
}
