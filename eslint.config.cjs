// ESLint's recommended rules, and a few more, for the status page. make lint runs it.
const { builtinRules } = require("eslint/use-at-your-own-risk");

const recommended = [...builtinRules].filter(([, rule]) => rule.meta.docs.recommended);
const globals = `AbortSignal addEventListener clearTimeout document fetch FormData history location
  Node scrollTo scrollY sessionStorage setTimeout URLSearchParams`.split(/\s+/);

module.exports = [{
  files: ["web/page/*.js"],
  languageOptions: { globals: Object.fromEntries(globals.map((name) => [name, "readonly"])) },
  rules: {
    ...Object.fromEntries(recommended.map(([name]) => [name, "error"])),
    "eqeqeq": "error",
    "max-len": ["error", 100],
    "no-implied-eval": "error",
    "no-var": "error",
    "prefer-const": "error",
  },
}];
