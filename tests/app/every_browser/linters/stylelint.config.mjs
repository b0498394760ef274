// Holds styles to the browsers in .browserslistrc.
const harmlessWhereMissing = [
  "properties.-webkit-tap-highlight-color",
  "properties.accent-color",
  "properties.outline", // An older Safari draws it, but with square corners.
];

export default {
  plugins: ["stylelint-browser-compat"],
  rules: {
    "plugin/browser-compat": [true, { allow: { features: harmlessWhereMissing } }],
    // The plug-in does not look at these values, or at nesting.
    "unit-disallowed-list": ["cqw", "cqh", "cqi", "cqb", "cqmin", "cqmax", "lh", "rlh"],
    "declaration-property-value-disallowed-list": { "/^overflow/": ["/clip/"], "/^grid/": ["/subgrid/"] },
    "max-nesting-depth": [0, { ignoreAtRules: ["media"] }],
  },
};
