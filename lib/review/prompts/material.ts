import type { RepositoryRules } from '../../config/repository/repository-rules.ts';
import type { ChangedFile, DiffLine } from '../../diff/changed-file.ts';
import type { ContextSnippet } from '../../repo/context/selection.ts';
import { fenced } from './fence.ts';
import { importersText } from './importers.ts';

const maxDescriptionLength = 4000;
const maxOtherFiles = 100;
const kindByContent: Partial<Record<ChangedFile['content'], string>> = {
  symlink: ', a symbolic link',
  submodule: ', a submodule',
};

/** The part of a prompt that is the same for every change to a repository. */
export function guidanceText({ guidance, config }: RepositoryRules): string {
  const { context_notes, categories_enabled } = config.review;
  const wanted = categories_enabled.length > 0 ? `Report only these categories: ${categories_enabled.join(', ')}.` : '';
  const parts = [guidance ?? '', context_notes, wanted].map((part) => part.trim()).filter(Boolean);
  return parts.length > 0 ? `# Guidance from the repository's maintainers\n${parts.join('\n\n')}` : '';
}

export interface Material {
  /** As YYYY-MM-DD. A model takes the year of its training for the present, and reports any later one as a slip. */
  today?: string | undefined;
  title: string;
  description: string;
  /** Whole sections, or empty. */
  tickets?: string;
  memories?: string;
  files: ChangedFile[];
  /** Changed files that are not in this batch. */
  otherPaths: string[];
  pathNotes: string;
  snippets: ContextSnippet[];
  /** By changed path. Only an index knows them. */
  importers?: Map<string, string[]> | undefined;
}

/** The part of a prompt that is the same for every call on a batch. */
export function materialText(material: Material): string {
  const { title, description, tickets, memories, files, otherPaths, pathNotes, snippets, importers } = material;
  const about = [title, shortened(description)].filter(Boolean).join('\n\n');
  const sections = [
    material.today && `Today is ${material.today}.`,
    pathNotes && `# The maintainers' notes on these paths\n${pathNotes}`,
    about && `# The author's description\n${fenced('description', about)}`,
    tickets,
    memories,
    snippets.length > 0 &&
      `# Related code, as it is after the change\n${fenced('context', snippets.map(snippetText).join('\n\n'))}`,
    importers && importersText(importers),
    otherPaths.length > 0 && `# Also changed, but not part of this task\n${fenced('paths', pathList(otherPaths))}`,
    `# The change\n${fenced('diff', files.map(fileText).join('\n\n'))}`,
  ];
  return sections.filter(Boolean).join('\n\n');
}

function shortened(description: string): string {
  const text = description.trim();
  return text.length > maxDescriptionLength ? `${text.slice(0, maxDescriptionLength).toWellFormed()}\n[cut]` : text;
}

function pathList(paths: string[]): string {
  const more = paths.length - maxOtherFiles;
  return [...paths.slice(0, maxOtherFiles), ...(more > 0 ? [`and ${more} more`] : [])].join('\n');
}

export function fileText(file: ChangedFile): string {
  const origin = file.previousPath ? ` from ${JSON.stringify(file.previousPath)}` : '';
  const kind = kindByContent[file.content] ?? '';
  const hunks = file.hunks.map((hunk) => hunk.lines.map(lineText).join('\n'));
  const heading = [`## ${JSON.stringify(file.path)} (${file.status}${origin}${kind})`, ...(file.remarks ?? [])];
  return [heading.join(' '), hunks.join('\n⋮\n')].filter(Boolean).join('\n');
}

function lineText({ kind, oldLine, newLine, text }: DiffLine): string {
  if (kind === 'deleted') return `(${oldLine}) - ${text}`;
  return `${newLine} ${kind === 'added' ? '+' : ' '} ${text}`;
}

function snippetText({ path, startLine, text, role, symbol }: ContextSnippet): string {
  const why = {
    enclosing: 'around the change',
    window: 'around the change',
    definition: `defines ${symbol ?? 'something that the change uses'}`,
    caller: `uses ${symbol ?? 'changed code'}`,
    importer: `imports ${symbol ?? 'a changed file'}`,
  }[role];
  const lines = text.split('\n').map((line, index) => `${startLine + index}   ${line}`);
  return `## ${JSON.stringify(path)} (${why})\n${lines.join('\n')}`;
}
