use std::cell::Cell;
use std::thread;

use hashjit::{Format, Hash, Layout, MerkleTree, Stream};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};

use crate::{assert_refused, messages, sha2_of, sha256};

const NONE: &[&[u8]] = &[];

#[test]
fn describes_itself() {
    let hash = sha256();
    assert_eq!((hash.digest_size(), hash.block_size(), hash.state_size()), (32, 64, 32));
    assert_eq!(format!("{hash:?}"), "Hash(\"sha256\")");
    assert!(hash.explain(Some("chain"), Format::Json).unwrap().starts_with('{'));
    assert!(hash.explain(None, Format::Text).unwrap().contains("chain"));
    assert!(hashjit::backends().unwrap().contains(&"portable".into()));
    assert_eq!(hashjit::version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn refuses_bad_text() {
    assert_refused!(hashjit::compile("sha257"), BadInput, "sha257");
    assert_refused!(hashjit::compile("sha256\0,rounds=8"), BadInput, "zero byte");
    assert_refused!(hashjit::compile_with("sha256", "lane=2"), BadInput, "lane");
}

#[test]
fn digests_agree_with_sha2() {
    let sha512 = hashjit::compile("sha512").unwrap();
    for message in messages(100) {
        assert_eq!(sha256().digest(&message).unwrap(), sha2_of(&[&message]));
        assert_eq!(sha512.digest(&message).unwrap(), Sha512::digest(&message));
    }
}

#[test]
fn a_digest_equals_only_all_its_bytes() {
    let digest = hashjit::compile("md5").unwrap().digest("abc").unwrap();
    assert_eq!(digest.to_string(), "900150983cd24fb0d6963f7d28e17f72");
    assert!(digest == digest.to_vec() && digest != digest[..15] && digest != [&digest[..15], &[0]].concat());
}

#[test]
fn the_longest_digest_prints_every_digit() {
    let digest = hashjit::compile("sha512").unwrap().digest("abc").unwrap();
    assert_eq!(digest.to_string(), digest.iter().fold(String::new(), |hex, byte| format!("{hex}{byte:02x}")));
}

#[test]
fn batches_agree_with_sha2() {
    for (options, count) in [("", 0), ("", 1), ("", 100), ("threads=2", 1000), ("backend=portable", 9)] {
        let hash = hashjit::compile_with("sha256", options).unwrap();
        let messages = messages(count);
        let expected: Vec<u8> = messages.iter().flat_map(Sha256::digest).collect();
        let mut out = vec![0; 32 * count];
        hash.digest_many(&messages, &mut out).unwrap();
        assert_eq!(out, expected);

        let mut offsets = vec![0];
        messages.iter().for_each(|message| offsets.push(offsets[offsets.len() - 1] + message.len() as u64));
        out.fill(0);
        hash.digest_packed(&messages.concat(), &offsets, &mut out).unwrap();
        assert_eq!(out, expected);

        let twice: Vec<u8> = expected.chunks(32).flat_map(Sha256::digest).collect();
        hash.digest_fixed(&expected, 32, &mut out).unwrap();
        assert_eq!(out, twice);
        hash.digest_fixed(&[], 0, &mut out).unwrap();
        assert_eq!(out, sha2_of(&[]).repeat(count));
    }
}

#[test]
fn chains_agree_with_sha2() {
    let iterations: Vec<u64> = (0..40).collect();
    let mut values = [[7; 32]; 40];
    sha256().chain(values.as_flattened_mut(), &iterations).unwrap();
    assert_eq!(values[0], [7; 32]);
    assert!(values.windows(2).all(|pair| pair[1] == sha2_of(&[&pair[0]])));
}

#[test]
fn keys_agree_with_hmac_and_rfc_7914() {
    let (hash, messages) = (sha256(), messages(50));
    for key in [&[][..], b"key", &[9; 100]] {
        let mut out = [[0; 32]; 50];
        hash.hmac_many(key, &messages, out.as_flattened_mut()).unwrap();
        for (message, tag) in messages.iter().zip(out) {
            Hmac::<Sha256>::new_from_slice(key).unwrap().chain_update(message).verify_slice(&tag).unwrap();
            assert_eq!(hash.hmac(key, message).unwrap(), tag);
            assert_eq!(hash.hmac_stream(key).unwrap().update(message).unwrap().digest().unwrap(), tag);
        }
    }
    let (mut key, mut keys) = ([0; 8], [[0; 8]; 2]);
    hash.pbkdf2("passwd", "salt", 1, &mut key).unwrap();
    assert_eq!(u64::from_be_bytes(key), 0x55ac046e56e3089f);
    hash.pbkdf2_many(&["", "Password"], &["", "NaCl"], 80_000, keys.as_flattened_mut()).unwrap();
    assert_eq!(u64::from_be_bytes(keys[1]), 0x4ddcd8f60b98be21);
}

#[test]
fn long_output_is_shakes() {
    let shake = hashjit::compile("shake128").unwrap();
    let (mut one, mut many) = ([0; 500], [[0; 500]; 2]);
    shake.xof("", &mut one).unwrap();
    assert_eq!(one[..8], 0x7f9c2ba4e88f827d_u64.to_be_bytes());
    shake.xof_many(&["a", ""], many.as_flattened_mut()).unwrap();
    assert!(many[0] != one && many[1] == one);
    shake.xof_many(NONE, &mut []).unwrap();
    assert_refused!(sha256().xof("", &mut one), Unsupported, "sha256");
}

#[test]
fn wrong_sizes_are_refused_and_nothing_is_written() {
    let (hash, mut out) = (sha256(), [0; 64]);
    assert_refused!(hash.digest_many(&["a"; 3], &mut out), BadInput, "must have 3 times 32 bytes, not 64");
    assert_refused!(hash.hmac_many("key", &["a"], &mut out), BadInput, "must have 32 bytes, not 64");
    assert_refused!(hash.digest_fixed(&[0; 7], 4, &mut out), BadInput, "the data");
    assert_refused!(hash.digest_fixed(&[], 1 << 63, &mut out), BadInput, "the data"); // twice that wraps to 0
    assert_refused!(hash.digest_fixed(&[0; 4], 4, &mut out[..33]), BadInput, "multiple of 32");
    assert_refused!(hash.digest_packed(b"abc", &[0, 1, 4], &mut out), BadInput, "beyond the data");
    assert_refused!(hash.digest_packed(b"abc", &[0, 1 << 40, 3], &mut out), BadInput, "offsets fall");
    assert_refused!(hash.digest_packed(b"abc", &[0, 1, 2, 3], &mut out), BadInput, "the output");
    assert_refused!(hash.chain(&mut out, &[1; 3]), BadInput, "the values");
    assert_refused!(hash.xof_many(&["a"; 3], &mut out), BadInput, "the output");
    assert_refused!(hash.xof_many(NONE, &mut out), BadInput, "the output");
    assert_refused!(hash.pbkdf2_many(&["a", "b"], &["s"], 1, &mut out), BadInput, "one salt");
    assert_refused!(hash.compress(&mut out[..31], &[0; 64]), BadInput, "the state");
    assert_refused!(hash.compress(&mut out[..32], &[0; 65]), BadInput, "the blocks");
    assert_eq!(out, [0; 64]);
}

#[test]
fn a_message_is_asked_for_its_bytes_once() {
    struct Growing(Cell<bool>);
    impl AsRef<[u8]> for Growing {
        fn as_ref(&self) -> &[u8] {
            if self.0.replace(true) { &[1; 999] } else { b"a" }
        }
    }
    let mut out = [0; 32];
    sha256().digest_many(&[Growing(false.into())], &mut out).unwrap();
    assert_eq!(out, sha2_of(&[b"a"]));
}

#[test]
fn threads_share_a_hash() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Hash, Layout, Stream, MerkleTree, hashjit::Error)>();

    let hash = &sha256();
    thread::scope(|scope| {
        for message in messages(8) {
            scope.spawn(move || assert_eq!(hash.digest(&message).unwrap(), sha2_of(&[&message])));
        }
    });
}
