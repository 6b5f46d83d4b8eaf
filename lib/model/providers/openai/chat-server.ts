import type { KnownProviderName } from '../../../config/provider-name.ts';
import { isLoopback, readApiKey, readBaseUrl, requireApiKey } from '../endpoint.ts';

export type ChatProviderName = Exclude<KnownProviderName, 'rules' | 'bedrock' | 'anthropic'>;

interface Preset {
  label: string;
  usualUrl: string;
  /** Each preset has its own two variables, so that one provider's key and code never reach another. */
  urlVariable: string;
  keyVariable?: string;
  /** Set for the servers that users run themselves. */
  howToStart?: string;
}

const presets: Record<ChatProviderName, Preset> = {
  openai: {
    label: 'OpenAI',
    usualUrl: 'https://api.openai.com/v1',
    urlVariable: 'OPENAI_BASE_URL',
    keyVariable: 'OPENAI_API_KEY',
  },
  openrouter: {
    label: 'OpenRouter',
    usualUrl: 'https://openrouter.ai/api/v1',
    urlVariable: 'OPENROUTER_BASE_URL',
    keyVariable: 'OPENROUTER_API_KEY',
  },
  ollama: {
    label: 'Ollama',
    usualUrl: 'http://localhost:11434/v1',
    urlVariable: 'OLLAMA_BASE_URL',
    howToStart: 'run `ollama serve`',
  },
  'llama-server': {
    label: 'llama-server',
    usualUrl: 'http://127.0.0.1:8080/v1',
    urlVariable: 'LLAMA_SERVER_BASE_URL',
    keyVariable: 'LLAMA_API_KEY',
    howToStart: 'run `llama-server -m MODEL.gguf`',
  },
  'docker-model': {
    label: 'Docker Model Runner',
    usualUrl: 'http://localhost:12434/engines/v1',
    urlVariable: 'DOCKER_MODEL_BASE_URL',
    howToStart: 'run `docker desktop enable model-runner --tcp 12434`',
  },
};

/** A server that speaks OpenAI's chat completions. */
export interface ChatServer extends Preset {
  provider: ChatProviderName;
  url: URL;
  apiKey: string | undefined;
  isLocal: boolean;
}

export function chatServer(provider: ChatProviderName, env: NodeJS.ProcessEnv): ChatServer {
  const preset = presets[provider];
  const url = readBaseUrl(env, preset.urlVariable, preset.usualUrl);
  const isSelfRun = preset.howToStart !== undefined;
  // A bare host and port means the preset's usual path on it.
  if (isSelfRun && url.pathname === '/') url.pathname = new URL(preset.usualUrl).pathname;

  // A server that the user names says for itself whether it wants a key.
  const needsKey = provider === 'openrouter' || (provider === 'openai' && !env[preset.urlVariable]?.trim());
  const readKey = needsKey ? requireApiKey : readApiKey;
  const apiKey = preset.keyVariable ? readKey(env, preset.keyVariable) : undefined;
  if (provider !== 'openai') return { ...preset, provider, url, apiKey, isLocal: isSelfRun };
  return { ...preset, label: needsKey ? preset.label : url.host, provider, url, apiKey, isLocal: isLoopback(url) };
}
