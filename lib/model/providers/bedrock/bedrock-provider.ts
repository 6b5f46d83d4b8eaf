import { BedrockRuntimeClient, ConverseStreamCommand } from '@aws-sdk/client-bedrock-runtime';
import type { ModelChoice, ModelFacts } from '../../catalogue/catalogue.ts';
import type { Provider } from '../provider.ts';
import { reportingStart } from '../streaming.ts';
import { bedrockError, bedrockStreamError } from './bedrock-error.ts';
import { converseReply } from './converse-reply.ts';
import { converseRequest } from './converse-request.ts';

export function bedrockProvider(
  facts: ModelFacts,
  { cacheTtl, timeoutMs }: ModelChoice,
  env: NodeJS.ProcessEnv,
): Provider {
  // On Node 20 a new client prints a paragraph about future SDK versions, and this variable is its only switch.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const client = new BedrockRuntimeClient({
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
    endpoint: env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME || env.AWS_ENDPOINT_URL || undefined,
    // A retry inside the SDK would be spending that the meter never reserved.
    maxAttempts: 1,
    // Left alone, the SDK drops a connection that is silent for 300 s, whatever the call's own time limit.
    requestHandler: { disableConcurrentStreams: true, sessionTimeout: 2 * timeoutMs },
  });
  return {
    async send(request, abortSignal) {
      const command = new ConverseStreamCommand(converseRequest(request, facts, cacheTtl));
      const { stream = [] } = await client.send(command, { abortSignal });
      return converseReply(reportingStart(stream, request.onStart)).catch((cause) => {
        throw bedrockStreamError(cause);
      });
    },
    explain: (error) => bedrockError(error, facts.id),
  };
}
