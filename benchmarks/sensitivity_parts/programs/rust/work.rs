//! Counts made-up words and ranks them. Every round is as much work as any other.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::Duration;

// These go through `black_box`, so that the machine code does not depend on their values.
const ROUNDS: u64 = 1000;
const PAUSE_MS: u64 = 0;

pub fn run() -> usize {
    std::thread::sleep(Duration::from_millis(black_box(PAUSE_MS)));
    (0..black_box(ROUNDS)).map(|number| ranking(number).len()).sum()
}

fn ranking(mut state: u64) -> String {
    let mut counts: HashMap<String, u32> = HashMap::new();
    for _ in 0..200 {
        state = (state * 75 + 74) % 65537;
        *counts.entry(format!("word-{}", state % 97)).or_default() += 1;
    }
    let mut lines = Vec::new();
    for (word, count) in counts {
        lines.push(format!("{count} {}", word.to_ascii_uppercase()));
    }
    lines.sort_unstable();
    lines.join("\n")
}
