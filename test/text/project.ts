// A project whose every name, message and line tries to be more than text.

export const markup = "</script></style><img src=x onerror=alert(1)>";
const markdown = "[a](https://link.invalid/) ![b](c) www.link.invalid me@link.invalid @all #1 :bug: $x$ *y* | ``` ~z~";
const escapes = "\x1b[2J\x1b]8;;x\x07\u009b1A\r\b\u202e\u200f\u2028";
const commands = "\n::add-mask::x\r::stop-commands::y ##[group]z ##vso[task.complete] %0A::debug::\nverdict=verified";

export const words = `${markup} ${markdown} ${escapes}${commands}\n# VERIFIED: ok\n\n/approve`;
export const branch = "<b>@all#1`$x`\u202e";
export const sourceFile = "<b>@all.js";
export const testFile = "test/a,line=9::%0A<b>\u202e.test.js";

export const sourceOf = (body) => `exports.add = (a, b) => {\n  ${body};\n  /* ${words}\n\`\`\`\n*/\n};\n`;

export const projectWith = (body) => ({
  "package.json": '{ "scripts": { "test": "node --test" } }\n',
  [sourceFile]: sourceOf(body),
  [testFile]: `const words = ${JSON.stringify(words)};
require("node:test")(words, () => {
  console.log(words);
  if (require("../${sourceFile}").add(2, 3) !== 5) throw new Error(process.cwd() + " " + words);
});\n`,
});

/** What would drive a terminal, or hide or reorder text on a page. */
export const controls = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u;
