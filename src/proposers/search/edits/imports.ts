import { builtinModules } from "node:module";
import { dirname, relative } from "node:path/posix";
import { isImport, isName } from "../../../syntax/names.ts";
import { isDocstring } from "../../../syntax/walk.ts";
import { pythonModules } from "../knowledge/library.ts";
import { addLines, type Generator, type Option, type Site } from "./edit.ts";

export const addImport: Generator = (node, site) => {
  if (!isName(node) || !site.clues.undefinedNames.includes(node.text)) return [];
  const statements = site.file.root.children.filter(({ type }) => type !== "hash_bang_line");
  const firstOther = statements.findIndex((statement) => !isImport(statement) && !isDocstring(statement));
  const [lastOfHead, first] = [statements[firstOther - 1], statements[0]];
  const isOwner = node.field === "object";
  const imports = site.dialect.isPython ? pythonImports(node.text, isOwner, site) : nodeImports(node.text, site);
  return imports.flatMap(([text, weight]) =>
    lastOfHead
      ? addLines("import", "after", lastOfHead, site, [text], weight)
      : first
        ? addLines("import", "before", first, site, [text], weight)
        : [],
  );
};

function pythonImports(name: string, isOwner: boolean, { project, file }: Site): Option[] {
  const from = (module: string, weight: number): Option => [`from ${module} import ${name}`, weight];
  const inProject = [...project.texts].flatMap(([path, text]): Option[] => {
    if (!path.endsWith(".py") || path === file.path) return [];
    const source = new RegExp(`^from (\\S+) import (?:\\([^)]*|.*)\\b${name}\\b`, "m").exec(text)?.[1];
    const aliased = new RegExp(`^import \\S+ as ${name}\\b`, "m").exec(text)?.[0];
    if (aliased) return [[aliased, 0.6]];
    if (source && (!source.startsWith(".") || dirname(path) === dirname(file.path))) return [from(source, 0.6)];
    if (!new RegExp(`^((async )?def |class )${name}\\b|^${name} *[=:]`, "m").test(text)) return [];
    const module = path.replace(/^src\/|(\/__init__)?\.py$/g, "").replaceAll("/", ".");
    return [
      from(module, 0.5),
      ...(dirname(path) === dirname(file.path) ? [from(`.${module.split(".").at(-1)}`, 0.2)] : []),
    ];
  });
  const standard = Object.entries(pythonModules).filter(([, names]) => names.split(" ").includes(name));
  return [[`import ${name}`, isOwner ? 0.7 : 0.02], ...inProject, ...standard.map(([module]) => from(module, 0.5))];
}

function nodeImports(name: string, { project, file, dialect }: Site): Option[] {
  const isModule = file.root.children.some(({ type }) => /^(import|export)_statement$/.test(type));
  const load = (what: string, from: string, weight: number): Option => [
    `${isModule ? `import ${what} from ${dialect.quoted(from)}` : `const ${what} = require(${dialect.quoted(from)})`}${dialect.end}`,
    weight,
  ];
  const word = `(?<![\\w$])${RegExp.escape(name)}(?![\\w$])`;
  const inProject = [...project.texts].flatMap(([path, text]): Option[] => {
    if (path.endsWith(".py") || path === file.path) return [];
    const taken = new RegExp(`(?:import|const) (\\{[^}]*)?${word}[^;'"]*?(?:from |require\\()['"]([^.'"][^'"]*)`).exec(
      text,
    );
    if (taken?.[2]) return [load(taken[1] ? `{ ${name} }` : name, taken[2], 0.6)];
    if (!new RegExp(`(function\\*?|class|const|let|var) ${word}`).test(text) || !/export/.test(text)) return [];
    const place = relative(dirname(file.path), path).replace(/^(?!\.\.\/)/, "./");
    return [load(`{ ${name} }`, place, 0.5), load(name, place, 0.2)];
  });
  return [...(builtinModules.includes(name) ? [load(name, `node:${name}`, 0.8)] : []), ...inProject];
}
