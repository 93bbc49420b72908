use hashjit::{Jobs, Search};

use crate::{assert_refused, sha2_of, sha256};

#[test]
fn a_layout_hashes_its_items() {
    let layout = sha256().layout("midstate=64,secret=3,input=2,counter=1,const=ff").unwrap();
    assert_eq!((layout.midstate_size(), layout.input_size()), (32, 2));
    let midstates = &sha256().stream().unwrap().update([4; 64]).unwrap().midstate().unwrap();
    let jobs = Jobs { midstates, inputs: b"aabb", counters: &[1, 2] };
    let mut out = [[0; 32]; 2];
    assert_refused!(layout.digest(jobs, out.as_flattened_mut()), BadInput, "with_secret");
    assert_refused!(layout.with_secret("long"), BadInput, "4 bytes");

    let keyed = layout.with_secret("key").unwrap();
    drop(layout);
    keyed.digest(jobs, out.as_flattened_mut()).unwrap();
    assert_eq!(out, [sha2_of(&[&[4; 64], b"keyaa\x01\xff"]), sha2_of(&[&[4; 64], b"keybb\x02\xff"])]);
    assert_eq!(format!("{keyed:?} {jobs:?}"), "Layout { .. } Jobs { .. }");
}

#[test]
fn a_chain_counts_its_steps() {
    let layout = sha256().layout("counter=1,digest").unwrap();
    let mut value = [0; 32];
    layout.chain(Jobs { counters: &[5], ..Jobs::default() }, &mut value, &[2]).unwrap();
    assert_eq!(value, sha2_of(&[&[6], &sha2_of(&[&[5], &[0; 32]])]));
}

#[test]
fn jobs_of_the_wrong_size_are_refused() {
    let batch = sha256().layout("midstate=64,input=2,counter=1").unwrap();
    let chain = sha256().layout("midstate=64,input=2,counter=1,digest").unwrap();
    let good = Jobs { midstates: &[0; 32], inputs: &[0; 4], counters: &[0; 2] };
    let mut out = [0; 64];
    for (jobs, cause) in [
        (Jobs { midstates: &[], ..good }, "midstates"),
        (Jobs { inputs: &[0; 3], ..good }, "inputs"),
        (Jobs { counters: &[0], ..good }, "counter"),
        (Jobs { counters: &[], ..good }, "counter"),
    ] {
        assert_refused!(batch.digest(jobs, &mut out), BadInput, cause);
        assert_refused!(chain.chain(jobs, &mut out, &[1, 1]), BadInput, cause);
    }
    assert_refused!(batch.digest(good, &mut out[..63]), BadInput, "the output");
    assert_refused!(chain.chain(good, &mut out[..32], &[1, 1]), BadInput, "the values");
    assert_refused!(chain.digest(good, &mut out), BadInput, "is a chain");
    assert_eq!(out, [0; 64]);
}

#[test]
fn a_search_finds_the_lowest_counter() {
    let layout = sha256().layout("midstate=64,input=2,counter=dec").unwrap();
    let midstates = &sha256().stream().unwrap().update([4; 64]).unwrap().midstate().unwrap();
    let (mut mask, target) = ([0; 32], &[0x5a; 32]);
    mask[9] = 0xff;
    let wanted = Search { mask: &mask, target, midstates, input: b"ab", ..Search::default() };
    let mut hits = (0..).filter(|n: &u64| sha2_of(&[&[4; 64], b"ab", n.to_string().as_bytes()])[9] == 0x5a);
    let (lowest, next) = (hits.next().unwrap(), hits.next().unwrap());
    assert_eq!(layout.search(wanted).unwrap(), Some(lowest));
    assert_eq!(layout.search(Search { first: lowest + 1, ..wanted }).unwrap(), Some(next));
    assert_eq!(layout.search(Search { count: lowest, ..wanted }).unwrap(), None);

    assert_refused!(layout.search(Search { mask: &[0; 31], ..wanted }), BadInput, "the mask");
    assert_refused!(layout.search(Search { target: &[], ..wanted }), BadInput, "the target");
    assert_refused!(layout.search(Search { midstates: &[], ..wanted }), BadInput, "the midstates");
    assert_refused!(layout.search(Search { input: b"a", ..wanted }), BadInput, "the inputs");
}
