// Applies the changes on stdin, and gets a signal just before the rename that the second argument counts to.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { applyToFolder } from "../../dist/target/apply.js";

const [folder, fatalRename, signal = "SIGKILL"] = process.argv.slice(2);
const { renameSync } = fs;
let renames = 0;
fs.renameSync = (from, to) => {
  renames += 1;
  if (renames === Number(fatalRename)) process.kill(process.pid, signal);
  renameSync(from, to);
};
syncBuiltinESMExports();

const revive = (_, value) => (value?.type === "Buffer" ? Buffer.from(value.data) : value);
applyToFolder(folder, JSON.parse(fs.readFileSync(0, "utf8"), revive));
