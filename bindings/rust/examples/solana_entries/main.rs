//! Verifies the Proof of History of a synthetic Solana slot, with hashjit and with the `sha2` crate.
//!
//!     cargo run --release --example solana_entries

mod with_hashjit;
mod with_sha2;

fn main() -> hashjit::Result<()> {
    let sha256 = hashjit::compile_with("sha256", "threads=0")?;
    let start = [0; 32];
    let mut entries = with_sha2::synthetic_slot(start, 200, 3);

    with_hashjit::verify(&sha256, &start, &entries)?;
    assert!(with_sha2::verify(&start, &entries));
    println!("both accept {} entries", entries.len());

    entries[41].signatures[0][0] ^= 1;
    let error = with_hashjit::verify(&sha256, &start, &entries).unwrap_err();
    assert!(!with_sha2::verify(&start, &entries));
    println!("both refuse a changed signature: {error}");
    Ok(())
}
