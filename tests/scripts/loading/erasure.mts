// Types whose absence could change what the code around them means.
import type { Absent } from "./absent.ts";
import { type Other, createRequire, type Last } from "node:module";
export type * from "./absent.ts";
export { type Absent };
export default interface Shape { sides: number }
export declare const ambient: number;
declare global { var injected: string }
declare enum Ambient { A }
namespace Outer.Inner { export interface Deep {} }

const calls: string[] = [];
const note = (text: string): any => (calls.push(text), note);
note("as") as unknown
(note("next"))
note("satisfies") satisfies unknown
[note("bracket")]
if (calls.length === 0) note("if") as unknown
else note("else");
console.log(calls, typeof createRequire);

function generic() {
  return <
    T
  >(value: T) => value;
}
const later = async <
  T,
>(value: T, /* é */ rest?: "größe😀€"): Promise<
  T
> => value;
console.log(generic()(1), await later(2), later.length);

function over(this: void, a: string): string;
function over(this: void /* , */, a: unknown, ...more: number[]) { return a; }
let sure!: number;
sure = 8;
console.log(over("x"), over.length, sure! / 2, `${sure! / 4}`, over?.<string>("y"), new Map<string, Set<number>>().size);

abstract class Base<T> { abstract größe(): T; abstract accessor held: T; }
const Made = class implements Shape { sides = 3 };
class Members extends Base<number> implements Shape, Iterable<number> {
  sides = 1
  public ["computed"]?: number = 2
  protected *[Symbol.iterator]() { yield 3; }
  get: string
  größe() { return 4; }
  static override readonly fixed = 5 as const;
  ["after"]?<T>(): void {}
  #secret?: number;
  constructor();
  constructor(a?: number) { super(); }
}
console.log(new Members(), [...new Members()], new Members().größe(), Members.fixed, new Made());

const wide: "😀é€" | Error = new Error(); console.log(/:(\d+:\d+)\)?$/m.exec(wide.stack!)![1]);
