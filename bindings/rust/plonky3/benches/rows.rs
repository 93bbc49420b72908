//! Times the rows of a matrix beside Plonky3's own hashers, on one thread. Those choose their instructions
//! when they are built, so give `RUSTFLAGS="-C target-cpu=native"`.

use hashjit_plonky3::Hasher;
use p3_symmetric::CryptographicHasher;
use timing::{Digests, HEADING, row};

#[path = "../../benches/timing/mod.rs"]
mod timing;

/// The groups are those that `SerializingHasher` makes.
fn in_groups<H: CryptographicHasher<u8, [u8; 32]>>(hasher: &H, rows: &[u8], out: &mut Digests) {
    let size = rows.len() / out.len();
    let group = (8192 / size / H::LANES).max(1) * H::LANES;
    for (rows, out) in rows.chunks(group * size).zip(out.chunks_mut(group)) {
        hasher.hash_many(rows, out);
    }
}

fn rows_of(spec: &str, theirs: &impl CryptographicHasher<u8, [u8; 32]>) {
    const COUNT: usize = 2048;
    let ours = Hasher(hashjit::compile_with(spec, "compile=eager").unwrap());
    for size in [64, 256, 2400] {
        let rows: Vec<u8> = (0..COUNT * size).map(|i| (i * i / 7) as u8).collect();
        row(
            &format!("Plonky3's `{spec}`, {COUNT} rows of {size} bytes"),
            COUNT,
            |out| in_groups(&ours, &rows, out),
            |out| in_groups(theirs, &rows, out),
        );
    }
}

fn main() {
    println!("{HEADING}");
    rows_of("keccak256", &p3_keccak::Keccak256Hash);
    rows_of("blake3", &p3_blake3::Blake3);
}
