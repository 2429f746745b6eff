import { cargoRootsOf, rustToolchain } from "../../environment/rust.ts";
import { testAttribute } from "../../syntax/rust-tests.ts";
import { withoutToolchain } from "../builds/compiled.ts";
import type { Runner } from "../runner.ts";
import { CargoSuite } from "./suite.ts";

export const cargoTestRunner: Runner = {
  name: "cargo",
  language: "rust",
  declaresTests: (text) => testAttribute.test(text),
  detect(base, workshop) {
    const workspaces = cargoRootsOf(base);
    const hasTests = (path: string): boolean =>
      path.endsWith(".rs") &&
      (testAttribute.test(base.text(path)) || /```/.test(base.text(path)) || /(^|\/)tests\//.test(path));
    if (workspaces.length === 0 || ![...base.paths].some(hasTests)) return undefined;
    const rust = workshop.image ? undefined : (workshop.installed("cargo") ?? rustToolchain(base));
    return rust
      ? new CargoSuite(base, workspaces, rust, workshop)
      : withoutToolchain("Rust", "cargo test", base, workshop);
  },
};
