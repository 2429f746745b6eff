/** The options and settings of well-known plugins. */
const owners: readonly (readonly [RegExp, string])[] = [
  [/^--(no-)?cov\b/, "pytest-cov"],
  [/^(-n|--numprocesses|--dist)/, "pytest-xdist"],
  [/^(--)?timeout/, "pytest-timeout"],
  [/^(--)?asyncio[-_]/, "pytest-asyncio"],
  [/^--benchmark/, "pytest-benchmark"],
  [/^--reruns/, "pytest-rerunfailures"],
  [/^--randomly/, "pytest-randomly"],
  [/^--(ds|reuse-db|nomigrations)\b|^DJANGO_/, "pytest-django"],
  [/^--hypothesis/, "hypothesis"],
  [/^--(disable-socket|allow-hosts)/, "pytest-socket"],
  [/^--snapshot/, "syrupy"],
  [/^--doctest-(plus|rst)/, "pytest-doctestplus"],
  [/^--(html|self-contained-html)/, "pytest-html"],
  [/^--(mypy|flake8|black|ruff|isort|pylint)\b/, "pytest-$1"],
  [/^env$/, "pytest-env"],
];

/** The packages that these options or settings belong to. */
export function pluginsFor(options: readonly string[]): string[] {
  return options.flatMap((option) =>
    owners.flatMap(([pattern, plugin]) => pattern.exec(option)?.[0].replace(pattern, plugin) ?? []),
  );
}

/** The plugin that pytest's complaint shows to be missing, in words. */
export function missingPlugin(output: string): string | undefined {
  const named = /Missing required plugins: (.+)|Error importing plugin "([^"]+)": No module named '\2'/.exec(output);
  if (named) return `the plugin ${named[1] ?? named[2]}, which is not installed`;
  const unknown = /unrecognized arguments: (.+)|Unknown config option: (\S+)/.exec(output);
  if (!unknown) return undefined;
  const options = unknown[2] ? [unknown[2]] : (unknown[1] ?? "").split(" ").filter((word) => word.startsWith("-"));
  const plugins = pluginsFor(options);
  const which = plugins.length > 0 ? `the plugin ${[...new Set(plugins)].join(" and ")}` : "a plugin";
  return `${which} for ${options.join(" ")}, which is not installed`;
}
