// Finds every built-in, and calls one of them with a receiver and arguments that could keep it busy for ever.
const { apply, construct, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
const HUGE = 2 ** 53 - 1;
const names = [], builtIns = [], seen = new Set();

function walk(object, path, owner) {
  if (Object(object) !== object || seen.has(object)) return;
  seen.add(object);
  if (typeof object === "function") names.push(path), builtIns.push({ callee: object, owner });
  for (const key of ownKeys(object)) {
    const { value, get, set } = getOwnPropertyDescriptor(object, key);
    for (const part of [value, get, set]) if (part !== walk && part !== attempt) walk(part, `${path}.${String(key)}`, object);
  }
  walk(getPrototypeOf(object), `${path}.__proto__`);
}

// No function of a script is among these, so nothing but the built-in itself can notice an interruption.
const vast = () => ({ length: HUGE, raw: { length: HUGE }, [Symbol.isConcatSpreadable]: true });
const sparse = () => new Array(2 ** 32 - 1);
const endless = () => Iterator.from({ next: Object.bind(null, { value: { next: Object }, done: false }) });
const endlessSet = () => ({ size: Infinity, has: Boolean, keys: Object.bind(null, endless()) });
const tree = () => new Array(60).fill(0).reduce((half) => [half, half], []);
const text = () => "a".repeat(1 << 16);
const pattern = () => /^(a+)+\1b/g;
function bottomless() {
  const handler = {}, proxy = new Proxy({}, handler);
  handler.getPrototypeOf = Object.bind(null, proxy);
  return proxy;
}
const instances = () => [new Set([1]), new Map([[1, 2]]), new Uint8Array(64), new ArrayBuffer(64), new Date(0), Promise.resolve()];

// Each gives a receiver and arguments. `own` is an instance of the built-in's class, or else the object that has it.
const cases = [
  () => [vast(), Boolean], () => [vast(), 1, 0, HUGE], () => [vast(), 0, HUGE], () => [vast()], () => [vast(), vast()],
  () => [sparse(), Boolean], () => [sparse(), "", 0, HUGE], () => [sparse(), 0, 1], () => [sparse()], () => [[], sparse()],
  () => [tree(), Infinity], () => [tree()], () => [bottomless(), "key"], () => [{}, bottomless()],
  () => [endless(), Number.isNaN], () => [endless(), Object], () => [endless(), Infinity], () => [endless()],
  () => [text(), HUGE, "b"], () => [text(), 2 ** 28], () => [text(), pattern(), ""], () => [text(), "", text()],
  () => [pattern(), text(), ""], () => [{ exec: Array.of.bind(null, ""), flags: "g" }, text(), ""],
  () => [1e300, 100], () => [Object, null, vast()],
  ...[vast, sparse, endless, endlessSet, tree, bottomless, text, () => HUGE, () => 2 ** 31].flatMap((make) => [
    (own) => [own, make(), Number.isNaN],
    (own) => [own, make(), make(), make()],
  ]),
];

function attempt(index, which) {
  const { callee, owner } = builtIns[index];
  const own = instances().find((it) => Object.prototype.isPrototypeOf.call(owner ?? {}, it)) ?? owner;
  const [receiver, ...args] = cases[which](own);
  try {
    apply(callee, receiver, args);
  } catch {}
  try {
    construct(callee, args);
  } catch {}
}

const samples = [[].values(), "".matchAll(/./g), new Map().keys(), new Set().keys(), ""[Symbol.iterator](), endless(), endless().drop(0)];
const kinds = [function* () {}, async function () {}, async function* () {}];
for (const key of ownKeys(globalThis)) if (!/^(walk|attempt|bottomless|globalThis)$/.test(key)) walk(globalThis[key], key, {});
[...samples, ...kinds].forEach((it, index) => walk(getPrototypeOf(it), `the prototype of sample ${index}`));
