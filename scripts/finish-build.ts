import { chmodSync, cpSync } from "node:fs";

// What `tsc` leaves undone.
cpSync("src/runners/pytest/shim", "dist/runners/pytest/shim", {
  recursive: true,
  filter: (path) => !path.includes("__pycache__"),
});
chmodSync("dist/cli/main.js", 0o755);
