import channel = require("../../javascript/shim/channel.cjs");
import compiled = require("../../javascript/shim/compiled.cjs");
import ledger = require("../../javascript/shim/ledger.cjs");
import probes = require("../../javascript/shim/probes.cjs");

/** Loads Mocha's files one by one, so that a file which cannot be loaded fails alone. */
interface Declared {
  readonly file?: string;
}

interface Mocha {
  files: string[];
  readonly options: { readonly file?: readonly string[]; readonly require?: readonly string[] };
  readonly suite: { suites: Declared[]; tests: Declared[]; on(event: string, listener: () => void): void };
  ui(name: unknown): unknown;
  loadFiles(done?: () => void): void;
  loadFilesAsync?(...args: unknown[]): Promise<void>;
}

const { selection, glance, forceFiles } = channel.request;
const nodes = new Map<string, object>();
const interfaces = new WeakMap<Mocha, unknown>();
let first: Mocha | undefined;

function relative(path: string): string {
  return channel.relativePath(path) ?? path;
}

function fileNodeOf({ file = "" }: Declared): object {
  const node = nodes.get(relative(file)) ?? ledger.fileNode(relative(file));
  nodes.set(relative(file), node);
  return node;
}

/** A file with no suite of its own, or with hooks at its top, is there for the other files. */
function servesOthers(file: string): boolean {
  const text = compiled.written(file);
  return (
    !/\b(describe|suite|context|it|test)\b[.(]/.test(text) || /^(before|after|setup|teardown|global\b)/m.test(text)
  );
}

/** Files share one process, and may lean on what the others do as they load. Only a glance at single tests takes that risk. */
function filesToLoad(mocha: Mocha): string[] {
  const known = new Set(mocha.files.map(relative));
  const forced = forceFiles ? (selection?.files ?? []).filter((file) => !known.has(file)) : [];
  const isNeeded = (file: string): boolean =>
    !ledger.isDone(file) && (!glance || !selection?.tests || ledger.isFileWanted(file) || servesOthers(file));
  return [...mocha.files, ...forced.map((file) => `${channel.root}/${file}`)].filter((path) =>
    isNeeded(relative(path)),
  );
}

/** Yields with one file at a time in `mocha.files`, and is thrown what its loading throws. */
function* eachFile(mocha: Mocha): Generator<undefined, void> {
  first = mocha;
  channel.noteSetUp(mocha.options.file ?? []);
  const all = filesToLoad(mocha);
  mocha.suite.on("pre-require", () => probes.disguise?.hideGlobals(globalThis));
  for (const file of all) {
    const node = fileNodeOf({ file });
    const { suites, tests } = mocha.suite;
    const before = { suites: [...suites], tests: [...tests] };
    mocha.files = [file];
    ledger.begin(node);
    try {
      yield;
      ledger.settle(node, "passed");
    } catch (error) {
      console.error(error);
      ledger.settle(node, "failed", error);
      Object.assign(mocha.suite, before);
      // The interface may think itself still inside the suite that threw.
      mocha.ui(interfaces.get(mocha));
    }
  }
  mocha.files = all;
}

function follow({ prototype }: { prototype: Mocha }): void {
  const { ui, loadFiles, loadFilesAsync } = prototype;
  prototype.ui = function (this: Mocha, name) {
    interfaces.set(this, name);
    return ui.call(this, name);
  };
  // A test may make a Mocha of its own, and that is none of the shim's business.
  prototype.loadFiles = function (this: Mocha, done) {
    if (first) return loadFiles.call(this, done);
    const files = eachFile(this);
    for (let step = files.next(); !step.done;) {
      try {
        loadFiles.call(this);
        step = files.next();
      } catch (error) {
        step = files.throw(error);
      }
    }
    return done?.();
  };
  if (!loadFilesAsync) return;
  prototype.loadFilesAsync = async function (this: Mocha, ...args) {
    if (first) return await loadFilesAsync.apply(this, args);
    const files = eachFile(this);
    for (let step = files.next(); !step.done;) {
      step = await loadFilesAsync.apply(this, args).then(
        () => files.next(),
        (error) => files.throw(error),
      );
    }
    // With no files at all, this is what keeps `run` from loading them again.
    return void Reflect.get(this, "lazyLoadFiles")?.call(this, true);
  };
}

export = { follow, fileNodeOf };
