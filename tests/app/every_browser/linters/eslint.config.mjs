// Holds scripts to the browsers in .browserslistrc.
import mdn from "@mdn/browser-compat-data" with { type: "json" };
import browserslist from "browserslist";
import compat from "eslint-plugin-compat";
import esx from "eslint-plugin-es-x";

const oldest = browserslist().map((browser) => browser.replace("ios_saf", "safari_ios").split(" "));
const firstVersion = ({ version_added, flags }) => (flags ? NaN : parseFloat(String(version_added).replace("≤", "")));
const isSupported = (support) =>
  oldest.every(([name, version]) => [support[name]].flat().some((entry) => firstVersion(entry) <= version));

// The plug-ins cannot tell what `x` is in `x.toSorted()`. So such a member is found by its name, in MDN's tables.
const members = Object.entries({ ...mdn.api, ...mdn.javascript.builtins }).flatMap(([kind, entries]) =>
  Object.entries(entries).flatMap(([name, { __compat }]) => (__compat ? { kind, name, isOld: isSupported(__compat.support) } : [])),
);
const oldNames = new Set(members.filter(({ isOld }) => isOld).map(({ name }) => name));
const COMMON_KINDS = /^(Array|Map|Set|String|RegExp|Promise|Node|Document|Element|HTML\w*Element|Response)$/;
const tooNew = members.flatMap(({ kind, name, isOld }) => {
  if (name.endsWith("_static")) return isOld ? [] : { object: kind, property: name.replace("_static", "") };
  return COMMON_KINDS.test(kind) && !oldNames.has(name) ? { property: name } : [];
});
const distinct = new Map(tooNew.map((member) => [JSON.stringify(member), member]));

export default [
  compat.configs["flat/recommended"],
  esx.configs["flat/restrict-to-es2022"],
  {
    languageOptions: { ecmaVersion: 2022, sourceType: "script" },
    settings: { lintAllEsApis: true, ignoreConditionalChecks: true },
    rules: {
      "no-restricted-properties": ["error", ...distinct.values()],
      // Safari 15.4 has ECMAScript 2022 without lookbehind and static blocks, and with findLast.
      "es-x/no-array-prototype-findlast-findlastindex": "off",
      "es-x/no-class-static-block": "error",
      "es-x/no-regexp-lookbehind-assertions": "error",
    },
  },
];
