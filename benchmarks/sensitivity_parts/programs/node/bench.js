const work = require("./work.js");

const started = process.hrtime.bigint();
const checksum = work.run();
const seconds = Number(process.hrtime.bigint() - started) / 1e9;
console.log(`METRIC seconds=${seconds.toFixed(6)}`);
console.log("checksum", checksum);
