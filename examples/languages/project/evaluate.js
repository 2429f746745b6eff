import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { guess } from "./src/guess.js";

const { sampleSize } = JSON.parse(readFileSync("evaluate.json", "utf8"));
const rows = readFileSync("data/sentences.tsv", "utf8").trim().split("\n");
const lot = (row) => createHash("sha256").update(`${process.env.SEED} ${row}`).digest().readUInt32BE();
const sample = rows.sort((a, b) => lot(a) - lot(b)).slice(0, sampleSize);
const right = sample.map((row) => row.split("\t")).filter(([language, text]) => guess(text) === language);
console.log(`accuracy: ${right.length / sample.length}`);
