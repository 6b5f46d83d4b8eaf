import { reviewModes } from './review-mode.ts';

/** What a sweep can measure. `bare` is no review mode: it is the same model with a bare prompt and the diff. */
export const variantModes: readonly [...typeof reviewModes, 'bare'] = [...reviewModes, 'bare'];
export type VariantMode = (typeof variantModes)[number];
