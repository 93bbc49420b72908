use std::io::{self, Write};
use std::sync::LazyLock;

use hashjit::digest::consts::{U32, U64};
use hashjit::digest::{DynDigest, ExtendableOutput, XofReader};
use hashjit::{Function, Hash, Hasher, Stream};
use hmac::{KeyInit, Mac, SimpleHmac};

use crate::{assert_refused, messages, sha2_of, sha256};

#[test]
fn a_stream_outlives_its_hash_and_a_clone_goes_on_alone() {
    let mut stream = sha256().stream().unwrap();
    io::copy(&mut &b"ab"[..], &mut stream).unwrap();
    let mut clone = stream.clone();
    write!(clone, "c").unwrap();
    assert_eq!(stream.digest().unwrap(), sha2_of(&[b"ab"]));
    assert_eq!(clone.digest().unwrap(), sha2_of(&[b"abc"]));
    clone.reset().unwrap();
    assert_eq!(clone.digest().unwrap(), sha2_of(&[]));
}

#[test]
fn a_stream_agrees_with_digest_wherever_it_lives() {
    let data: Vec<u8> = (0..2000u32).map(|i| (i * i / 7) as u8).collect();
    for spec in ["sha256", "md5", "sha512/224", "sha3-256", "blake2b", "blake2s", "blake3", "ascon-hash256"] {
        let hash = hashjit::compile(spec).unwrap();
        for (first, piece) in [(0, 1), (0, 64), (0, 128), (3, 61), (128, 129), (1024, 7), (5, 1500)] {
            let mut stream = hash.stream().unwrap();
            stream.update(&data[..300]).unwrap().reset().unwrap();
            stream.update(&data[..first]).unwrap();
            for end in (first + piece..=data.len()).step_by(piece) {
                let expected = hash.digest(&data[..end]).unwrap();
                assert_eq!(stream.update(&data[end - piece..end]).unwrap().digest().unwrap(), expected);
                let resumed = hash.import_state(&stream.clone().export_state().unwrap()).unwrap();
                assert_eq!(resumed.digest().unwrap(), expected, "{spec} at {end}");
            }
        }
    }
}

#[test]
fn streams_advance_together() {
    let messages = messages(20);
    let mut streams = vec![sha256().stream().unwrap(); 20];
    for _ in 0..2 {
        Stream::update_many(streams.iter_mut().zip(messages.clone())).unwrap();
    }
    for (stream, message) in streams.iter().zip(&messages) {
        assert_eq!(stream.digest().unwrap(), sha2_of(&[message, message]));
    }
    streams.push(hashjit::compile("md5").unwrap().stream().unwrap());
    assert_refused!(Stream::update_many(streams.iter_mut().map(|stream| (stream, "a"))), BadInput, "hash");
}

#[test]
fn streams_are_squeezed_together() {
    let (hash, messages) = (hashjit::compile("blake3").unwrap(), messages(20));
    let mut streams = vec![hash.stream().unwrap(); 20];
    Stream::update_many(streams.iter_mut().zip(&messages).skip(1)).unwrap();
    let (mut start, mut rest) = ([[0; 5]; 20], [[0; 300]; 20]);
    assert_refused!(Stream::squeeze_many(&mut streams, &mut [0; 21]), BadInput, "the output");
    Stream::squeeze_many(&mut streams, start.as_flattened_mut()).unwrap();
    Stream::squeeze_many(&mut streams, rest.as_flattened_mut()).unwrap();
    for (i, message) in messages.iter().enumerate() {
        let mut expected = [0; 305];
        blake3::Hasher::new().update(message).finalize_xof().fill(&mut expected);
        assert_eq!([&start[i][..], &rest[i]].concat(), expected);
    }
    Stream::squeeze_many([], &mut []).unwrap();
}

#[test]
fn many_states_each_take_their_own_blocks() {
    let (hash, mut states) = (sha256(), [[0; 8]; 20]);
    let blocks: Vec<[u8; 64]> = (0..60).map(|i| [i; 64]).collect();
    let mut bytes = [0; 32 * 20];
    hash.compress_many(&mut bytes, blocks.as_flattened()).unwrap();
    for (state, own) in states.iter_mut().zip(blocks.chunks(3)) {
        sha2::block_api::compress256(state, own);
    }
    assert!(states.as_flattened().iter().flat_map(|word| word.to_be_bytes()).eq(bytes));

    hash.compress_many(&mut [], &[]).unwrap();
    assert_refused!(hash.compress_many(&mut [0; 33], &[0; 64]), BadInput, "the states");
    assert_refused!(hash.compress_many(&mut [0; 64], &[0; 192]), BadInput, "each state's blocks");
    assert_refused!(hash.compress_many(&mut [], &[0; 64]), BadInput, "the blocks");
}

