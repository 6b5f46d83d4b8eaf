import type { Model, ModelReply, ModelRequest } from '../model.ts';
import { ModelError, ModelRetiredError } from '../model-error.ts';
import { restartedFor } from './restart-conversation.ts';
import { withComplete } from './with-complete.ts';

/** Why each model was given up, by its id. The models of one review share it, so that none waits out an outage twice. */
export type Outages = Map<string, ModelError>;

/**
 * Turns to `fallback` for good once `primary` stays throttled or unavailable, or is retired. Give each its own meter
 * wrapper and retries. Checkpoints go outside, so that a later attempt finds an answer whichever model gave it.
 */
export function withFallback(primary: Model, fallback: Model | undefined, outages: Outages): Model {
  const current = (): Model => (fallback && outages.has(primary.id) ? fallback : primary);

  /** Also without a fallback, since the turns of an earlier attempt may have had one. */
  function requestFor(model: Model, request: ModelRequest): ModelRequest {
    const messages = restartedFor(request.messages, (reasoning) => (reasoning.model ?? primary.id) === model.id);
    // A limit that the budget has squeezed below the room for thinking must not grow again.
    const hasRoomToThink = request.maxTokens > primary.thinkingTokens;
    const moreThinking = hasRoomToThink ? Math.max(0, model.thinkingTokens - primary.thinkingTokens) : 0;
    return { ...request, messages, maxTokens: request.maxTokens + moreThinking };
  }

  async function askFallback(model: Model, request: ModelRequest, outage: ModelError): Promise<ModelReply> {
    try {
      const reply = await model.complete(requestFor(model, request));
      const content = reply.content.map((block) =>
        block.type === 'reasoning' ? { ...block, model: model.id } : block,
      );
      return { ...reply, content, fallbackModel: model.id };
    } catch (error) {
      throw error instanceof ModelError && error.failure === 'setup' ? bothFailed(outage, error) : error;
    }
  }

  async function complete(request: ModelRequest): Promise<ModelReply> {
    const known = outages.get(primary.id);
    if (fallback && known) return askFallback(fallback, request, known);
    try {
      return await primary.complete(requestFor(primary, request));
    } catch (error) {
      if (!fallback || !(error instanceof ModelError) || !isOutage(error) || request.signal?.aborted) throw error;
      outages.set(primary.id, error);
      return askFallback(fallback, request, error);
    }
  }

  return {
    ...withComplete(primary, complete),
    costUsd: (tokens) => current().costUsd(tokens),
    worstCaseUsd: (request) => current().worstCaseUsd(requestFor(current(), request)),
  };
}

function isOutage(error: ModelError): boolean {
  // A caller may have relabelled the provider's error, to wait for what it would otherwise give up on.
  if (error.cause instanceof ModelError) return isOutage(error.cause);
  if (error instanceof ModelRetiredError) return true;
  return !error.isHeldBack && (error.failure === 'throttled' || error.failure === 'unavailable');
}

/** A fallback that is not set up must not turn an outage, which a later attempt may get past, into a final failure. */
function bothFailed(outage: ModelError, cause: ModelError): ModelError {
  const message = `${outage.message} The fallback model failed too: ${cause.message}`;
  return new ModelError(outage.failure, message, { cause, maybeBilled: false, retryAfterMs: outage.retryAfterMs });
}
