import { readFileSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

/** The `$Name` that each match of `pattern` in a Rust file makes callable. @param {string} file @param {RegExp} pattern @returns {Record<string, string>} */
function callable(file, pattern) {
  const text = readFileSync(new URL(`../${file}`, import.meta.url), "utf8");
  return Object.fromEntries([...text.matchAll(pattern)].map(([, name]) => [`$${name}`, "readonly"]));
}

const runtimeCalls = {
  ...callable("runtime/src/runtime_functions/table.rs", /^ +([A-Z]\w*)\(/gm),
  ...callable("src/frontend/emit/calls.rs", /"([A-Z]\w*)"/g),
};

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script", parserOptions: { ecmaFeatures: { impliedStrict: true } } },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] },
  },
  {
    // Rust names the top-level functions. A script can replace any global, so built-ins use none.
    files: ["runtime/**/*.js"],
    languageOptions: { globals: runtimeCalls },
    rules: {
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-globals": ["error", ...Object.keys(globals.builtin).filter((name) => /^[A-Z]/.test(name))],
    },
  },
  {
    files: ["src/host/**/*.js"],
    languageOptions: { sourceType: "commonjs", globals: { ...globals.nodeBuiltin, ...runtimeCalls } },
  },
  { files: ["src/host/**/*.mjs"], languageOptions: { sourceType: "module" } },
];
