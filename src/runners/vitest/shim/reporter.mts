// Vitest wants a file for a reporter. `steering.cts` has the class, which the preload has left here.
const key = Symbol.for("patchwarden.reporter");
const reporter: unknown = Reflect.get(globalThis, key);
Reflect.deleteProperty(globalThis, key);

export default reporter;
