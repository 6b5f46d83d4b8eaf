import type { ComponentChildren, VNode } from 'preact';
import type { Finding } from '../../../../lib/domain/finding.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { SeverityBadge } from '../parts/badge.tsx';
import { Disclosure } from '../parts/disclosure.tsx';
import { Phrase } from '../parts/inline.tsx';
import { counted, percent, placeOf } from '../text/format.ts';

interface NotesProps {
  notes: Finding[];
  /** What stands at the end of a note's row. */
  controls?(note: Finding): ComponentChildren;
}

/** Folded, as on GitHub. */
export function Notes({ notes, controls }: NotesProps): VNode | null {
  if (notes.length === 0) return null;
  const summary = (
    <span class="row tight">
      <span>{counted(notes.length, 'note')}</span>
      <span class="muted small">Less likely to need a change. Notes do not count for the score or the check.</span>
    </span>
  );
  return (
    <section class="card notes" aria-label="Notes">
      <Disclosure summary={summary}>
        <ul class="rows wrapping">
          {notes.map((note) => (
            <li key={note.id} aria-label={note.title}>
              <div class="grow note-text">
                <div class="row tight">
                  <SeverityBadge severity={note.severity} />
                  <span class="strong">
                    <Phrase text={note.title} />
                  </span>
                  <span class="facts muted small">
                    <span class="mono">{placeOf(note)}</span>
                    <span>{percent(note.confidence)} sure</span>
                  </span>
                </div>
                <Markdown text={note.body} />
              </div>
              {controls?.(note)}
            </li>
          ))}
        </ul>
      </Disclosure>
    </section>
  );
}
