import type { Model } from '../model.ts';

/** The same model with another way to call it: the frame of every wrapper. */
export function withComplete(model: Model, complete: Model['complete']): Model {
  return {
    id: model.id,
    contextTokens: model.contextTokens,
    maxOutputTokens: model.maxOutputTokens,
    minCachedTokens: model.minCachedTokens,
    thinkingTokens: model.thinkingTokens,
    costUsd: (tokens) => model.costUsd(tokens),
    worstCaseUsd: (request) => model.worstCaseUsd(request),
    complete,
  };
}
