// Prints what semver's public API does with edge cases and seeded versions and ranges, one line for each call.
const semver = require(process.cwd());

let state = (Number(process.env.AUTORESEARCH_SEED) % 2147483646) + 1;

function pick(choices) {
  state = (state * 48271) % 2147483647;
  return choices[state % choices.length];
}

const EDGES = [
  ...[null, undefined, 1, {}, "", " ", "1", "1.2", "1.2.3.4", "01.2.3", "1.2.3-", "1.2.3+", "1.2.3-01", "1.2.3beta"],
  ...["-1.2.3", "a.b.c", "1.2.3-é", "=v1.2.3", " 1.2.3\n", "9007199254740991.0.0", "9007199254740992.0.0"],
  `1.2.3-${"a".repeat(250)}`,
  `1.2.3-${"a.".repeat(150)}a`,
];
const OPTIONS = [undefined, undefined, true, { loose: true }, { includePrerelease: true }];
const IDENTIFIERS = ["0", "1", "10", "alpha", "beta", "RC", "1a", "a-b", "-", "9007199254740993"];
const RELEASES = ["major", "minor", "patch", "premajor", "preminor", "prepatch", "prerelease", "release"];

const number = () => pick([0, 0, 1, 1, 2, 10]);
const identifiers = () => pick(IDENTIFIERS) + pick(["", `.${pick(IDENTIFIERS)}`]);
const suffix = (mark) => pick(["", "", mark + identifiers()]);
const version = () => `${pick(["", "", "", "v"])}${number()}.${number()}.${number()}${suffix("-")}${suffix("+")}`;
const partial = () => pick([version(), version(), `${number()}`, `${number()}.${number()}`, `${number()}.x`, "*"]);
const comparator = () => pick(["", "=", "<", "<=", ">", ">=", "^", "~", "~>"]) + pick(["", "", " "]) + partial();
const set = () => pick([comparator(), `${comparator()}${pick([" ", " \t"])}${comparator()}`, `${partial()} - ${partial()}`]);
const range = () => pick([set(), set(), `${set()} || ${set()}`]);

function show(name, ...args) {
  const call = JSON.stringify(args);
  let result;
  try {
    result = JSON.stringify(/^[A-Z]/.test(name) ? new semver[name](...args) : semver[name](...args));
  } catch (error) {
    result = JSON.stringify(String(error));
  }
  console.log(name, call, result);
}

function showAll(one, wanted) {
  const options = pick(OPTIONS);
  const list = () => [version(), one, version(), version(), version()];
  for (const name of ["SemVer", "parse", "valid", "clean", "coerce", "major", "prerelease"]) show(name, one, options);
  for (const name of ["compare", "compareBuild", "gt", "lte", "eq", "diff"]) show(name, one, version(), options);
  for (const name of ["Range", "validRange", "minVersion", "toComparators"]) show(name, wanted, options);
  for (const name of ["satisfies", "gtr", "ltr"]) show(name, one, wanted, options);
  for (const name of ["intersects", "subset"]) show(name, wanted, range(), options);
  for (const name of ["maxSatisfying", "minSatisfying", "simplifyRange"]) show(name, list(), wanted, options);
  for (const name of ["sort", "rsort"]) show(name, pick([list(), list(), [one], []]), options);
  show("inc", one, pick(RELEASES), options, pick([undefined, "beta"]));
  show("Comparator", comparator(), options);
  show("compareIdentifiers", pick(IDENTIFIERS), pick(IDENTIFIERS));
}

for (const edge of EDGES) {
  showAll(edge, range());
  showAll(version(), edge);
}
for (let count = 0; count < 200; count++) showAll(version(), range());
