export { Batcher } from './batcher.js';
export { LineSplitter } from './lines.js';
export { readRecords } from './records.js';
