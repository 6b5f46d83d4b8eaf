import type { VNode } from 'preact';
import { allInputTokens } from '../../../../lib/domain/usage.ts';
import type { RunView } from '../../contract/run-view.ts';
import { getRun } from '../../contract/runs.ts';
import { useAnswer } from '../api/use-answer.ts';
import type { FollowedRun } from '../api/use-followed-run.ts';
import { Notes } from '../findings/notes.tsx';
import { isReviewed, isUnderWay } from '../history/run-labels.tsx';
import { Badge, Status } from '../parts/badge.tsx';
import { Phrase } from '../parts/inline.tsx';
import { Section } from '../parts/page.tsx';
import { Notice } from '../parts/states.tsx';
import { Stats } from '../parts/stats.tsx';
import { compact, counted, dollars, percent, whole } from '../text/format.ts';
import { Alarms } from './alarms.tsx';
import { wordsOf } from './event-words.ts';
import { eventsOf, usageSoFar } from './progress.ts';
import { StageSteps } from './stage-steps.tsx';

export function LiveRun({ followed }: { followed: FollowedRun }): VNode {
  const { run, events } = followed;
  const usage = usageSoFar(run.usage, events);
  const cached =
    usage.cacheReadTokens > 0 ? `${percent(usage.cacheReadTokens / allInputTokens(usage))} cached` : undefined;
  return (
    <>
      {!isUnderWay(run) && <Ending run={run} />}
      {isReviewed(run) && <StoredNotes runId={run.id} />}
      <div class="card padded stack">
        <div class="row" role="status">
          <Status status={run.status} />
          {run.attempts > 1 && <span class="muted">Attempt {run.attempts}</span>}
          {run.status === 'waiting' && <span class="muted">It will be tried again. {run.reason}</span>}
        </div>
        <StageSteps followed={followed} />
      </div>
      <Stats
        stats={[
          { name: 'Cost', value: dollars(usage.costUsd) },
          { name: 'Tokens in', value: compact(allInputTokens(usage)), note: cached },
          { name: 'Tokens out', value: compact(usage.outputTokens) },
          { name: 'Model calls', value: whole(eventsOf(events, 'model_call').length) },
          { name: 'Tool calls', value: whole(eventsOf(events, 'tool_use').length) },
        ]}
      />
      <Alarms alarms={eventsOf(events, 'alarm').map(({ alarm }) => alarm)} />
      <Activity followed={followed} />
    </>
  );
}

function Ending({ run }: { run: RunView }): VNode {
  const isHeld = run.publication === 'held';
  const links = (
    <div class="row tight">
      <a class="button" href={`/runs/${run.id}`}>
        See the lineage
      </a>
      {isHeld && (
        <a class="button primary" href={`/runs/${run.id}/curate`}>
          Curate findings
        </a>
      )}
    </div>
  );
  const found = counted(run.outcome?.findings ?? 0, 'new finding');
  return (
    <Notice tone={run.status === 'complete' ? 'good' : run.status === 'failed' ? 'bad' : 'warning'} action={links}>
      <strong>
        {isReviewed(run) ? `The review is ${run.status}, with ${found}.` : `The review ended as ${run.status}.`}
      </strong>{' '}
      {run.reason} {isHeld && 'It is held for a curator.'}
    </Notice>
  );
}

/** No event tells of them: which claims are notes is settled only as the review ends. */
function StoredNotes({ runId }: { runId: string }): VNode {
  const { data } = useAnswer(getRun, { params: { runId } });
  return <Notes notes={data?.review?.notes ?? []} />;
}

function Activity({ followed: { run, events } }: { followed: FollowedRun }): VNode {
  const lines = events.flatMap(({ event, ...when }, key) => {
    const words = wordsOf(event);
    return words ? [{ key, ...when, ...words }] : [];
  });
  return (
    <Section title="Activity" note="Newest first.">
      <ol class="card feed">
        {lines.length === 0 && (
          <li class="muted">{isUnderWay(run) ? 'Nothing has happened yet.' : 'Nothing was recorded.'}</li>
        )}
        {lines.reverse().map(({ key, attempt, atMs, kind, text, detail, tone }) => (
          <li key={key}>
            <span class="feed-time muted small">
              {run.attempts > 1 && `#${attempt} `}
              {(atMs / 1000).toFixed(1)} s
            </span>
            <span class="feed-kind">
              <Badge tone={tone}>{kind}</Badge>
            </span>
            <span class="grow">
              <Phrase text={text} /> {detail && <span class="muted small">{detail}</span>}
            </span>
          </li>
        ))}
      </ol>
    </Section>
  );
}
