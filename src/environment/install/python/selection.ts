import { formatRequirement, parseRequirement, type Requirement } from "../../manifests/requirements.ts";
import type { Usage } from "./usage.ts";

const testWord = /^((unit)?tests?|testing|pytest|tox|ci|dev|devel|develop|development)$/;
const harmlessWord = /^(hatch|unit|core|local|extras?|deps|all|py3|python3?)$/;

/** Tools that sit beside the test dependencies, and that take far longer to install. */
const besideTests =
  /^(pre-commit|prek|tox|nox|sphinx|mkdocs|mkdocstrings|myst|furo|twine|build|hatch|flit|poetry|pdm|uv|pip-tools|pip-audit|ruff|black|isort|flake8|pylint|pyflakes|pycodestyle|pydocstyle|autopep8|yapf|mypy|pyright|basedpyright|ty|pyrefly|pytype|types|bandit|safety|codespell|codecov|coveralls|python-coveralls|bump2?version|bump-my-version|towncrier|commitizen|python-semantic-release|jupyter|jupyterlab|notebook|ipython|ipykernel|ipdb|asv|cibuildwheel|check-manifest|pip|wheel|watchdog|pytest-runner|pytest-sugar|pytest-watch|nose)(-|$)|-stubs$|^pytest-(flake8|flakes|pep8|pycodestyle|pydocstyle|pylint|black|mypy|isort|ruff|checkdocs|enabler)$/;
const huge = /^(torch|tensorflow|jax|jaxlib|pyspark|ray|transformers|cupy|pyqt\d|pyside\d)(-|$)/;

function isTestGroup(group: string): boolean {
  const words = group.split("-");
  return (
    words.some((word) => testWord.test(word)) && words.every((word) => testWord.test(word) || harmlessWord.test(word))
  );
}

/** These groups' requirements, with those of the groups that they take in. `own` is the project's name. */
export function inGroups(all: readonly Requirement[], groups: Iterable<string>, own: string): Requirement[] {
  const reached = new Set(groups);
  const isSelf = ({ name, source }: Requirement): boolean => name === own || source === "path:.";
  const found: Requirement[] = [];
  for (const group of reached) {
    for (const one of all.filter((other) => other.group === group)) {
      const more = one.includes ? [one.includes] : isSelf(one) ? (one.extras ?? []) : undefined;
      for (const name of more ?? []) reached.add(name);
      if (!more) found.push(one);
    }
  }
  return found;
}

/** What the tests are likely to need, beyond what the project needs in order to run. */
export function forTests(all: readonly Requirement[], own: string, usage: Usage): Requirement[] {
  const groups = all.flatMap(({ group }) => (group && isTestGroup(group) ? group : []));
  const listed = inGroups(all, groups, own).filter(
    ({ name }) =>
      !(besideTests.test(name) || huge.test(name)) ||
      usage.byTests(name) ||
      usage.bySource(name) ||
      usage.isStarted(name),
  );
  const taken = new Set([own, ...[...listed, ...all.filter(({ group }) => !group)].map(({ name }) => name)]);
  const isUsed = ({ name }: Requirement): boolean => usage.byTests(name) || (usage.bySource(name) && !huge.test(name));
  // Another group's pins are for its own purpose, such as the oldest versions or the documentation.
  const used = all
    .filter((one) => one.group && one.name && !one.source && isUsed(one))
    .map((one) => (one.version.includes("==") ? { ...one, version: "" } : one));
  const others = [...used, ...usage.evident.flatMap((text) => parseRequirement(text))];
  // Its markers may stop short of this Python, as those of an older project do.
  const unmarked = listed.flatMap(({ name, marker, source }) =>
    marker && !source && usage.isVital(name) ? { name, version: "" } : [],
  );
  return distinct([...listed, ...unmarked, ...others.filter(({ name }) => !taken.has(name) || name === "setuptools")]);
}

export function distinct(requirements: readonly Requirement[]): Requirement[] {
  return [...new Map(requirements.map((one) => [formatRequirement(one), one])).values()];
}
