import * as z from 'zod';
import { providerNames } from '../../lib/config/provider-name.ts';
import { InputError } from '../../lib/domain/errors.ts';
import { caseSchema, type EvalCase } from '../case/case-format.ts';
import { readStored, type SweepStore } from './store.ts';
import { type Variant, variantSchema } from './variant.ts';

export const maxCells = 10_000;
export const planKey = 'plan.json';

export const judgeChoiceSchema = z.object({
  provider: z.enum(providerNames).exclude(['rules']),
  model: z.string().optional(),
});
export type JudgeChoice = z.infer<typeof judgeChoiceSchema>;

const plannedCaseSchema = z.object({
  id: z.string(),
  /** Of what the reviewer sees. Absent when the code could not be opened. */
  digest: z.string().optional(),
  /** Why the case file cannot be read. Such a case has no other stored file. */
  problem: z.string().optional(),
});
export type PlannedCase = z.infer<typeof plannedCaseSchema>;

const planSchema = z.object({
  version: z.literal(1),
  promptVersion: z.string(),
  /** What parts findings from notes in every review of the sweep. */
  minConfidence: z.number(),
  cases: z.array(plannedCaseSchema),
  variants: z.array(variantSchema),
  repeats: z.int().positive(),
  /** Absent for offline matching. */
  judge: judgeChoiceSchema.optional(),
});
export type Plan = z.infer<typeof planSchema>;

export interface Cell {
  case: PlannedCase;
  variant: Variant;
  /** From 1. */
  repeat: number;
  /** Names the cell in the store's keys. */
  key: string;
}

export function cellCount({ cases, variants, repeats }: Plan): number {
  return cases.length * variants.length * repeats;
}

/** Cells are numbered from 0: by case, then variant, then repeat. */
export function cellAt(plan: Plan, number: number): Cell {
  const { cases, variants, repeats } = plan;
  const planned = cases[Math.floor(number / repeats / variants.length)];
  const variantIndex = Math.floor(number / repeats) % variants.length;
  const variant = variants[variantIndex];
  if (!planned || !variant || !Number.isInteger(number)) throw new InputError(`The sweep has no cell ${number}.`);
  const repeat = (number % repeats) + 1;
  const readableName = variant.name.replace(/[^\w-]+/g, '_').slice(0, 60);
  return { case: planned, variant, repeat, key: `${planned.id}/${variantIndex}-${readableName}.${repeat}` };
}

/** The repeats of one case and variant. */
export function cellsOf(plan: Plan, caseIndex: number, variantIndex: number): Cell[] {
  const first = (caseIndex * plan.variants.length + variantIndex) * plan.repeats;
  return Array.from({ length: plan.repeats }, (_, repeat) => cellAt(plan, first + repeat));
}

export async function readPlan(store: SweepStore): Promise<Plan | undefined> {
  const plan = await readStored(store, planKey, planSchema);
  if (plan || (await store.read(planKey)) === undefined) return plan;
  throw new InputError(`The sweep's ${planKey} is damaged, or comes from another release of Assay.`);
}

export function caseKey(id: string): string {
  return `cases/${id}.json`;
}

export const lostCase = 'The sweep has lost its copy of the case.';

export async function readCase(store: SweepStore, planned: PlannedCase): Promise<EvalCase | undefined> {
  return planned.problem === undefined ? readStored(store, caseKey(planned.id), caseSchema) : undefined;
}
