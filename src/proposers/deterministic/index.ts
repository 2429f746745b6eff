import { readdirSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "../../patch/apply.ts";
import { ifPresent, SetupError } from "../../support/errors.ts";
import { readInput } from "../../support/json.ts";
import { isFile } from "../../support/places.ts";
import { type ProposerFactory, proposalFrom } from "../proposer.ts";
import { proposalFromJson } from "../whole-files.ts";

/** Replays a folder of proposals in name order. */
export const deterministicProposer: ProposerFactory = async ({ proposals: folder }) => {
  if (!folder) throw new SetupError("usage_error", "--provider deterministic needs --proposals DIR.");
  // Editors and archivers leave hidden twins, such as `._fix.patch`.
  const isProposal = (name: string): boolean => /^[^.].*\.(patch|diff|json)$/i.test(name) && isFile(join(folder, name));
  const names = (ifPresent(() => readdirSync(folder)) ?? []).filter(isProposal).sort();
  if (names.length === 0)
    throw new SetupError("usage_error", `${folder} holds no *.patch or *.json proposal. Check the path.`);
  return ({ referee }) => ({
    name: "deterministic",
    model: null,
    fixtures: names.length,
    async propose({ index }) {
      const { base, target } = referee.brief;
      const label = names[index] ?? "";
      const bytes = readInput(join(folder, label), "a proposal");
      const proposal = /\.json$/i.test(label)
        ? proposalFromJson(bytes, base, label)
        : proposalFrom(() => applyPatch(bytes, base, { prefix: target.repository.prefix }));
      return { ...proposal, label };
    },
  });
};
