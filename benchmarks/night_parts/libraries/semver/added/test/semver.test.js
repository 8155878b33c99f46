// semver is published without its tests, so these stand in for them.
const assert = require("node:assert/strict");
const test = require("node:test");
const semver = require("../index.js");

test("valid", () => {
  assert.equal(semver.valid("1.2.3"), "1.2.3");
  assert.equal(semver.valid("v1.2.3-rc.1+7"), "1.2.3-rc.1");
  assert.equal(semver.valid("=1.2.3", true), "1.2.3");
  for (const bad of ["1.2", "01.2.3", "latest", "", null]) assert.equal(semver.valid(bad), null);
});

test("order", () => {
  const ordered = ["1.0.0-2", "1.0.0-alpha", "1.0.0-beta.2", "1.0.0-beta.11", "1.0.0", "1.9.0", "1.10.0", "2.0.0"];
  assert.deepEqual(semver.sort([...ordered].reverse()), ordered);
  assert.deepEqual(semver.rsort([...ordered]), [...ordered].reverse());
  assert.deepEqual(semver.sort(["1.0.0+b", "1.0.0+a"]), ["1.0.0+a", "1.0.0+b"]);
  assert.throws(() => semver.compare("1.0.0", "one"), TypeError);
});

test("ranges", () => {
  assert.equal(semver.validRange("^1.2.3"), ">=1.2.3 <2.0.0-0");
  assert.equal(semver.validRange("~1.2 || 3.x"), ">=1.2.0 <1.3.0-0||>=3.0.0 <4.0.0-0");
  assert.equal(semver.validRange("1.0.0 - 2.0.0"), ">=1.0.0 <=2.0.0");
  assert.equal(semver.validRange(">= 1.2.3"), ">=1.2.3");
  assert.equal(semver.validRange("soon"), null);
});

test("satisfying", () => {
  const versions = ["1.2.3", "1.4.0", "1.5.0-rc.1", "2.0.0"];
  assert.equal(semver.maxSatisfying(versions, "^1.0.0"), "1.4.0");
  assert.equal(semver.maxSatisfying(versions, "^1.5.0-rc.0"), "1.5.0-rc.1");
  assert.equal(semver.maxSatisfying(versions, "^1.0.0", { includePrerelease: true }), "1.5.0-rc.1");
  assert.equal(semver.minSatisfying(versions, ">1.2.3"), "1.4.0");
  assert.equal(semver.satisfies("2.0.0", "^1.0.0"), false);
});

test("changing", () => {
  assert.equal(semver.inc("1.2.3", "minor"), "1.3.0");
  assert.equal(semver.inc("1.2.3-rc.1", "prerelease"), "1.2.3-rc.2");
  assert.equal(semver.diff("1.2.3", "1.3.0"), "minor");
  assert.equal(semver.coerce("node 18.2").version, "18.2.0");
});
