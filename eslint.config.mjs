import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", ".cache/"] },
  js.configs.recommended,
  {
    files: ["daemon/console/**/*.js", "tests/integration/{browser,console.test}.mjs"],
    languageOptions: { globals: globals.browser },
  },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.nodeBuiltin } },
];
