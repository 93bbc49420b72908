//! A shared library that uses the crate. `.ci/stages/rust` builds it and loads it.

/// Gives the first four bytes of the SHA-256 digest of "abc".
#[unsafe(no_mangle)]
pub extern "C" fn digest_abc() -> u32 {
    let digest = hashjit::compile("sha256").unwrap().digest("abc").unwrap();
    u32::from_be_bytes(*digest.first_chunk().unwrap())
}
