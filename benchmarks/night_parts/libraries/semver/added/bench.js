// Resolves seeded ranges against seeded releases, in three rounds. With `fresh`, each round has packages of its own.
const semver = require("./index.js");

const ROUNDS = 3;
const PACKAGES = 45;

const seed = (Number(process.env.AUTORESEARCH_SEED || 0) % 2147483646) + 1;
let state = seed;
let checksum = 0;

function below(limit) {
  state = (state * 48271) % 2147483647;
  return state % limit;
}

function note(result) {
  const text = String(result);
  for (let i = 0; i < text.length; i++) checksum = (checksum * 31 + text.charCodeAt(i)) | 0;
}

const release = () => `${below(6)}.${below(30)}.${below(40)}`;
const version = (index) => (index % 4 ? release() : `${release()}-beta.${below(9)}`);
const tag = (_, index) => (index % 21 ? version(index) : `nightly-${below(1000)}`);
const ranges = () => [`^${release()}`, `~${release()} || ${below(6)}.x`, `>=${release()} <${release()}`];

for (let round = 0; round < ROUNDS; round++) {
  if (!process.argv.includes("fresh")) state = seed;
  for (let number = 0; number < PACKAGES; number++) {
    const tags = Array.from({ length: 160 }, tag);
    const versions = tags.filter((each) => semver.valid(each)).slice(-60);
    for (const range of ranges()) note(semver.maxSatisfying(versions, range));
    for (const range of ranges()) note(semver.validRange(range));
    note(semver.sort(versions)[20]);
  }
}
console.log(checksum);
