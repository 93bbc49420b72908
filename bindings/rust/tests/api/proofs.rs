use std::io::{self, BufWriter, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::panic::{self, AssertUnwindSafe};

use hashjit::{Error, ProofClaim, ProofOptions, ProofSegment};

use crate::{assert_refused, sha2_of, sha256};

#[path = "../../examples/solana_entries/with_hashjit.rs"]
mod with_hashjit;
#[path = "../../examples/solana_entries/with_sha2.rs"]
mod with_sha2;

const START: [u8; 32] = [0; 32];

fn usual() -> ProofOptions<'static> {
    ProofOptions::default()
}

fn proof() -> String {
    sha256().prove(&START, 1000, 4, usual()).unwrap()
}

/// A file whose every call does what the closure does.
struct Faulty<F>(F);

impl<F: FnMut() -> io::Result<usize>> Read for Faulty<F> {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0()
    }
}

impl<F: FnMut() -> io::Result<usize>> Write for Faulty<F> {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        self.0()
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_proof_verifies_from_each_source() {
    let (hash, text) = (sha256(), proof());
    let result = hash.verify(&text, usual()).unwrap();
    assert_eq!((result.iterations, result.segments, result.finished), (1000, 4, true));
    assert!(result.start == START && result.end == with_sha2::next_hash(START, 1000, &[]));
    assert_eq!(hash.verify_from(text.as_bytes(), usual()).unwrap(), result);
    assert_eq!(result.spec, "sha256");
    let mut file = Cursor::new(&text);
    file.seek(SeekFrom::End(0)).unwrap();
    assert_eq!(hash.verify_seekable(file, usual()).unwrap(), result);
}

#[test]
fn a_scan_gives_only_a_claim() {
    let (hash, text) = (sha256(), proof().replacen("\n250 ", "\n251 ", 1));
    assert!(matches!(hash.verify(&text, usual()), Err(Error::WrongProof(_))));
    let claim: ProofClaim = hash.scan_proof(text.as_bytes()).unwrap();
    assert_eq!((claim.iterations, claim.segments, claim.finished), (1001, 4, true));
    assert!(claim.start == START && claim.end == with_sha2::next_hash(START, 1000, &[]));
    assert!(text[claim.resume_at as usize..].starts_with("end"));
}

#[test]
fn a_wrong_proof_is_an_error_that_names_its_segment() {
    let mainnet = include_str!("../../../../examples/solana-mainnet.proof");
    assert_eq!(sha256().verify(mainnet, usual()).unwrap().iterations, 1_600_000);
    let wrong = sha256().verify(mainnet.replace("14613", "14614"), usual());
    let Err(Error::WrongProof(result)) = wrong else { panic!("{wrong:?}") };
    assert_eq!((result.bad_segment, result.bad_line, result.iterations), (2, 8, 800_000));
    assert_refused!(sha256().verify("nonsense\n", usual()), BadInput, "line 1");
}

#[test]
fn each_option_reaches_the_library() {
    let (hash, mut text) = (sha256(), Vec::new());
    assert_refused!(hash.verify(proof(), ProofOptions { max_iterations: 999, ..usual() }), BadInput, "999");

    let options = ProofOptions { progress: Some(&mut |done, _| done == 0), keep_work: true, ..usual() };
    assert!(matches!(hash.prove_to(&mut text, &START, 1 << 30, 1, options), Err(Error::Cancelled)));
    let kept = hash.verify(&text, ProofOptions { partial: true, ..usual() }).unwrap();
    assert!(kept.iterations > 0 && !kept.finished && kept.resume_at == text.len() as u64);

    hash.prove_to(&mut text, &kept.end, 0, 1, ProofOptions { resume: true, seconds: 0.01, ..usual() })
        .unwrap();
    assert!(hash.verify(&text, usual()).unwrap().iterations > kept.iterations);
    let cut = hash.prove(&START, 1 << 20, 1, ProofOptions { segment_seconds: 1e-9, ..usual() }).unwrap();
    assert!(hash.verify(cut, usual()).unwrap().segments > 1);
}

#[test]
fn a_callbacks_panic_reaches_the_caller() {
    let (hash, file) = (sha256(), || Faulty(|| panic!("mine")));
    let long = hash.prove(&START, 1 << 18, 8, usual()).unwrap();
    let calls: [&dyn Fn(); 4] = [
        &|| drop(hash.prove_to(file(), &START, 10, 1, usual())),
        &|| drop(hash.verify_from(file(), usual())),
        &|| {
            drop(hash.prove(
                &START,
                1 << 30,
                1,
                ProofOptions { progress: Some(&mut |_, _| panic!("mine")), ..usual() },
            ))
        },
        &|| drop(hash.verify(&long, ProofOptions { progress: Some(&mut |_, _| panic!("mine")), ..usual() })),
    ];
    for call in calls {
        assert_eq!(panic::catch_unwind(AssertUnwindSafe(call)).unwrap_err().downcast_ref(), Some(&"mine"));
    }
    hash.verify(long, usual()).unwrap();
}

#[test]
fn a_files_error_reaches_the_caller() {
    let (hash, file) = (sha256(), || Faulty(|| Err(ErrorKind::StorageFull.into())));
    for result in [hash.prove_to(file(), &START, 10, 1, usual()), hash.scan_proof(file()).map(drop)] {
        assert!(matches!(result, Err(Error::Io(error)) if error.kind() == ErrorKind::StorageFull));
    }
    assert_refused!(hash.scan_proof(Faulty(|| Ok(usize::MAX))), BadInput, "more bytes");

    let mut results = [Err(ErrorKind::Interrupted.into()), Ok(0)].into_iter();
    hash.verify_from(Faulty(|| results.next().unwrap()).chain(proof().as_bytes()), usual()).unwrap();
}

#[test]
fn a_buffered_writers_error_is_not_lost() {
    let (hash, file) = (sha256(), || BufWriter::new(Faulty(|| Err(ErrorKind::StorageFull.into()))));
    let mut cancel = |done, _| done == 0;
    let cancelling = ProofOptions { progress: Some(&mut cancel), keep_work: true, ..Default::default() };
    for (iterations, options) in [(10, ProofOptions::default()), (1 << 30, cancelling)] {
        let result = hash.prove_to(file(), &START, iterations, 1, options);
        assert!(
            matches!(&result, Err(Error::Io(error)) if error.kind() == ErrorKind::StorageFull),
            "{result:?}"
        );
    }
}

#[test]
fn segments_of_the_wrong_size_are_refused() {
    let hash = sha256();
    let good =
        ProofSegment { iterations: 1, checkpoint: &sha2_of(&[&START, &[1; 32]]), mixin: Some(&[1; 32]) };
    let verify = |start: &[u8], segment| hash.verify_segments(start, [segment], usual());
    assert_eq!(verify(&START, good).unwrap().end, good.checkpoint);
    assert_refused!(verify(&START[1..], good), BadInput, "the start");
    assert_refused!(verify(&START, ProofSegment { checkpoint: &[], ..good }), BadInput, "a checkpoint");
    assert_refused!(verify(&START, ProofSegment { mixin: Some(&[]), ..good }), BadInput, "a mixin");
    assert_refused!(hash.verify_segments(&START, [], usual()), BadInput, "no segment");
    assert_refused!(hash.prove(&[], 1, 1, usual()), BadInput, "the start");
}

#[test]
fn the_solana_example_keeps_agaves_rules() {
    let hash = sha256();
    let verdicts = |entries: &[_]| {
        (with_hashjit::verify(&hash, &START, entries).is_ok(), with_sha2::verify(&START, entries))
    };
    assert_eq!(verdicts(&[]), (true, true));

    let signatures = vec![[1; 64]];
    let recorded = sha2_of(&[&START, &sha2_of(&[&[0], &signatures[0]])]);
    let no_hashes = |hash, signatures| with_sha2::Entry { num_hashes: 0, hash, signatures };
    assert_eq!(verdicts(&[no_hashes(START, vec![]), no_hashes(recorded, signatures.clone())]), (true, true));
    assert_eq!(verdicts(&[no_hashes(START, signatures)]), (false, false));

    let mut slot = with_sha2::synthetic_slot(START, 100, 2);
    assert_eq!(slot.iter().map(|entry| entry.num_hashes).sum::<u64>(), 6400);
    assert_eq!(verdicts(&slot), (true, true));
    slot[191].num_hashes += 1;
    assert_eq!(verdicts(&slot), (false, false));
}
