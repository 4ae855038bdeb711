import { bump } from "./values.mjs";
export * from "./values.mjs";
export * from "./other.mjs";
export * from "./barrel.mjs";
export * as self from "./barrel.mjs";
export { default as Other } from "./other.mjs";
export { bump as again };
export default () => {};
