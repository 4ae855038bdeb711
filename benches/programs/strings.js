// Building, scanning, cutting and comparing text.
const SYLLABLES = ["ka", "lo", "mi", "ren", "tu", "sha", "o"];
function run() {
  let text = "";
  for (let i = 0; i < 150000; i++) text += SYLLABLES[i % 7] + SYLLABLES[(i * i) % 5] + (i % 3 ? " " : `${i % 100} `);
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  const words = text.split(" ");
  let ordered = 0;
  for (let i = 1; i < words.length; i++) if (words[i - 1] < words[i] && words[i].slice(0, 2) !== "ka") ordered++;
  return hash + ordered + words.map((word) => word.toUpperCase()).join("").indexOf("99");
}
const EXPECTED = -313331651;
