use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hashjit::{Error, Search};

use crate::{sha2_of, sha256};

#[test]
fn a_cancelled_stream_goes_on_and_keeps_the_closure_alive() {
    let go_on = Arc::new(AtomicBool::new(false));
    let shared = Arc::clone(&go_on);
    let mut stream = sha256().with_progress(move |_, _| shared.load(Relaxed)).unwrap().stream().unwrap();
    let long = vec![7; 16 << 20];
    stream.update("short").unwrap();
    assert!(matches!(stream.update(&long), Err(Error::Cancelled)));
    go_on.store(true, Relaxed);
    assert_eq!(stream.update(&long).unwrap().digest().unwrap(), sha2_of(&[b"short", &long]));

    assert_eq!(Arc::strong_count(&go_on), 2);
    drop(stream);
    assert_eq!(Arc::strong_count(&go_on), 1);
}

#[test]
fn a_panic_of_the_closure_reaches_the_caller_once() {
    let (mut value, endless) = ([1; 32], [u64::MAX]);
    let panicking = sha256().with_progress(|_, _| panic!("enough")).unwrap();
    let payload = catch_unwind(AssertUnwindSafe(|| panicking.chain(&mut value, &endless))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"enough"));

    let refusing = panicking.with_progress(|_, _| false).unwrap();
    assert!(matches!(refusing.chain(&mut value, &endless), Err(Error::Cancelled)));
    assert_eq!(value, [1; 32]);
}

#[test]
fn a_search_can_be_cancelled_and_binding_keeps_the_closure() {
    let refusing = sha256().with_progress(|_, _| false).unwrap();
    let hopeless = Search { mask: &[0xff; 32], target: &[0; 32], ..Search::default() };
    assert!(matches!(refusing.layout("counter=8").unwrap().search(hopeless), Err(Error::Cancelled)));
    let keyed = refusing.bind(&[("hmac_key", b"key")]).unwrap();
    assert!(matches!(keyed.digest(vec![7; 16 << 20]), Err(Error::Cancelled)));
}
