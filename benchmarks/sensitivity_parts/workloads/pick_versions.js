const semver = require("./index.js");

const ROUNDS = 200;

for (let number = 0; number < ROUNDS; number++) {
  const versions = [];
  for (let i = 0; i < 40; i++) {
    versions.push(`${(number + i * 7) % 5}.${(i * 11) % 13}.${(number * i) % 17}`);
  }
  semver.sort(versions);
  semver.maxSatisfying(versions, `^${number % 5}.2.0 || ~4.${number % 13}.1`);
}
