import { pipeline } from 'node:stream';
import { LineSplitter } from './lines.js';

export async function* readRecords(source) {
  let number = 0;
  // A source error destroys the splitter, so it surfaces in the loop.
  for await (const line of pipeline(source, new LineSplitter(), () => {})) {
    number += 1;
    if (!line.trim()) continue;
    let record;
    try {
      record = JSON.parse(line);
    } catch (cause) {
      throw new SyntaxError(`bad record on line ${number}`, { cause });
    }
    yield record;
  }
}
