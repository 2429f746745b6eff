import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The corpus takes longest, and must not end up alone on one core. */
class CorpusFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isCorpus = ({ moduleId }: TestSpecification): number => Number(moduleId.endsWith("/corpus.test.ts"));
    return (await super.sort(files)).sort((a, b) => isCorpus(b) - isCorpus(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/corpus/**"],
    setupFiles: ["test/support/state.ts"],
    sequence: { sequencer: CorpusFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    maxConcurrency: 2,
  },
});
