// Counts made-up words and ranks them. Every round is as much work as any other.

const ROUNDS = 1000;
const PAUSE_MS = 0;

function run() {
  if (PAUSE_MS) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
  let checksum = 0;
  for (let number = 0; number < ROUNDS; number++) {
    checksum += ranking(number).length;
  }
  return checksum;
}

function ranking(state) {
  const counts = new Map();
  for (let i = 0; i < 200; i++) {
    state = (state * 75 + 74) % 65537;
    const word = `word-${state % 97}`;
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const lines = [...counts].map(([word, count]) => `${count} ${word.toUpperCase()}`);
  return lines.sort().join("\n");
}

module.exports = { run };
