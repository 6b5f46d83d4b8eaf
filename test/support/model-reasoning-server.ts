import { chat, responses, type Said } from './model-protocols.ts';

export function openAiError(message: string, status = 400) {
  return { status, body: { error: { message, type: 'invalid_request_error', param: null, code: null } } };
}

export const refusals = {
  maxTokens: openAiError(
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
  ),
  tools: openAiError(
    "Function tools with reasoning_effort are not supported for coder in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
  ),
};

const parameters = 'model stream store include instructions input tools max_output_tokens reasoning'.split(' ');

/** Answers as OpenAI does for a reasoning model, and refuses what it refuses. */
export function reasoningModel(say: (body) => Said) {
  return ({ path, body }) => {
    if (path === '/v1/responses') return refusalOf(body) ?? responses.answer(say(body));
    if ('max_tokens' in body) return refusals.maxTokens;
    return body.tools ? refusals.tools : chat.answer(say(body));
  };
}

function refusalOf(body) {
  const unknown = Object.keys(body).find((name) => !parameters.includes(name));
  if (unknown) return openAiError(`Unknown parameter: '${unknown}'.`);
  if (body.max_output_tokens < 16) return openAiError("Invalid 'max_output_tokens': integer below minimum value.");
  for (const tool of body.tools ?? []) {
    if (!tool.name) return openAiError("Missing required parameter: 'tools[0].name'.");
    if (tool.strict && tool.parameters.additionalProperties !== false) return openAiError('Invalid schema.');
  }

  const has = (type, id) => body.input.some((item) => item.type === type && item.call_id === id);
  for (const [index, { type, id, call_id, role, encrypted_content }] of body.input.entries()) {
    if (role === 'tool') return openAiError("Invalid value: 'tool'.");
    if (type === 'reasoning' && encrypted_content !== responses.reasoning[0].encrypted_content) {
      return openAiError(`Item with id '${id}' not found. Items are not persisted when \`store\` is false.`, 404);
    }
    if (type === 'reasoning' && !body.input[index + 1]?.id) {
      return openAiError(`Item '${id}' of type 'reasoning' was provided without its required following item.`);
    }
    if (type === 'function_call' && !has('function_call_output', call_id)) {
      return openAiError(`No tool output found for function call ${call_id}.`);
    }
    if (type === 'function_call_output' && !has('function_call', call_id)) {
      return openAiError(`No tool call found for function call output with call_id ${call_id}.`);
    }
  }
  return undefined;
}
