import { grouped } from './quantities.ts';
import type { Receipt } from './review.ts';

const limitByCause = { cap: 'the cost cap', deadline: 'the deadline' };

/** Such as "2 batches investigated less deeply to fit the cost cap". */
export function reducedDepthText({ batches, cause }: NonNullable<Receipt['reducedDepth']>): string {
  const noun = batches === 1 ? 'batch' : 'batches';
  return `${grouped(batches)} ${noun} investigated less deeply to fit ${limitByCause[cause]}`;
}
