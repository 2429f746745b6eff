import type { FileChange } from "../../patch/change.ts";
import { pathMatcher } from "../../policy/patterns.ts";
import { type Policy, policyFile } from "../../policy/policy.ts";
import { isWithin } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Target } from "../../target/target.ts";
import type { Reason } from "../reasons.ts";

export interface Scope {
  readonly target: Target;
  readonly base: Snapshot;
  readonly policy: Policy;
  readonly allowPaths: readonly string[];
  /** The place of sealed tests that live in the project. */
  readonly sealedPath: string | undefined;
  /** A file that the patched project must have. */
  readonly artifact: string | undefined;
}

export function isEditable({ policy, allowPaths }: Pick<Scope, "policy" | "allowPaths">): (path: string) => boolean {
  const lists = [policy.editable_paths, allowPaths.length > 0 ? allowPaths : undefined];
  const matchers = lists.flatMap((patterns) => (patterns ? [pathMatcher(patterns)] : []));
  return (path) => matchers.every((matches) => matches(path));
}

/** The rules that go by paths alone. */
export function screenScope(changes: readonly FileChange[], scope: Scope): Reason[] {
  const { target, base, policy, sealedPath, artifact } = scope;
  const [isProtected, mayEdit] = [pathMatcher(policy.protected_paths), isEditable(scope)];
  const byPath = changes.flatMap(({ path: file, before }): Reason[] => {
    if (isProtected(file)) return [{ code: "protected_file", file, message: `${file} is protected by the policy.` }];
    if (target.isHidden(file) || (sealedPath && isWithin(file, sealedPath))) {
      return [{ code: "protected_file", file, message: `${file} is not open to patches.` }];
    }
    if (target.isGenerated(file) || (before && !base.paths.has(file))) {
      return [
        {
          code: "environment_edit",
          file,
          message: `${file} is installed or ignored, and no part of the project's source.`,
        },
      ];
    }
    if (!mayEdit(file))
      return [{ code: "outside_editable_allowlist", file, message: `${file} is not among the editable paths.` }];
    if (file !== policyFile) return [];
    return [
      {
        code: "policy_changed",
        file,
        message: `The patch changes ${policyFile}. The base's policy did the judging; land that change by itself.`,
      },
    ];
  });
  const untouched = policy.required_paths.filter(
    (pattern) => !changes.map(({ path }) => path).some(pathMatcher([pattern])),
  );
  const lacksArtifact = artifact !== undefined && base.with(changes).read(artifact) === undefined;
  return [
    ...byPath,
    ...untouched.map(
      (file): Reason => ({
        code: "missing_required_target",
        file,
        message: `The policy requires a fix to change ${file}.`,
      }),
    ),
    ...(lacksArtifact
      ? [{ code: "artifact_missing", file: artifact, message: `The patched project has no ${artifact}.` } as const]
      : []),
  ];
}
