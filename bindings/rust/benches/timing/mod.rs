//! Times two ways to do a job, and prints a row of a table. `cargo bench -- TEXT` picks the rows with TEXT.

use std::env;
use std::hint::black_box;
use std::time::{Duration, Instant};

pub type Digests = [[u8; 32]];

pub const HEADING: &str = "| Work | hashjit | Rival | Speed |\n|---|---:|---:|---:|";

/// Each side fills `outputs` digests. They take turns for a fifth of a second, and each one's median counts.
pub fn row(
    name: &str,
    outputs: usize,
    mut ours: impl FnMut(&mut Digests),
    mut theirs: impl FnMut(&mut Digests),
) {
    if env::args().skip(1).any(|word| word != "--bench" && !name.contains(&word)) {
        return;
    }
    let (mut our_out, mut their_out) = (vec![[0; 32]; outputs], vec![[1; 32]; outputs]);
    ours(&mut our_out);
    theirs(&mut their_out);
    assert!(our_out == their_out, "{name}: the results differ");

    let mut times = [Vec::new(), Vec::new()];
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(200) || times[0].len() < 7 {
        times[0].push(seconds(|| ours(black_box(&mut our_out))));
        times[1].push(seconds(|| theirs(black_box(&mut their_out))));
    }
    let [ours, theirs] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2] * 1e6
    });
    println!("| {name} | {ours:.0} µs | {theirs:.0} µs | {:.2}× |", theirs / ours);
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}
