import type { KnownProviderName } from '../lib/config/provider-name.ts';
import { InputError } from '../lib/domain/errors.ts';
import type { Inputs } from './inputs.ts';

type ProviderInput = 'api-key' | 'base-url' | 'aws-region';

const variablesByProvider: Record<KnownProviderName, Partial<Record<ProviderInput, string>>> = {
  bedrock: { 'aws-region': 'AWS_REGION', 'base-url': 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME' },
  anthropic: { 'api-key': 'ANTHROPIC_API_KEY', 'base-url': 'ANTHROPIC_BASE_URL' },
  openai: { 'api-key': 'OPENAI_API_KEY', 'base-url': 'OPENAI_BASE_URL' },
  openrouter: { 'api-key': 'OPENROUTER_API_KEY', 'base-url': 'OPENROUTER_BASE_URL' },
  ollama: { 'base-url': 'OLLAMA_BASE_URL' },
  'llama-server': { 'api-key': 'LLAMA_API_KEY', 'base-url': 'LLAMA_SERVER_BASE_URL' },
  'docker-model': { 'base-url': 'DOCKER_MODEL_BASE_URL' },
  rules: {},
};

/** The job's variables, with the inputs laid over them under the names that the provider reads. */
export function providerEnv(inputs: Inputs, jobEnv: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { provider } = inputs;
  const env = { ...jobEnv };
  if (provider === 'rules') return env;
  if (inputs['fallback-model']) env.ASSAY_FALLBACK_MODEL = inputs['fallback-model'];
  if (inputs['aws-role'] && provider !== 'bedrock') throw misplaced('aws-role', provider);
  for (const input of ['api-key', 'base-url', 'aws-region'] as const) {
    if (inputs[input] === undefined) continue;
    const variable = variablesByProvider[provider][input];
    if (variable === undefined) throw misplaced(input, provider);
    env[variable] = inputs[input];
  }
  return env;
}

/** Whether the job was handed what the provider needs. Credentials that a runner has by itself do not count. */
export function hasCredentials(inputs: Inputs, env: NodeJS.ProcessEnv): boolean {
  switch (inputs.provider) {
    case 'bedrock':
      return Boolean(inputs['aws-role'] ? env.ACTIONS_ID_TOKEN_REQUEST_URL : env.AWS_ACCESS_KEY_ID);
    case 'anthropic':
      return Boolean(env.ANTHROPIC_API_KEY);
    case 'openai':
      return Boolean(env.OPENAI_API_KEY);
    case 'openrouter':
      return Boolean(env.OPENROUTER_API_KEY);
    default:
      return true;
  }
}

function misplaced(input: string, provider: KnownProviderName): InputError {
  return new InputError(`The provider ${provider} takes no ${input}. Remove that input, or set provider.`);
}
