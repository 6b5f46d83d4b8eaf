import { pathMatcher } from '../../lib/config/path-matcher.ts';
import type { ReviewSource } from '../../lib/jobs/review-change.ts';
import type { Snapshot } from '../../lib/repo/snapshot/snapshot.ts';

/** Hides a case's own `ignore_paths` too: an old commit's config does not know what the team hides today. */
export function withIgnoredPaths(source: ReviewSource, patterns: string[] = []): ReviewSource {
  if (patterns.length === 0) return source;
  const isIgnored = pathMatcher(patterns);
  const { rules, snapshot } = source;
  return {
    ...source,
    rules: { ...rules, isIgnored: (path) => isIgnored(path) || rules.isIgnored(path) },
    snapshot: snapshot && without(snapshot, isIgnored),
  };
}

function without(snapshot: Snapshot, isIgnored: (path: string) => boolean): Snapshot {
  const visible = (paths: readonly string[]): string[] => paths.filter((path) => !isIgnored(path));
  return {
    read: async (path) => (isIgnored(path) ? undefined : snapshot.read(path)),
    paths: async () => visible(await snapshot.paths()),
    async *scan(paths) {
      yield* snapshot.scan(visible(paths ?? (await snapshot.paths())));
    },
    get oversized(): string[] {
      return snapshot.oversized.filter((path) => !isIgnored(path));
    },
    get isCut() {
      return snapshot.isCut;
    },
    close: () => snapshot.close(),
  };
}
