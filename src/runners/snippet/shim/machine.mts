import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Reply, Request } from "./messages.mts";
import { type Host, systemCalls } from "./system.mts";
import { descriptors, Halt, World } from "./world.mts";

export const pageBytes = 65_536;
export const blankPage: Buffer = Buffer.alloc(pageBytes);

interface Global {
  value: number;
}

interface Exports {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
  readonly __indirect_function_table: { get(pointer: number): (...args: number[]) => number };
  readonly __stack_pointer: Global;
  readonly Py_EMSCRIPTEN_SIGNAL_HANDLING: Global;
  readonly __wasm_apply_data_relocs?: () => void;
  __wasm_call_ctors(): void;
  emscripten_stack_init(): void;
  Py_InitializeEx(withSignals: number): void;
  PyRun_SimpleString(code: number): number;
  malloc(bytes: number): number;
}

/** The part that is used: TypeScript declares it only along with the browser's globals. */
declare const WebAssembly: {
  Module: { new (bytes: Buffer): object; imports(module: object): { module: string; name: string; kind: string }[] };
  Instance: new (module: object, imports: object) => { exports: Exports };
  Global: new (type: { value: "i32"; mutable: true }) => Global;
};

/** Pyodide's CPython, with nothing around it but `systemCalls`. */
export class Machine implements Host {
  world!: World;
  heap: Buffer;
  readonly library: Buffer;
  readonly #exports: Exports;
  readonly #stackTop: number;
  readonly #startBytes: number;
  readonly #pointers: ((...args: number[]) => number)[] = [];

  constructor(pyodideFolder: string) {
    this.library = readFileSync(join(pyodideFolder, "python_stdlib.zip"));
    const module = new WebAssembly.Module(readFileSync(join(pyodideFolder, "pyodide.asm.wasm")));
    const calls = systemCalls(this);
    const imports: Record<string, Record<string, unknown>> = {};
    for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
      const refuse = (): never => {
        this.world.report = name;
        return this.world.halt("host_call");
      };
      imports[from] ??= {};
      imports[from][name] =
        kind === "global" ? new WebAssembly.Global({ value: "i32", mutable: true }) : (calls[name] ?? refuse);
    }
    this.#exports = new WebAssembly.Instance(module, imports).exports;
    this.#exports.emscripten_stack_init();
    this.#stackTop = this.#exports.__stack_pointer.value;
    this.heap = Buffer.from(this.#exports.memory.buffer);
    this.#startBytes = this.heap.length;
  }

  /** Starts CPython, and runs the request's code in `__main__`. Done once, by the build. */
  boot(request: Request): Reply {
    return this.#within(request, (exports) => {
      exports.__wasm_apply_data_relocs?.();
      exports.__wasm_call_ctors();
      exports.Py_InitializeEx(1);
      if (this.#execute(request.code) !== 0) this.world.halt("crash");
      this.heap.writeInt32LE(1, exports.Py_EMSCRIPTEN_SIGNAL_HANDLING.value);
    });
  }

  /**
   * Puts every byte of the memory back first. The stack pointer is the only other thing that a run moves:
   * the tables change only through imports that are refused.
   */
  run(pages: readonly (Buffer | undefined)[], request: Request): Reply {
    for (let at = 0; at < this.heap.length; at += pageBytes) {
      const page = pages[at / pageBytes];
      if (page) this.heap.set(page, at);
      // A page that is only read takes up no memory.
      else if (blankPage.compare(this.heap, at, at + pageBytes) !== 0) this.heap.set(blankPage, at);
    }
    this.#exports.__stack_pointer.value = this.#stackTop;
    return this.#within(request, () => this.#execute("run()"));
  }

  growTo(bytes: number): boolean {
    const { memoryBytes } = this.world.request;
    if (bytes > memoryBytes) this.world.halt("memory_limit");
    const wanted = Math.min(memoryBytes, Math.max(bytes, 1.2 * this.heap.length));
    this.#exports.memory.grow(Math.ceil((wanted - this.heap.length) / pageBytes));
    this.heap = Buffer.from(this.#exports.memory.buffer);
    return true;
  }

  /** CPython calls some functions with more arguments than they take, which only JavaScript can do. */
  readonly callPointer = (pointer: number, first: number, second: number, third: number): number => {
    this.#pointers[pointer] ??= this.#exports.__indirect_function_table.get(pointer);
    return this.#pointers[pointer](first, second, third);
  };

  #execute(code: string): number {
    const at = this.#exports.malloc(Buffer.byteLength(code) + 1);
    this.heap.write(`${code}\0`, at);
    return this.#exports.PyRun_SimpleString(at);
  }

  #within(request: Request, work: (exports: Exports) => unknown): Reply {
    const world = new World(request);
    this.world = world;
    try {
      work(this.#exports);
    } catch (error) {
      const isTooDeep = error instanceof RangeError && error.message.includes("call stack");
      if (!(error instanceof Halt)) world.stop ??= isTooDeep ? "stack_limit" : "crash";
    }
    const text = (descriptor: number): string => Buffer.concat(world.written[descriptor] ?? []).toString();
    const { report, stop, steps } = world;
    const isSpent = this.heap.length > this.#startBytes;
    return { stdout: text(descriptors.stdout), stderr: text(descriptors.stderr), report, stop, steps, isSpent };
  }
}
