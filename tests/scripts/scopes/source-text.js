// Source that is not JavaScript is refused, and literals mean exactly what they say.
const rejected = [
  "class A { private static x }", "class A { declare x }", "class A { x! }", "class A { m?() {} }", "class A { abstract m() }",
  "class A { static static x }", "class A { async static m() {} }", "class A { async get x() {} }", "class A { const x }",
  "class A { x: number }", "class A { m(): void {} }", "class A { m() }", "class A { constructor(public x) {} }",
  "class A { [k: string]: any }", "class A implements B {}", "class A<T> {}", "class A extends B<T> {}", "({ public m() {} })", "({ async x: 1 })", "({ m?() {} })",
  "({ async get x() {} })", "function f(a?) {}", "function f(a: number) {}", "function f(...a: any) {}", "function f(): void {}", "function f();",
  "function f(this) {}", "(a?) => 1", "(a: number) => 1", "async ((a)) => 1", "((a), b) => 1", "let a: number", "let a!", "try {} catch (e: any) {}",
  "var a; [([a])] = [[1]]", "var a; ({ a: ({ a }) } = 1)", "var a; [...([a])] = []", "var a; for (({ a }) in {});", "var a; ({ a: (a = 1) } = {})",
  "class A extends (function () { with ({}); }) {}", "class A extends (010, Object) {}", "class A extends (delete a, Object) {}",
  "class A extends (eval = 1, Object) {}", "class A extends static {}", "import a from 'a'", "export {}", "import.meta",
];
const accepted = [
  "class A { public; readonly = 1; static static; async\nx; get; set; static async *['m']() {} static get\n[(1)]() {} declare() {} }",
  "({ async, get: 1, set() {}, async *[('a')]() {}, get 'b'() {}, c /* ? */ : 1 })", "var a; [(a) = (1), (a.b)] = [1, 2]", "var a; ({ a = 1 } = {})",
  "async a => 1", "async /* */ (a = (1)) => 1", "(a => 1)", "1 ? (a) : b => 1", "class A extends (function () { return Object; })() {}",
];
for (const source of [...rejected, ...accepted]) {
  let outcome = "accepted";
  try { new Function(source); } catch (error) { outcome = error.name; }
  if ((outcome === "accepted") !== accepted.includes(source)) console.log(outcome, source);
}
console.log(rejected.length, accepted.length);
try { (class extends (undeclared = Object) {}); } catch (error) { console.log(error.name); }
console.log(class extends (function () { return this ? Array : Object; })() {}.__proto__.name);

const long = 0b100000000000000000000000000000000000000000000000000001_0000_0001;
console.log(long, 0o400000000000000001001, 0400000000000000001001, 9_007_199_254_740_993_000_000_001, { 0x10000000000000801: 1 });

const units = (text) => Array.from({ length: text.length }, (_, i) => text.charCodeAt(i).toString(16)).join(" ");
const high = "\ud800", low = "\udc00";
for (const text of [
  `'${high}\ufffd\\ufffd${low}\\udc01\\${high}\\\\${low}'`, `\`${low}\${1}\\n${high}\``, `String.raw\`${low}\r\n\ufffd\\${high}\``,
  `/${high}[${low}]/.source`, `Object.keys({ '${low}': 1 })[0]`, `/* ${high} */ 'a'`,
]) console.log(units(eval(text)));
console.log(units(new Function(`a = '${high}'`, `return a + '${low}${low}'`)()));
