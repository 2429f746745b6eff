const commonWords = {
  English: ["the", "is", "and", "of", "we", "a", "in"],
  French: ["le", "la", "est", "et", "nous", "un", "les"],
  German: ["der", "die", "das", "ist", "und", "wir", "ein"],
};

/** The language that has the most of the text's words among its common ones. */
export function guess(text) {
  const words = text.split(/\P{L}+/u);
  const score = (language) => words.filter((word) => commonWords[language].includes(word)).length;
  return Object.keys(commonWords).reduce((best, next) => (score(next) > score(best) ? next : best));
}
