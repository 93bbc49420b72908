//! For each prefix of standard input, prints its Ascon-Hash256 and the start of its Ascon-XOF128.
use std::io::{self, Read};

use ascon_hash::{AsconHash256, AsconXof128, Digest, ExtendableOutput};

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn main() -> io::Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    for size in 0..=input.len() {
        let message = &input[..size];
        let mut output = [0; 101];
        AsconXof128::digest_xof(message, &mut output);
        println!("{} {}", hex(&AsconHash256::digest(message)), hex(&output));
    }
    Ok(())
}
