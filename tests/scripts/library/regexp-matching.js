// Seeded random patterns on random texts, as a digest of every capture, and then the edges one by one.
let seed = 7;
const below = bound => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 12) % bound;
const pick = options => options[below(options.length)];
const atoms = String.raw`a a b b A - . \n \d \w \W \s \S [ab] [^a] [a-c1] [^\W1] [\w-] [] [^] \x61 [\b]`.split(' ');
const counts = ['', '', '', '', '*', '+', '?', '*?', '+?', '??', '{2}', '{0,2}', '{1,2}?', '{2,}', '{0}'];
const letters = ['a', 'a', 'a', 'b', 'b', 'A', '1', ' ', '-', '\n', 'é', '€', '\u2028'];
function term(depth) {
  const sort = below(depth ? 13 : 8);
  if (sort === 0) return pick(['^', '$', '\\b', '\\B']);
  if (sort === 1) return '|';
  if (sort === 8) return `(${pick(['?=', '?!'])}${pattern(depth - 1)})`;
  if (sort === 9) return `(${pick(['?<=', '?<!'])}${pick(atoms)}${pick(['', '{2}', '\\b', '|a'])})`;
  return (sort > 9 ? `(${pick(['', '?:'])}${pattern(depth - 1)})` : pick(atoms)) + pick(counts);
}
const pattern = depth => term(depth) + term(depth) + term(depth);
const rounds = Number(process.argv[2] ?? 300);
for (let round = 1, digest = 0; round <= rounds; round++) {
  const source = round % 8 ? pattern(round % 3) : `(${pattern(1)})${pick(counts)}\\1`;
  const regexp = new RegExp(source, pick(['', 'g', round % 8 ? 'i' : '', 'm', 's', 'y']));
  for (let turn = 0; turn < 4; turn++) {
    const text = Array.from({ length: below(8) }, () => pick(letters)).join('');
    const match = regexp.exec(text);
    for (const unit of JSON.stringify([match, match?.index, regexp.lastIndex])) digest = (digest * 31 + unit.charCodeAt()) | 0;
  }
  if (round % 50 === 0) console.log(round, digest);
}

const show = (regexp, text) => console.log(String(regexp), JSON.stringify(text.match(regexp)));
show(/(?:(a)|(b))+/, 'ab');
show(/(a*)*b|(a*)+/, 'aac');
show(/(?=(a+))a*b\1/, 'baaabac');
show(/(?!(a))\1b|(a)/, 'a');
show(/(a\1)+|\3(c)(d)/, 'cdaa');
show(/(\w+)@\1/, 'xab@ab');
show(/\w+@|\w/g, 'ab c@');
show(/\b[\w.]+@|$/g, 'a.b c.d@');
show(/\B\w+c/, 'abc');
show(/^\w+:/gm, 'ab\ncd:');
show(/a*?b{2,3}?c/, 'aabbbbc');
show(/[\w-.]+|[+--]|x{,2}|a{1|]|}/g, 'a-. , x{,2} ]}');
show(/{|x{,2}|\0|\8|\u12|\xg|\-/g, '{x{,2}\0-8u12xg');
show(/\1(a)\2/, 'a\x02');
show(/[^\s\d]+/gi, 'Straße\u3000€1ſ');
show(/[k-s]+\W/gi, 'K\u212a Sſ');
show(/[k-s]+/giu, 'K\u212aSſ');
show(/é+/i, 'Éé');
show(/\p{L}+|[^\P{Lu}\d]|\P{L}/gu, 'éµª×1Ab');
show(/\p{L}+|./gu, 'éж😀');
show(/^.|.$/gm, 'ab\r\ncd\u2029ef');
show(/(?<=[.!?])\s+(?<!\.  )/g, 'a. b.  c! d');
show(/(?<=(\d+))x/, '12x');
show(/^(?:a|ab)(?:c|bcd)(d*)$/, 'abcd');
console.log(/^(?:a|b)*c$/.test('ab'.repeat(1e5) + 'c'), /^(?:(a)|.)*?c$/.exec('ab'.repeat(1e4) + 'c')[1]);
console.log(/(a)(b)?/.test('xay'), /(z)(z)/.test('zy'), RegExp.$1, RegExp.$2, RegExp.leftContext, RegExp.lastParen);
console.log('a1b22'.replace(/(\d)+/g, (all, last) => 'xy'.replace(/(x)(y)/, '$2$1') + all + last));
console.log('abcdefghijklmn'.replace(new RegExp('(.)'.repeat(14)), '$14$1'));
// Without the `v` flag, these would be ranges in the wrong order.
console.log(/[_--\d]/v.test('_'), /[z--a]/v.test('a'), 'a1_'.match(/[\w--\d]/gv), /[[a-z]--b]/v.test('b'));
