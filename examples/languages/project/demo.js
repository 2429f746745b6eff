import { guess } from "./src/guess.js";

for (const text of process.argv.slice(2)) console.log(`${text}: ${guess(text)}`);
