import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A new certificate for 127.0.0.1. A process trusts it when NODE_EXTRA_CA_CERTS names `file`. */
export function selfSigned() {
  const cwd = mkdtempSync(join(tmpdir(), 'assay-test-tls-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem';
  const name = '-subj /CN=model -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `req -x509 -days 2 ${key} ${name} -out cert.pem`.split(' '), { cwd, stdio: 'pipe' });
  const file = join(cwd, 'cert.pem');
  return { key: readFileSync(join(cwd, 'key.pem')), cert: readFileSync(file), file };
}
