//! Times hashjit beside the `sha2` crate, on one thread. Each row first checks that the two agree.

use std::hint::black_box;
use std::io::Write;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use hashjit::digest::consts::{U32, U64};
use hashjit::{Function, Hash, Hasher, Tree};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

#[path = "../examples/solana_entries/with_hashjit.rs"]
mod with_hashjit;
#[path = "../examples/solana_entries/with_sha2.rs"]
mod with_sha2;

type Digests = [[u8; 32]];

struct OurSha256;

impl Function for OurSha256 {
    type OutputSize = U32;
    type BlockSize = U64;

    fn hash() -> &'static Hash {
        static HASH: LazyLock<Hash> =
            LazyLock::new(|| hashjit::compile_with("sha256", "compile=eager").unwrap());
        &HASH
    }
}

/// Each side fills `outputs` digests. They take turns for a fifth of a second, and each one's median counts.
fn row(name: &str, outputs: usize, mut ours: impl FnMut(&mut Digests), mut theirs: impl FnMut(&mut Digests)) {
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

fn by_trait<D: Digest<OutputSize = U32>>(message: &[u8], piece: usize) -> [u8; 32] {
    let mut hasher = D::new();
    message.chunks(piece).for_each(|piece| hasher.update(piece));
    hasher.finalize().into()
}

/// Each message gets a new stream, its writes and a digest.
fn streams(messages: &[&[u8]], piece: usize) {
    let work = format!("{} messages of {} bytes, {piece} at a time", messages.len(), messages[0].len());
    let piece = black_box(piece);
    let theirs = |out: &mut Digests| each(messages, out, |message| by_trait::<Sha256>(message, piece));
    let by_hasher = |message: &[u8]| by_trait::<Hasher<OurSha256>>(message, piece);
    row(&format!("`Digest`, {work}"), messages.len(), |out| each(messages, out, by_hasher), theirs);
    let by_writes = |message: &[u8]| {
        let mut stream = OurSha256::hash().stream().unwrap();
        message.chunks(piece).for_each(|piece| stream.write_all(piece).unwrap());
        stream.digest().unwrap()[..].try_into().unwrap()
    };
    row(&format!("`Write`, {work}"), messages.len(), |out| each(messages, out, by_writes), theirs);
}

fn main() {
    let sha256 = OurSha256::hash();
    let data: Vec<u8> = (0..1u32 << 22).flat_map(|i| i.wrapping_mul(0x9e37_79b9).to_le_bytes()).collect();
    let plain = |message: &[u8]| Sha256::digest(message).into();
    println!("| Work | hashjit | `sha2` | Speed |\n|---|---|---|---|");

    slot(sha256, "A Solana slot of ticks", 0);
    slot(sha256, "A busy Solana slot", 24);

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
    for (size, piece) in
        [(32, 32), (100, 100), (200, 200), (1024, 1024), (1024, 8), (8192, 256), (1 << 20, 65536)]
    {
        streams(&messages(&data, (4 << 20) / (size + 64), size, size), piece);
    }
}