#[test]
fn saved_states_of_any_size_resume() {
    for spec in ["sha256", "sha3-256", "blake3"] {
        let hash = hashjit::compile(spec).unwrap();
        let mut saved = hash.stream().unwrap().update(vec![1; 130_100]).unwrap().export_state().unwrap();
        let resumed = hash.import_state(&saved).unwrap().update([1; 900]).unwrap().digest().unwrap();
        assert_eq!(resumed, hash.digest(vec![1; 131_000]).unwrap());
        saved[40] ^= 1;
        assert_refused!(hash.import_state(&saved), BadInput, "saved");
    }
}

#[test]
fn a_midstate_of_any_size_is_what_compress_gives() {
    for spec in ["sha256", "sha3-256"] {
        let hash = hashjit::compile(spec).unwrap();
        let (mut stream, blocks) = (hash.stream().unwrap(), vec![5; 2 * hash.block_size()]);
        let mut state = stream.midstate().unwrap();
        hash.compress(&mut state, &blocks).unwrap();
        assert_eq!(state, stream.update(blocks).unwrap().midstate().unwrap());
    }
}

#[test]
fn a_squeezed_stream_goes_on_and_takes_no_input() {
    let shake = hashjit::compile("shake256").unwrap();
    let (mut whole, mut pieces) = ([0; 400], [0; 400]);
    shake.xof("seed", &mut whole).unwrap();
    let mut stream = shake.stream().unwrap();
    stream.update("seed").unwrap().squeeze(&mut pieces[..7]).unwrap();
    XofReader::read(&mut stream, &mut pieces[7..]);
    assert_eq!(pieces, whole);
    let mut generic = shake.stream().unwrap();
    generic.update("seed").unwrap();
    assert_eq!(*generic.finalize_boxed(whole.len()), whole);
    assert!(stream.write(b"more").unwrap_err().to_string().contains("reset"));
}

#[test]
fn a_keyed_stream_shows_nothing() {
    let stream = sha256().hmac_stream("key").unwrap();
    assert_eq!(format!("{stream:?}"), "Stream { .. }");
    assert!(stream.export_state().is_err() && stream.midstate().is_err());
}

#[test]
fn a_stream_is_a_dyn_digest() {
    let mut hasher: Box<dyn DynDigest> = Box::new(sha256().stream().unwrap());
    hasher.update(b"abc");
    assert!(hasher.finalize_into_reset(&mut [0; 31]).is_err());
    assert_eq!(*hasher.box_clone().finalize(), sha2_of(&[b"abc"]));
    assert_eq!(*hasher.finalize_reset(), sha2_of(&[b"abc"]));
    assert_eq!(*hasher.finalize(), sha2_of(&[]));
}

/// SHA-256, which claims this size of digest.
struct Claiming<Size>(Size);

impl<Size: hashjit::digest::array::ArraySize> Function for Claiming<Size> {
    type OutputSize = Size;
    type BlockSize = U64;

    fn hash() -> &'static Hash {
        static HASH: LazyLock<Hash> = LazyLock::new(sha256);
        &HASH
    }
}

#[test]
fn a_hasher_serves_generic_code() {
    type Sha256 = Hasher<Claiming<U32>>;
    let mut hasher = <Sha256 as sha2::Digest>::new_with_prefix("abc");
    assert_eq!(sha2::Digest::finalize_reset(&mut hasher)[..], sha2_of(&[b"abc"]));
    assert_eq!(sha2::Digest::finalize(hasher)[..], sha2_of(&[]));
    let tag = SimpleHmac::<Sha256>::new_from_slice(b"key").unwrap().chain_update(b"abc").finalize();
    assert_eq!(sha256().hmac("key", "abc").unwrap(), tag.into_bytes());
}

#[test]
#[should_panic(expected = "other sizes")]
fn a_function_must_have_its_sizes() {
    Hasher::<Claiming<U64>>::default();
}
