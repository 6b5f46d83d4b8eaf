// One review at these prices costs more than a pull request's default cap, so tests can tell that its spend still counts.
export const costlyCatalogue = JSON.stringify({ opus: { prices: { input: 10_000, output: 20 } } });

export const costlyCaps = {
  capDayUsd: 1000,
  repositories: [{ match: 'acme/costly', capReviewUsd: 500, capPullUsd: 500, capRepositoryDayUsd: 500 }],
};

export const costlyEnv = {
  ASSAY_MODEL_CATALOGUE: costlyCatalogue,
  ASSAY_CAP_REVIEW_USD: '500',
  ASSAY_CAP_PULL_USD: '500',
  ASSAY_CAP_REPOSITORY_DAY_USD: '500',
  ASSAY_CAP_DAY_USD: '1000',
};
