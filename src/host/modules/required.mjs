// What `require` gives for an ES module with a default export. Compiled code finds that export by the mark.
export * from "fanjet:original";
export { default } from "fanjet:original";
export const __esModule = true;
