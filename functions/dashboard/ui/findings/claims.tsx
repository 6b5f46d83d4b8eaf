import type { ComponentChildren, VNode } from 'preact';
import type { DroppedFinding } from '../../../../lib/domain/finding.ts';
import { SeverityBadge } from '../parts/badge.tsx';
import { Phrase } from '../parts/inline.tsx';
import { percent, placeOf } from '../text/format.ts';

export function ClaimList({ children }: { children: ComponentChildren }): VNode {
  return <ul class="card rows">{children}</ul>;
}

interface ClaimRowProps {
  claim: Omit<DroppedFinding, 'reason'>;
  /** What became of it. */
  children?: ComponentChildren;
}

export function ClaimRow({ claim: { path, line, title, severity, confidence }, children }: ClaimRowProps): VNode {
  return (
    <li>
      <div class="grow">
        <div class="strong">
          <Phrase text={title ?? 'A claim without a title'} />
        </div>
        <div class="facts muted small">
          {path && <span class="mono">{placeOf({ path, line })}</span>}
          {confidence !== undefined && <span>{percent(confidence)} sure</span>}
        </div>
        {children && <div class="claim-fate">{children}</div>}
      </div>
      {severity && <SeverityBadge severity={severity} />}
    </li>
  );
}
