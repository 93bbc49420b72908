//! Times hashjit beside the `sha2`, `hmac` and `blake3` crates, on one thread. Each row first checks that the two agree.

use std::hint::black_box;
use std::io::Write;
use std::slice;
use std::sync::LazyLock;

use hashjit::digest::consts::{U32, U64};
use hashjit::{Function, Hash, Hasher, Part, Search, Stream, Tree};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use timing::{Digests, HEADING, row};

mod timing;
#[path = "../examples/solana_entries/with_hashjit.rs"]
mod with_hashjit;
#[path = "../examples/solana_entries/with_sha2.rs"]
mod with_sha2;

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

fn salted(sha256: &Hash, values: &[&[u8]]) {
    let salt = &[7; 16];
    row(
        "`batch`, a salt and 50,000 values of 8 to 47 bytes",
        values.len(),
        |out| {
            let parts = [Part::constant(salt), Part::scattered(values)];
            sha256.batch(&parts, values.len(), out.as_flattened_mut()).unwrap();
        },
        |out| each(values, out, |value| Sha256::new_with_prefix(salt).chain_update(value).finalize().into()),
    );
}

fn many_states(sha256: &Hash, blocks: &[u8]) {
    let compressed = |block: &[u8]| {
        let (mut state, mut bytes) = ([0; 8], [0; 32]);
        sha2::block_api::compress256(&mut state, slice::from_ref(block.try_into().unwrap()));
        bytes.chunks_mut(4).zip(state).for_each(|(place, word)| place.copy_from_slice(&word.to_be_bytes()));
        bytes
    };
    row(
        "`compress_many`, 50,000 states",
        blocks.len() / 64,
        |out| {
            out.fill([0; 32]);
            sha256.compress_many(out.as_flattened_mut(), blocks).unwrap();
        },
        |out| out.iter_mut().zip(blocks.chunks(64)).for_each(|(out, block)| *out = compressed(block)),
    );
}

/// Each side gives the digest that it has found.
fn search(sha256: &Hash) {
    let (input, mut mask) = (&[7; 32], [0; 32]);
    mask[..2].fill(0xff);
    let digest =
        |counter: u64| Sha256::new_with_prefix(input).chain_update(counter.to_be_bytes()).finalize().into();
    let layout = sha256.layout("input=32,counter=8").unwrap();
    let wanted = Search { mask: &mask, target: &[0; 32], input, ..Search::default() };
    row(
        "`search`, for 16 zero bits",
        1,
        |out| out[0] = digest(layout.search(wanted).unwrap().unwrap()),
        |out| out[0] = (0..).map(digest).find(|digest| digest[..2] == [0, 0]).unwrap(),
    );
}

fn blake3_rows(data: &[u8]) {
    let (plain, key) = (hashjit::compile_with("blake3", "compile=eager").unwrap(), &[7; 32]);
    let keyed = plain.bind(&[("key", key)]).unwrap();
    let theirs = |chunk: &[u8]| blake3::keyed_hash(key, chunk).into();
    for (count, shortest, longest) in [(2000, 512, 4096), (400, 4096, 16_384), (40, 65_536, 262_144)] {
        let chunks = messages(data, count, shortest, longest);
        row(
            &format!("Keyed BLAKE3, {count} chunks of {shortest} to {longest} bytes"),
            count,
            |out| keyed.digest_many(&chunks, out.as_flattened_mut()).unwrap(),
            |out| each(&chunks, out, theirs),
        );
    }
    let keys = messages(data, 5000, 32, 32);
    let by_binding =
        |key: &[u8]| plain.bind(&[("key", key)]).unwrap().digest(key).unwrap()[..].try_into().unwrap();
    row(
        "BLAKE3's `bind` and one digest, 5,000 keys",
        keys.len(),
        |out| each(&keys, out, by_binding),
        |out| each(&keys, out, |key| blake3::keyed_hash(key.try_into().unwrap(), key).into()),
    );
    let mut streams = vec![plain.stream().unwrap(); 1000];
    let mut readers = vec![blake3::Hasher::new().finalize_xof(); streams.len()];
    row(
        "BLAKE3's `squeeze_many`, 128 bytes of 1,000 streams",
        4 * streams.len(),
        |out| Stream::squeeze_many(&mut streams, out.as_flattened_mut()).unwrap(),
        |out| {
            readers.iter_mut().zip(out.chunks_mut(4)).for_each(|(from, to)| from.fill(to.as_flattened_mut()))
        },
    );
}

fn main() {
    let sha256 = OurSha256::hash();
    let data: Vec<u8> = (0..1u32 << 22).flat_map(|i| i.wrapping_mul(0x9e37_79b9).to_le_bytes()).collect();
    let plain = |message: &[u8]| Sha256::digest(message).into();
    println!("{HEADING}");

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
    salted(sha256, &messages(&data, 50_000, 8, 47));
    many_states(sha256, &data[..50_000 * 64]);
    search(sha256);
    blake3_rows(&data);
    for (size, piece) in
        [(32, 32), (100, 100), (200, 200), (1024, 1024), (1024, 8), (8192, 256), (1 << 20, 65536)]
    {
        streams(&messages(&data, (4 << 20) / (size + 64), size, size), piece);
    }
}
