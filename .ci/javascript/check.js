// Lints the repository's JavaScript and checks its JSDoc types. Nothing is built.
// Once: `npm ci --prefix .ci/javascript`. Then: `node .ci/javascript/check.js`.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

import js from "@eslint/js";
import { ESLint } from "eslint";
import globals from "globals";
import ts from "typescript";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const ROOT = resolve(HERE, "../..");

/** Every module, committed or not, that unchecked.txt does not list. */
function findModules() {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.js", "*.mjs"];
  const found = execFileSync("git", listing, { cwd: ROOT, encoding: "utf8" }).split("\0");
  const unchecked = readFileSync(join(HERE, "unchecked.txt"), "utf8").split("\n");
  return found
    .filter((it) => it && !unchecked.includes(it))
    .map((it) => join(ROOT, it))
    .filter((it) => existsSync(it));
}

/** @param {string[]} modules */
async function lintReport(modules) {
  const eslint = new ESLint({
    cwd: ROOT,
    overrideConfigFile: true,
    overrideConfig: [
      js.configs.recommended,
      {
        languageOptions: { ecmaVersion: 2022, globals: globals.browser },
        rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
      },
    ],
  });
  const formatter = await eslint.loadFormatter("stylish");
  return formatter.format(await eslint.lintFiles(modules));
}

/**
 * The unchecked modules still lend their inferred types to those that import them.
 * @param {string[]} modules
 */
function typeReport(modules) {
  const program = ts.createProgram(modules, {
    allowJs: true,
    checkJs: true,
    strict: true,
    noEmit: true,
    target: ts.ScriptTarget.ES2022,
    lib: ["lib.es2023.d.ts", "lib.dom.d.ts", "lib.dom.iterable.d.ts"],
    module: ts.ModuleKind.ES2022,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    typeRoots: [join(HERE, "node_modules/@types")],
  });
  const faults = modules.flatMap((it) =>
    ts.getPreEmitDiagnostics(program, program.getSourceFile(it)),
  );
  return ts.formatDiagnostics(faults, {
    getCanonicalFileName: (name) => name,
    getCurrentDirectory: () => ROOT,
    getNewLine: () => "\n",
  });
}

const modules = findModules();
const report = (await lintReport(modules)) + typeReport(modules);
console.log(report || `JavaScript modules checked, and clean: ${modules.length}`);
process.exitCode = report ? 1 : 0;
