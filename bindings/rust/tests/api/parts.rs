use hashjit::{Hash, Output, Part};

use crate::{assert_refused, messages, sha2_of, sha256};

/// Hashes a part of each form into `form`, over bytes that start as newlines.
fn assert_results(hash: &Hash, form: Output, result: impl Fn(&[u8]) -> Vec<u8>) {
    for count in [0, 1, 2, 300] {
        let (pieces, data) = (messages(count), messages(200).concat());
        let offsets: Vec<u64> = (0..=count as u64).map(|i| 3 + i * i / 7).collect();
        let parts = [
            Part::constant(b"salt"),
            Part::fixed(&data[..5 * count], 5),
            Part::strided(&data[..(9 * count).saturating_sub(7)], 2, 9),
            Part::packed(&data, &offsets),
            Part::scattered(&pieces),
            Part::constant(b""),
        ];
        let message = |i: usize| {
            let packed = &data[offsets[i] as usize..offsets[i + 1] as usize];
            [b"salt", &data[5 * i..][..5], &data[9 * i..][..2], packed, &pieces[i]].concat()
        };
        let expected: Vec<u8> = (0..count).flat_map(|i| result(&message(i))).collect();
        let mut out = vec![b'\n'; expected.len()];
        hash.batch(&parts, count, Output { data: &mut out, ..form }).unwrap();
        assert_eq!(out, expected);
    }
}

#[test]
fn parts_of_every_form_give_results_of_every_form() {
    assert_results(&sha256(), Output::default(), |message| sha2_of(&[message]).into());
    assert_results(&sha256(), Output { size: 12, ..Output::default() }, |message| {
        sha2_of(&[message])[..12].into()
    });

    let keyed = hashjit::compile("blake3").unwrap().bind(&[("key", &[7; 32])]).unwrap();
    assert_results(&keyed, Output { stride: 65, hex: true, ..Output::default() }, |message| {
        format!("{}\n", blake3::keyed_hash(&[7; 32], message)).into()
    });
    assert_results(&keyed, Output { size: 200, ..Output::default() }, |message| {
        let mut long = vec![0; 200];
        blake3::Hasher::new_keyed(&[7; 32]).update(message).finalize_xof().fill(&mut long);
        long
    });
}

#[test]
fn every_bound_is_checked_and_nothing_is_written() {
    let (hash, data, mut out) = (sha256(), &[1; 10], [0; 64]);
    for (part, cause) in [
        (Part::fixed(data, 6), "part 1: the data must have 2 times 6 bytes, not 10"),
        (Part::fixed(&[], 1 << 63), "the data"),
        (Part::strided(data, 2, 9), "2 times 2 bytes, 9 apart"),
        (Part::strided(data, 11, 0), "the data"),
        (Part::strided(data, 2, usize::MAX), "the data"),
        (Part::packed(data, &[0, 1]), "one more"),
        (Part::packed(data, &[0, 1, 11]), "beyond the data"),
        (Part::packed(data, &[0, 1 << 40, 10]), "offsets fall"),
        (Part::scattered(&["a"]), "one piece"),
    ] {
        assert_refused!(hash.batch(&[Part::fixed(data, 5), part], 2, &mut out[..]), BadInput, cause);
    }
    for (size, stride, hex, cause) in [
        (31, 0, false, "2 times 31 bytes, not 64"),
        (0, 0, true, "2 times 64 bytes, not 64"),
        (0, 33, false, "33 apart"),
        (0, 31, false, "stride"),
        (1 << 63, 1, true, "the output"),
    ] {
        assert_refused!(hash.batch(&[], 2, Output { data: &mut out, size, stride, hex }), BadInput, cause);
    }
    assert_refused!(
        hash.batch(&[], 1, Output { size: 64, ..out[..].as_mut().into() }),
        Unsupported,
        "sha256"
    );
    assert_eq!(out, [0; 64]);
    assert_eq!(format!("{:?} {:?}", Part::constant(data), Output::default()), "Part { .. } Output { .. }");
}
