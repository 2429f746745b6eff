import { z } from "zod";
import { mebibyte } from "../../support/units.ts";

export const shortText = z.string().min(1).max(4096);

export const mustPassField = z
  .array(shortText)
  .max(200)
  .optional()
  .describe("The failing tests, classes or files that count. Default: all that fail.");

export const issueField = z.string().min(1).max(20_000).optional().describe("What is wrong, in words.");

export const patchField = z
  .string()
  .max(3 * mebibyte)
  .optional();
