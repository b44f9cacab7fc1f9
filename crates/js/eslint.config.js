import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["ts/wasm"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: globals.node } },
  ...typescript.configs.strictTypeChecked.map((config) => ({ ...config, files: ["ts/*.ts"] })),
  { files: ["ts/*.ts"], languageOptions: { parserOptions: { projectService: true } } },
];
