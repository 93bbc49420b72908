//! Times hashjit beside the `sha2` crate, on one thread. Each row first checks that the two agree.

use std::hint::black_box;
use std::io::Write;
use std::time::{Duration, Instant};

use hashjit::{Hash, Tree};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

#[path = "../examples/solana_entries/with_hashjit.rs"]
mod with_hashjit;
#[path = "../examples/solana_entries/with_sha2.rs"]
mod with_sha2;

type Digests = [[u8; 32]];

/// Each side fills `outputs` digests. They take turns for a second and a half, and each one's median counts.
fn row(name: &str, outputs: usize, mut ours: impl FnMut(&mut Digests), mut theirs: impl FnMut(&mut Digests)) {
    let (mut our_out, mut their_out) = (vec![[0; 32]; outputs], vec![[1; 32]; outputs]);
    ours(&mut our_out);
    theirs(&mut their_out);
    assert!(our_out == their_out, "{name}: the results differ");

    let mut times = [Vec::new(), Vec::new()];
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(1500) || times[0].len() < 7 {
        times[0].push(seconds(|| ours(black_box(&mut our_out))));
        times[1].push(seconds(|| theirs(black_box(&mut their_out))));
    }
    let [ours, theirs] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2] * 1e3
    });
    println!("| {name} | {ours:.2} ms | {theirs:.2} ms | {:.2}× |", theirs / ours);
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn slot(sha256: &Hash, name: &str, records_per_tick: u64) {
    let start = [0; 32];
    let entries = with_sha2::synthetic_slot(start, 62_500, records_per_tick);
    let end = entries[entries.len() - 1].hash;
    row(
        &format!("{name}, {} entries", entries.len()),
        1,
        |out| out[0] = with_hashjit::verify(sha256, &start, &entries).map(|()| end).unwrap(),
        |out| out[0] = with_sha2::verify(&start, black_box(&entries)).then_some(end).unwrap(),
    );
}

/// Messages of `shortest` to `longest` bytes, cut from `data`.
fn messages(data: &[u8], count: usize, shortest: usize, longest: usize) -> Vec<&[u8]> {
    (0..count).map(|i| &data[i * 64..][..shortest + i * 7919 % (longest - shortest + 1)]).collect()
}

fn each(messages: &[&[u8]], out: &mut Digests, digest: impl Fn(&[u8]) -> [u8; 32]) {
    for (message, out) in messages.iter().zip(out) {
        *out = digest(message);
    }
}

/// For a power of two of chunks.
fn ssz_root(level: &Digests) -> [u8; 32] {
    if let [root] = level {
        return *root;
    }
    ssz_root(&level.chunks(2).map(|pair| Sha256::digest(pair.as_flattened()).into()).collect::<Vec<_>>())
}

fn main() -> hashjit::Result<()> {
    let sha256 = hashjit::compile("sha256")?;
    let data: Vec<u8> = (0..1u32 << 22).flat_map(|i| i.wrapping_mul(0x9e37_79b9).to_le_bytes()).collect();
    let plain = |message: &[u8]| Sha256::digest(message).into();
    println!("| Work | hashjit | `sha2` | Speed |\n|---|---|---|---|");

    slot(&sha256, "A Solana slot of ticks", 0);
    slot(&sha256, "A busy Solana slot", 24);

    let mixed = messages(&data, 10_000, 0, 1024);
    row(
        "`digest_many`, 10,000 messages of 0 to 1,024 bytes",
        mixed.len(),
        |out| sha256.digest_many(&mixed, out.as_flattened_mut()).unwrap(),
        |out| each(&mixed, out, plain),
    );
    let nodes = messages(&data, 50_000, 64, 64);
    row(
        "`digest_fixed`, 50,000 messages of 64 bytes",
        nodes.len(),
        |out| sha256.digest_fixed(&data[..64 * nodes.len()], 64, out.as_flattened_mut()).unwrap(),
        |out| each(&nodes, out, plain),
    );
    let chunks: Vec<[u8; 32]> = data.chunks(32).take(65_536).map(|chunk| chunk.try_into().unwrap()).collect();
    row(
        "`merkle_root`, SSZ of 65,536 chunks",
        1,
        |out| out[0].copy_from_slice(&sha256.merkle_root(Tree::Ssz, &chunks, None).unwrap()),
        |out| out[0] = ssz_root(&chunks),
    );
    let short = messages(&data, 50_000, 32, 32);
    let keyed = Hmac::<Sha256>::new_from_slice(b"key").unwrap();
    row(
        "`hmac_many`, 50,000 messages of 32 bytes",
        short.len(),
        |out| sha256.hmac_many("key", &short, out.as_flattened_mut()).unwrap(),
        |out| each(&short, out, |message| keyed.clone().chain_update(message).finalize().into_bytes().into()),
    );
    row(
        "`digest`, 50,000 calls on 32 bytes",
        short.len(),
        |out| each(&short, out, |message| sha256.digest(message).unwrap()[..].try_into().unwrap()),
        |out| each(&short, out, plain),
    );
    row(
        "A stream, 16 MiB in writes of 64 KiB",
        1,
        |out| {
            let mut stream = sha256.stream().unwrap();
            data.chunks(65536).for_each(|piece| stream.write_all(piece).unwrap());
            out[0].copy_from_slice(&stream.digest().unwrap());
        },
        |out| out[0] = data.chunks(65536).fold(Sha256::new(), Sha256::chain_update).finalize().into(),
    );
    Ok(())
}
