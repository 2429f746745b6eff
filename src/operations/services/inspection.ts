import { z } from "zod";
import { shorten } from "../../support/text.ts";
import { isAllowed } from "../../target/remote/allow-list.ts";
import { inspect } from "../inspect.ts";
import { inspectResultSchema } from "../inspection/result.ts";
import { optionsFor } from "./grant.ts";
import { Redaction } from "./redaction.ts";
import { repoUrlField, urlWithin, withRemotes } from "./repositories.ts";
import { defineService } from "./service.ts";
import { untrustedField, untrustedNotice } from "./untrusted.ts";

const mostItems = 40;
const longestText = 300;

export const inspectRepository = defineService({
  field: "inspection",
  input: z.strictObject({ repo_url: repoUrlField }),
  output: z.object({
    untrusted: untrustedField,
    may_run: z.boolean().describe("Whether this server's operator allows the repository's code to be run."),
    ...inspectResultSchema.shape,
  }),
  admit({ repo_url }, grant) {
    const repo = urlWithin(grant, repo_url, { runsCode: false });
    const options = { ...optionsFor(inspect.input, grant.run), repo, maxFiles: mostItems };
    const { text } = new Redaction({ root: null }, options);
    const cut = (_: string, part: unknown): unknown =>
      Array.isArray(part)
        ? part.slice(0, mostItems)
        : typeof part === "string"
          ? shorten(text(part), longestText)
          : part;
    return async (context) => {
      const found = JSON.parse(JSON.stringify(await inspect(options, withRemotes(context, grant)), cut));
      return { result: { untrusted: untrustedNotice, may_run: isAllowed(repo, grant.allowed), ...found } };
    };
  },
});
