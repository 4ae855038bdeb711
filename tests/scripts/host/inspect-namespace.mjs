import util from "node:util";
import * as self from "./inspect-namespace.mjs";
import * as nothing from "./modules/nothing.mjs";

console.log(self, nothing, { a: { b: { self } } }, util.types.isModuleNamespaceObject(self));
export const early = 1n;
export default [self.early];
console.log(self);
