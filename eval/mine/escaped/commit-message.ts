/** How a fix was tied to the change that brought its bug. A message that has `named` it says that it was at fault. */
export type Link = 'named' | 'reverted' | 'mentioned' | 'blamed';

export type Reference = { link: Exclude<Link, 'blamed'> } & ({ hash: string } | { pull: number });

/** A generated message can run to megabytes, and names nothing so far down. */
const maxReadLength = 10_000;
const maxSummaryLength = 800;

const fixWord =
  /\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regress(?:ion|ed)|revert(?:s|ed)?|crash(?:es)?|leak|overflow|segfault|deadlock|panic|race|broken?|unbreak|repair|incorrect(?:ly)?|wrong(?:ly)?)\b/i;
const closesIssue = /^\s*(?:fix(?:e[sd])?|bug|reported-by)\b:?\s+\S/im;
const housekeeping =
  /^\W*(?:docs?|tests?|ci|chore|style|release|tidy-?up|build\(deps)\b[^:]{0,40}:|\b(?:typos?|spelling|lint|formatting|changelog|compiler warnings?|fix comments?)\b/i;

const mergeSubject = /^Merge (?:pull request|branch|remote-tracking branch) /;
const trailer =
  /^\s*(?:[\w-]+-(?:by|to|in|id):|(?:cc|refs?|bug):|(?:closes|fixes):? (?:#\d|https?:)|see merge request|-{3,})/i;

const referencePattern =
  /(?:(?<![\w/])(?:#|GH-|PR ?#?)|\/pull\/|(?<!\w)!)(\d{1,9})\b|(?<![\w-])([\da-f]{7,64})(?![\w-])/gi;
/** A word that may stand between a cue and its reference, as in "introduced in commit abc1234 and (#12)". */
const filler =
  /(?:[\s:,()[\]"'`-]+|\b(?:the|a|my|our|commits?|change|pr|pull|request|and|in|by|from|with|since|of|to|after|was|[\da-f]{7,64})|#\d+|https?:\/\/\S*)$/i;
const revertCue = /\b(?:revert(?:s|ed|ing)?|backs? out|backed out)$/i;
const blameCue =
  /\b(?:regress(?:ion|ions|ed)|introduced|broken?|caused|brought|culprit|bisected|bug|mistake|oversight|fallout|side[- ]effect)$/i;
/** These blame a change only in a message that is about a fix. */
const weakCue = /\b(?:follow[- ]?up|added|missed|left ?over)$/i;
const asideCue =
  /\b(?:see|also|refs?|like|similar|same|as|picked|backport(?:ed)?|ported|based|upstream|fixed|related|cf)$/i;

/** The first line, or for a merge by a code host the pull request's title, which follows it. */
export function titleOf(message: string): string {
  const [subject = '', ...body] = message.slice(0, maxReadLength).trim().split('\n');
  const title = mergeSubject.test(subject) ? body.find((line) => line.trim() !== '' && !trailer.test(line)) : undefined;
  return (title ?? subject).trim();
}

/** The number of the pull request that this commit landed. */
export function pullOf(message: string): number | undefined {
  const text = message.slice(0, maxReadLength);
  const [subject = ''] = text.split('\n', 1);
  const match =
    /^Merge pull request #(\d+)|\(#(\d+)\)\s*$/.exec(subject) ??
    /^(?:See merge request \S*!|Closes:? #)(\d+)\s*$/m.exec(text);
  return match ? Number(match[1] ?? match[2]) : undefined;
}

/** By its words alone, so it errs towards yes. */
export function mayBeFix(message: string): boolean {
  return fixWord.test(titleOf(message)) || closesIssue.test(message.slice(0, maxReadLength));
}

/** Whether it may be the fix of a bug that a user would meet. */
export function isFix(message: string): boolean {
  return mayBeFix(message) && !isHousekeeping(message) && !/^feat\b/i.test(titleOf(message));
}

export function isHousekeeping(message: string): boolean {
  return housekeeping.test(titleOf(message));
}

export function isRevert(message: string): boolean {
  return /^(?:revert|reapply)\b/i.test(titleOf(message));
}

/** The changes that a message blames, in its order. A number may turn out to be an issue's, and a hash a word. */
export function culpritsNamedIn(message: string): Reference[] {
  const text = message.slice(0, maxReadLength);
  const revertedPull = /^revert:? .*"[^"\n]*\(#(\d+)\)"/i.exec(titleOf(text))?.[1];

  const own = pullOf(text);
  const named = [...text.matchAll(referencePattern)].flatMap(({ 1: pull, 2: hash, index }): Reference[] => {
    if (Number(pull) === own) return [];
    const before = text.slice(Math.max(0, index - 160), index);
    const link = linkAfter(before, hash !== undefined, text);
    if (!link) return [];
    return [hash === undefined ? { link, pull: Number(pull) } : { link, hash: hash.toLowerCase() }];
  });
  return revertedPull ? [...named, { link: 'reverted', pull: Number(revertedPull) }] : named;
}

function linkAfter(before: string, isHash: boolean, message: string): Reference['link'] | undefined {
  const cue = withoutFiller(before);
  if (revertCue.test(cue)) return 'reverted';
  // Unused code is introduced too, and later removed.
  if (/\bintroduced$/i.test(cue) && (isHousekeeping(message) || !fixWord.test(message))) return 'mentioned';
  if (blameCue.test(cue) || (isHash && /\bfixes$/i.test(cue))) return 'named';
  if (!isFix(message)) return undefined;
  // A fix names issues by number all the time, but seldom a commit that it has no quarrel with.
  const blames = isHash ? !asideCue.test(cue) : weakCue.test(cue) || /\b(?:from|since)\s+(?:PR\s*)?$/i.test(before);
  return blames ? 'mentioned' : undefined;
}

function withoutFiller(before: string): string {
  let rest = before;
  for (let shorter = rest.replace(filler, ''); shorter !== rest; shorter = rest.replace(filler, '')) rest = shorter;
  return rest;
}

/** What the author says of the change, without the trailers that name people. */
export function summaryOf(message: string): string {
  const lines = message.slice(0, maxReadLength).split('\n');
  const words = lines.filter((line, index) => (index === 0 ? !mergeSubject.test(line) : !trailer.test(line)));
  const paragraphs = words
    .join('\n')
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.replace(/\s+/g, ' ').trim());
  const summary = paragraphs.filter(Boolean).join(' — ') || titleOf(message);
  return summary.length > maxSummaryLength ? `${summary.slice(0, maxSummaryLength - 1).toWellFormed()}…` : summary;
}
