/** A label or a finding, as a report names it. */
export interface Mention {
  case: string;
  path?: string | undefined;
  line?: number | undefined;
  text: string;
}

const maxTextLength = 200;

export function gist(text: string): string {
  const first = text.split('\n', 1)[0] ?? '';
  return first.length > maxTextLength ? `${first.slice(0, maxTextLength - 1).toWellFormed()}…` : first;
}

export function placeText({ path = '', line }: Mention): string {
  return line === undefined ? path : `${path}:${line}`;
}
