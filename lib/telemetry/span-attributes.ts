import type { Attributes } from '@opentelemetry/api';
import type { ReviewEvent } from '../domain/review-event.ts';
import { addUsage, allInputTokens, noUsage } from '../domain/usage.ts';
import type { TracedReview } from './traced-review.ts';

type ModelCall = Extract<ReviewEvent, { type: 'model_call' }>;
type ToolUse = Extract<ReviewEvent, { type: 'tool_use' }>;

/** The totals have names of our own, so that a backend that sums `gen_ai.usage` does not count them twice. */
export function reviewAttributes({ trace, outcome, findings, receipt, attributes }: TracedReview): Attributes {
  const usages = trace.events.flatMap(({ event }) => (event.type === 'model_call' && event.usage) || []);
  const usage = usages.reduce(addUsage, noUsage);
  return {
    ...attributes,
    'assay.outcome': outcome,
    'assay.findings': findings,
    'assay.fallback_model': receipt?.fallbackModel,
    'assay.reduced_depth.batches': receipt?.reducedDepth?.batches,
    'assay.reduced_depth.cause': receipt?.reducedDepth?.cause,
    'assay.review.input_tokens': allInputTokens(usage),
    'assay.review.output_tokens': usage.outputTokens,
    'assay.review.cost_usd': usage.costUsd,
  };
}

export function callAttributes({ purpose, model, usage, stop }: ModelCall, provider: string | undefined): Attributes {
  return {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': provider === 'bedrock' ? 'aws.bedrock' : provider,
    'gen_ai.request.model': model,
    'gen_ai.response.finish_reasons': stop === undefined ? undefined : [stop],
    'gen_ai.usage.input_tokens': usage && allInputTokens(usage),
    'gen_ai.usage.output_tokens': usage?.outputTokens,
    'gen_ai.usage.cache_read.input_tokens': usage?.cacheReadTokens,
    'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWriteTokens,
    'assay.cost_usd': usage?.costUsd,
    'assay.purpose': purpose,
  };
}

export function toolAttributes(use: ToolUse): Attributes {
  return { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': toolNameOf(use), 'assay.purpose': use.purpose };
}

/** The model writes the name, and may make one up. */
export function toolNameOf({ tool }: ToolUse): string {
  return /^[a-z_]{1,20}$/.test(tool) ? tool : 'unknown';
}
