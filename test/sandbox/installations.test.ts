import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, it } from "vitest";
import { installedBehind } from "../../src/sandbox/installations.ts";
import { folderWith } from "../support/project.ts";

it("finds the installations that system programs lead to, less their settings", () => {
  const paths = ["cc/bin/cc", "cc/lib/a", "cc/x86_64-conda-linux-gnu/ld", "cc/.condarc", "mvn/bin/mvn", "mvn/lib/a"];
  const others = ["mvn/conf/settings.xml", "unused/bin/a", "unused/lib/a", "app/run", "app/lib/a", "bin/a", "lib/a"];
  const place = folderWith(Object.fromEntries([...paths, ...others].map((path) => [path, ""])));
  const elsewhere = folderWith({ "bin/tool": "", "lib/a": "" });
  const bin = folderWith({ cc: `#!/bin/sh\nexec ${place}/cc/bin/cc "$@"\n`, notes: `see ${place}/unused/bin/a\n` });
  const links = { mvn: "mvn/bin/mvn", app: "app/run", loose: "bin/a", tool: relative(place, `${elsewhere}/bin/tool`) };
  for (const [name, path] of Object.entries(links)) symlinkSync(join(place, path), join(bin, name));
  const found = installedBehind(bin, place).map((path) => relative(place, path));
  expect(found.sort()).toEqual(["cc/bin", "cc/lib", "cc/x86_64-conda-linux-gnu", "mvn/bin", "mvn/lib"]);
});
