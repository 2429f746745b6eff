import { descriptors, type World } from "./world.mts";

export interface Host {
  readonly world: World;
  /** The interpreter's memory, as large as it is now. */
  readonly heap: Buffer;
  /** The standard library's archive: the only file that there is. */
  readonly library: Buffer;
  growTo(bytes: number): boolean;
  callPointer(pointer: number, first: number, second: number, third: number): number;
}

/** Numbered as in WASI. */
const errno = { badDescriptor: 8, invalid: 28, noEntry: 44, notTerminal: 59, cannotSeek: 70 } as const;
const libraryPath = /^\/lib\/python\d+\.zip$/;
const firstFile = 5;
/** Unbuffered, so that the host has all that was printed whenever it ends a run. */
const environment = ["PYTHONHOME=/", "PYTHONHASHSEED=0", "PYTHONUTF8=1", "PYTHONUNBUFFERED=1"];

/**
 * All that the interpreter can ask of the outside. It stands in for Pyodide's JavaScript half, which is never loaded:
 * these functions take and give numbers alone, so there is no bridge to cross.
 */
export function systemCalls(host: Host): Record<string, (...args: never[]) => unknown> {
  const put = (at: number, value: number): number => host.heap.writeUInt32LE(value, at) && 0;
  const put64 = (at: number, value: bigint): number => host.heap.writeBigInt64LE(value, at) && 0;
  const isLibrary = (path: number): boolean =>
    libraryPath.test(host.heap.toString("utf8", path, host.heap.indexOf(0, path)));
  const vectors = (list: number, amount: number): Buffer[] =>
    Array.from({ length: amount }, (_, index) => {
      const start = host.heap.readUInt32LE(list + 8 * index);
      return host.heap.subarray(start, start + host.heap.readUInt32LE(list + 8 * index + 4));
    });
  const describe = (at: number, isFile: boolean): number => {
    host.heap.fill(0, at, at + 96);
    put(at + 4, isFile ? 0o100444 : 0o010600);
    return put64(at + 24, BigInt(isFile ? host.library.length : 0));
  };
  const stat = (path: number, at: number): number => (isLibrary(path) ? describe(at, true) : -errno.noEntry);
  const splitTime = (seconds: bigint, at: number): number => {
    const date = new Date(Number(seconds) * 1000);
    const day = Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear(), 0)) / 86_400_000);
    const clock = [date.getUTCSeconds(), date.getUTCMinutes(), date.getUTCHours()];
    const calendar = [date.getUTCDate(), date.getUTCMonth(), date.getUTCFullYear() - 1900, date.getUTCDay(), day];
    for (const [index, part] of [...clock, ...calendar, 0, 0].entries()) host.heap.writeInt32LE(part, at + 4 * index);
    return 0;
  };
  const joinTime = (at: number): bigint => {
    const part = (index: number): number => host.heap.readInt32LE(at + 4 * index);
    const seconds = BigInt(Date.UTC(part(5) + 1900, part(4), part(3), part(2), part(1), part(0)) / 1000);
    splitTime(seconds, at);
    return seconds;
  };
  const absent = (): number => -errno.noEntry;
  const nothing = (): number => 0;

  return {
    fd_write(descriptor: number, list: number, amount: number, result: number) {
      const bytes = Buffer.concat(vectors(list, amount));
      host.world.write(descriptor, bytes);
      return put(result, bytes.length);
    },
    fd_read(descriptor: number, list: number, amount: number, result: number) {
      const file = host.world.files.get(descriptor);
      if (!file) return errno.badDescriptor;
      const start = file.at;
      for (const vector of vectors(list, amount)) file.at += file.bytes.subarray(file.at).copy(vector);
      return put(result, file.at - start);
    },
    fd_seek(descriptor: number, offset: bigint, whence: number, result: number) {
      const file = host.world.files.get(descriptor);
      if (!file || descriptor < firstFile) return errno.cannotSeek;
      file.at = Math.max(0, Number(offset) + ([0, file.at, file.bytes.length][whence] ?? 0));
      return put64(result, BigInt(file.at));
    },
    fd_close: (descriptor: number) => Number(host.world.files.delete(descriptor)) && 0,
    fd_fdstat_get: (_: number, at: number) => host.heap.fill(0, at, at + 24) && 0,
    __syscall_openat(_: number, path: number) {
      if (!isLibrary(path)) return -errno.noEntry;
      const { files } = host.world;
      const descriptor = Math.max(descriptors.request, ...files.keys()) + 1;
      files.set(descriptor, { bytes: host.library, at: 0 });
      return descriptor;
    },
    __syscall_fstat64: (descriptor: number, at: number) => describe(at, descriptor >= firstFile),
    __syscall_stat64: stat,
    __syscall_lstat64: stat,
    __syscall_getcwd: (at: number) => host.heap.write("/\0", at),
    __syscall_readlinkat: () => -errno.invalid,
    __syscall_ioctl: () => -errno.notTerminal,
    __syscall_faccessat: absent,
    __syscall_fcntl64: nothing,
    _try_fcntl64: nothing,
    __syscall_getuid32_js: nothing,
    environ_sizes_get: (amount: number, bytes: number) =>
      put(amount, environment.length) + put(bytes, environment.join("\0").length + 1),
    environ_get(list: number, start: number) {
      let at = start;
      for (const [index, entry] of environment.entries()) {
        put(list + 4 * index, at);
        at += host.heap.write(`${entry}\0`, at);
      }
      return 0;
    },
    random_get(at: number, length: number) {
      for (let index = 0; index < length; index += 1) host.heap[at + index] = host.world.randomByte();
      return 0;
    },
    clock_time_get: (clock: number, _: bigint, result: number) =>
      put64(result, BigInt(Math.round(1e6 * (host.world.tick() + (clock === 0 ? host.world.request.nowMs : 0))))),
    clock_res_get: (_: number, result: number) => put64(result, 1000n),
    emscripten_date_now: () => host.world.request.nowMs + host.world.tick(),
    emscripten_get_now: () => host.world.doze(),
    _tzset_js: (_zone: number, _daylight: number, ...names: number[]) =>
      names.map((at) => host.heap.write("UTC\0", at)),
    _gmtime_js: splitTime,
    _localtime_js: splitTime,
    _mktime_js: joinTime,
    _timegm_js: joinTime,
    emscripten_get_heap_max: () => host.world.request.memoryBytes,
    emscripten_resize_heap: (bytes: number) => host.growTo(bytes >>> 0),
    _PyEM_TrampolineCall_JS: host.callPointer,
    _Py_CheckEmscriptenSignals_Helper: () => host.world.look(),
    _Py_emscripten_runtime: nothing,
    _emscripten_get_progname: (at: number) => host.heap.write("python\0", at),
    // The table of JavaScript objects, which stays empty.
    __hiwire_deduplicate_new: () => null,
    _abort_js: () => host.world.halt("crash"),
  };
}
