import type { VNode } from 'preact';
import type { ResponseOf } from '../../contract/endpoint.ts';
import { getSweepReport } from '../../contract/sweeps.ts';
import { useAnswer } from '../api/use-answer.ts';
import { ceilingOf } from '../charts/scale.ts';
import { Scatter } from '../charts/scatter.tsx';
import { Disclosure } from '../parts/disclosure.tsx';
import { Phrase } from '../parts/inline.tsx';
import { Section } from '../parts/page.tsx';
import { Loaded, Notice } from '../parts/states.tsx';
import { Table, type TableProps } from '../parts/table.tsx';
import { counted, dollars, percent } from '../text/format.ts';

type Report = ResponseOf<typeof getSweepReport>;

/** A longer table is folded, so that the sections after it are in reach. */
const maxOpenRows = 12;

export function SweepReport({ sweepId }: { sweepId: string }): VNode {
  const report = useAnswer(getSweepReport, { params: { sweepId } });
  return (
    <Loaded answer={report}>
      {({ variants, sections: [headline, ...others] }) => (
        <>
          {headline && <ReportSection {...headline} />}
          <Plots variants={variants} />
          {others.map((section, index) => (
            <ReportSection key={index} {...section} />
          ))}
        </>
      )}
    </Loaded>
  );
}

function ReportSection({ heading = 'Report', notes, warnings = [], table }: Report['sections'][number]): VNode {
  return (
    <Section title={heading}>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          <Phrase text={warning} />
        </Notice>
      ))}
      {notes.map((note) => (
        <p key={note} class="muted prose">
          <Phrase text={note} />
        </p>
      ))}
      {table && <ReportTable label={heading} {...table} />}
    </Section>
  );
}

function ReportTable(table: TableProps): VNode {
  const count = table.rows.length;
  return (
    <div class="report-table">
      {count > maxOpenRows ? (
        <div class="card">
          <Disclosure summary={counted(count, 'row')}>
            <Table {...table} />
          </Disclosure>
        </div>
      ) : (
        <Table {...table} />
      )}
    </div>
  );
}

function Plots({ variants }: Pick<Report, 'variants'>): VNode {
  const rate = { top: 1, format: percent };
  const findings = variants.flatMap((variant) => [variant, ...variant.curve].map((at) => at.findingsPerReview));
  return (
    <div class="halves">
      {findings.some((count) => count !== null) && (
        <Scatter
          title="Bugs caught and findings"
          note="A dashed line follows min_confidence. At the same number of findings, the higher variant catches more."
          x={{ name: 'Findings a PR', top: ceilingOf(findings), format: (count) => String(Number(count.toFixed(2))) }}
          y={{ name: 'Bugs caught', ...rate }}
          series={variants.map(({ name, findingsPerReview, recall, curve }) => ({
            name,
            x: { value: findingsPerReview },
            y: recall,
            curve: curve.flatMap(({ findingsPerReview: x, recall: y }) => (x === null || y === null ? [] : [{ x, y }])),
          }))}
        />
      )}
      <Scatter
        title="Precision and recall"
        note="Bars are 95% intervals. A dashed line shows what raising min_confidence does."
        x={{ name: 'Recall', ...rate }}
        y={{ name: 'Precision', ...rate }}
        series={variants.map(({ name, recall, precision, curve }) => ({
          name,
          x: recall,
          y: precision,
          curve: curve.flatMap(({ recall: x, precision: y }) => (x === null || y === null ? [] : [{ x, y }])),
        }))}
      />
      <Scatter
        title="F1 and cost"
        note="Bars are 95% intervals. The nearer to the top left, the more a variant finds for its cost."
        x={{ name: 'Cost per review', top: ceilingOf(variants.map(({ meanCostUsd }) => meanCostUsd)), format: dollars }}
        y={{ name: 'F1', ...rate }}
        series={variants.map(({ name, meanCostUsd, f1 }) => ({ name, x: { value: meanCostUsd }, y: f1 }))}
      />
    </div>
  );
}
