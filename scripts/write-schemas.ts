import { writeFileSync } from "node:fs";
import { policyJsonSchema } from "../src/policy/policy.ts";
import { toJson } from "../src/support/json.ts";

writeFileSync("schemas/policy.schema.json", toJson(policyJsonSchema()));
