import * as z from 'zod';
import { switchFlag, textFlag } from '../../flags/shared-flags.ts';

export const repeatedFlag = z.array(z.string()).default([]);

export const cloneFlags = { clones: repeatedFlag, clone: repeatedFlag };

/** What `import` and `mine` share. */
export const caseFlags = { out: textFlag, ...cloneFlags, force: switchFlag };
