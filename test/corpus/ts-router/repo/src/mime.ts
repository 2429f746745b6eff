const TYPES: Record<string, string> = {
  css: "text/css",
  html: "text/html",
  json: "application/json",
};

export function mimeType(name: string): string {
  const extension = name.split(".").at(-1)!.toLowerCase();
  return Object.hasOwn(TYPES, extension) ? TYPES[extension] : "application/octet-stream";
}
