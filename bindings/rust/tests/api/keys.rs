use hashjit::{Hash, Stream};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{assert_refused, messages, sha256};

const KEY: &[u8; 32] = b"a key of exactly thirty-two byte";

fn bound(spec: &str, arguments: &[(&str, &[u8])]) -> Hash {
    hashjit::compile(spec).unwrap().bind(arguments).unwrap()
}

/// The answers are from NIST's samples for KMAC, and from the authors of the others.
#[test]
fn bound_hashes_give_the_published_answers() {
    let counting: Vec<u8> = (0..0x60).collect();
    let kmac: &[(&str, &[u8])] = &[("key", &counting[0x40..]), ("custom", b"My Tagged Application")];
    for (hash, size, start) in [
        (bound("siphash", &[("key", &counting[..16])]), 15, "e545be4961ca29a1"),
        (bound("blake2b", &[("key", &counting[..64])]), 0, "10ebb67700b1868efb4417987acf4690"),
        (bound("kmac128", kmac), 4, "3b1fba963cd8b0b59e8c1a6d71888b71"),
        (bound("kmac256", kmac), 4, "20c570c31346f703c9ac36c61c03cb64"),
    ] {
        let digest = hash.digest(&counting[..size]).unwrap();
        assert!(digest.to_string().starts_with(start), "{hash:?}");
        assert_eq!(hash.stream().unwrap().update(&counting[..size]).unwrap().digest().unwrap(), digest);
    }
}

/// Holds every way to hash a message to `expected`.
fn assert_keeps_its_key(hash: Hash, expected: impl Fn(&[u8]) -> [u8; 32]) {
    let mut messages = messages(20);
    messages.push(vec![3; 5000]);
    let mut out = [[0; 32]; 21];
    hash.digest_many(&messages, out.as_flattened_mut()).unwrap();
    let watched = hash.with_progress(|_, _| true).unwrap();
    let mut together = vec![hash.stream().unwrap(); messages.len()];
    Stream::update_many(together.iter_mut().zip(&messages)).unwrap();
    let mut reused = watched.stream().unwrap();
    for (i, message) in messages.iter().enumerate() {
        let (digest, (start, rest)) = (expected(message), message.split_at(message.len() / 3));
        assert_eq!(out[i], digest);
        assert_eq!(watched.digest(message).unwrap(), digest);
        assert_eq!(together[i].digest().unwrap(), digest);
        reused.reset().unwrap();
        for stream in [&mut hash.stream().unwrap(), &mut reused] {
            assert_eq!(stream.update(start).unwrap().clone().update(rest).unwrap().digest().unwrap(), digest);
        }
    }
}

#[test]
fn a_bound_hash_keeps_its_key_in_every_call() {
    assert_keeps_its_key(bound("blake3", &[("key", KEY)]), |message| blake3::keyed_hash(KEY, message).into());
    assert_keeps_its_key(bound("blake3", &[("context", b"a use")]), |message| {
        blake3::derive_key("a use", message)
    });
    assert_keeps_its_key(bound("sha256", &[("hmac_key", KEY)]), |message| {
        Hmac::<Sha256>::new_from_slice(KEY).unwrap().chain_update(message).finalize().into_bytes().into()
    });
}

#[test]
fn a_bound_hash_neither_gives_nor_takes_a_state() {
    let hash = bound("sha256", &[("hmac_key", KEY)]);
    let stream = hash.stream().unwrap();
    assert_refused!(stream.midstate(), BadInput, "state");
    assert!(stream.export_state().is_err());
    assert!(hash.import_state(&sha256().stream().unwrap().export_state().unwrap()).is_err());
    assert_eq!(format!("{hash:?}"), "Hash(\"sha256\")");
}

#[test]
fn bad_arguments_are_named() {
    let siphash = hashjit::compile("siphash").unwrap();
    assert_refused!(siphash.digest("abc"), BadInput, "'key'");
    assert_refused!(siphash.stream().unwrap().digest(), BadInput, "'key'");
    assert_refused!(siphash.stream().unwrap().update([0; 500]), BadInput, "'key'");
    assert_refused!(siphash.bind(&[("key", KEY)]), BadInput, "16");
    assert_refused!(sha256().bind(&[("salt", b"")]), BadInput, "'salt'");
    assert_refused!(sha256().bind(&[("hmac_key\0", b"")]), BadInput, "zero byte");
}
