// Finds rows by id or label, whatever the case, accents and punctuation. Exact matches come first.

const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" };

function folded(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{Mn}'‘’ʼ`]/gu, "")
    .replace(/[ßæœøłđðþı]/g, (letter) => PLAIN_LETTERS[letter])
    .replace(/[\p{P}\s]+/gu, " ")
    .trim();
}

// From 0, the best, or -1 for no match.
function matchLevel(row, typed, wanted, words) {
  if (row.id === typed) return 0;
  if (row.label === typed) return 1;
  if (!wanted) return `${row.id} ${row.label ?? ""}`.includes(typed) ? 7 : -1;
  row.folded ??= ` ${folded(row.label ?? "")} | ${folded(row.id)} `;
  const text = row.folded;
  if (!words.every((word) => text.includes(word))) return -1;
  if (text.startsWith(` ${wanted} |`) || text.endsWith(`| ${wanted} `)) return 2;
  if (text.startsWith(` ${wanted} `)) {
    // A title is often followed by its year or its series, in brackets.
    return folded(row.label.replace(/\s*\([^()]*\)\s*$/, "")) === wanted ? 3 : 4;
  }
  if (text.includes(` ${wanted}`)) return 5;
  return words.every((word) => text.includes(` ${word}`)) ? 6 : 7;
}

// Among equally good matches, those of the set in view come first.
function search(typed, inView) {
  const wanted = folded(typed);
  const words = wanted.split(" ");
  const levels = Array.from({ length: 8 }, () => []);
  for (const set of new Set([inView, ...sets])) {
    for (const row of set.rows) levels[matchLevel(row, typed, wanted, words)]?.push(row);
  }
  return levels.flat();
}
