#![allow(dead_code)]

mod work;

fn main() {
    let started = std::time::Instant::now();
    let checksum = work::run();
    println!("METRIC seconds={:.6}", started.elapsed().as_secs_f64());
    println!("checksum {checksum}");
}
