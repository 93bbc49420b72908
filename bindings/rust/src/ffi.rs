//! What the crate uses of `hashjit.h`, whose comments say what each call asks. `tests/header.rs` holds this
//! file to the header.
#![allow(non_camel_case_types)]

use std::ffi::{c_char, c_int, c_uint, c_void};

pub const HASHJIT_MAX_DIGEST_SIZE: usize = 64;
pub const HASHJIT_MAX_PATH_DIGESTS: usize = 65;

pub const HASHJIT_OK: c_int = 0;
pub const HASHJIT_CHECK_FAILED: c_int = 1;
pub const HASHJIT_BAD_INPUT: c_int = 2;
pub const HASHJIT_NO_RESOURCES: c_int = 4;
pub const HASHJIT_CANCELLED: c_int = 5;

pub type hashjit_format = c_uint;
pub const HASHJIT_TEXT: hashjit_format = 0;
pub const HASHJIT_JSON: hashjit_format = 1;

pub type hashjit_tree = c_uint;
pub const HASHJIT_TREE_BITCOIN: hashjit_tree = 0;
pub const HASHJIT_TREE_RFC6962: hashjit_tree = 1;
pub const HASHJIT_TREE_SSZ: hashjit_tree = 2;
pub const HASHJIT_TREE_SOLANA: hashjit_tree = 3;

pub const HASHJIT_PROOF_PARTIAL: u64 = 1;
pub const HASHJIT_PROOF_KEEP_WORK: u64 = 2;
pub const HASHJIT_PROOF_RESUME: u64 = 4;

pub type hashjit_write =
    Option<unsafe extern "C" fn(context: *mut c_void, text: *const c_char, size: usize) -> c_int>;
pub type hashjit_read =
    Option<unsafe extern "C" fn(context: *mut c_void, buffer: *mut c_char, size: *mut usize) -> c_int>;
pub type hashjit_rewind = Option<unsafe extern "C" fn(context: *mut c_void) -> c_int>;
pub type hashjit_progress =
    Option<unsafe extern "C" fn(context: *mut c_void, done: u64, total: u64) -> c_int>;
pub type Release = Option<unsafe extern "C" fn(context: *mut c_void)>;

#[repr(C)]
pub struct hashjit_hash([u8; 0]);
#[repr(C)]
pub struct hashjit_stream([u8; 0]);
#[repr(C)]
pub struct hashjit_layout([u8; 0]);
#[repr(C)]
pub struct hashjit_merkle_tree([u8; 0]);

#[repr(C)]
pub struct hashjit_part {
    pub data: *const c_void,
    pub size: usize,
    pub stride: usize,
    pub offsets: *const u64,
    pub pointers: *const *const c_void,
    pub sizes: *const usize,
}

#[repr(C)]
pub struct hashjit_output {
    pub data: *mut u8,
    pub size: usize,
    pub stride: usize,
    pub hex: c_int,
}

#[repr(C)]
pub struct hashjit_argument {
    pub name: *const c_char,
    pub data: *const c_void,
    pub size: usize,
}

#[repr(C)]
pub struct hashjit_ssz_list {
    pub limit: u64,
    pub length: u64,
}

#[repr(C)]
pub struct hashjit_proof_options {
    pub size: usize,
    pub max_iterations: u64,
    pub progress: hashjit_progress,
    pub context: *mut c_void,
    pub flags: u64,
    pub seconds: f64,
    pub segment_seconds: f64,
}

#[repr(C)]
pub struct hashjit_proof_result {
    pub size: usize,
    pub spec: *const c_char,
    pub start: [u8; HASHJIT_MAX_DIGEST_SIZE],
    pub end: [u8; HASHJIT_MAX_DIGEST_SIZE],
    pub iterations: u64,
    pub segments: u64,
    pub bad_segment: u64,
    pub bad_line: u64,
    pub finished: u64,
    pub resume_at: u64,
}

unsafe extern "C" {
    pub fn hashjit_last_error() -> *const c_char;
    pub fn hashjit_equal(a: *const c_void, b: *const c_void, size: usize) -> c_int;
    pub fn hashjit_version() -> *const c_char;
    pub fn hashjit_backends(write: hashjit_write, context: *mut c_void) -> c_int;
    pub fn hashjit_compile(spec: *const c_char, options: *const c_char, out: *mut *mut hashjit_hash)
    -> c_int;
    pub fn hashjit_with_progress(
        hash: *const hashjit_hash,
        progress: hashjit_progress,
        context: *mut c_void,
        release: Release,
        out: *mut *mut hashjit_hash,
    ) -> c_int;
    pub fn hashjit_free(hash: *mut hashjit_hash);
    pub fn hashjit_spec(hash: *const hashjit_hash) -> *const c_char;
    pub fn hashjit_digest_size(hash: *const hashjit_hash) -> usize;
    pub fn hashjit_block_size(hash: *const hashjit_hash) -> usize;
    pub fn hashjit_state_size(hash: *const hashjit_hash) -> usize;
    pub fn hashjit_explain(
        hash: *const hashjit_hash,
        shape: *const c_char,
        format: hashjit_format,
        write: hashjit_write,
        context: *mut c_void,
    ) -> c_int;
    pub fn hashjit_digest(hash: *const hashjit_hash, data: *const c_void, size: usize, out: *mut u8)
    -> c_int;
    pub fn hashjit_digest_many(
        hash: *const hashjit_hash,
        data: *const *const c_void,
        sizes: *const usize,
        count: usize,
        out: *mut u8,
    ) -> c_int;
    pub fn hashjit_digest_fixed(
        hash: *const hashjit_hash,
        data: *const c_void,
        size: usize,
        count: usize,
        out: *mut u8,
    ) -> c_int;
    pub fn hashjit_digest_packed(
        hash: *const hashjit_hash,
        data: *const c_void,
        offsets: *const u64,
        count: usize,
        out: *mut u8,
    ) -> c_int;
    pub fn hashjit_batch(
        hash: *const hashjit_hash,
        parts: *const hashjit_part,
        part_count: usize,
        count: usize,
        out: *const hashjit_output,
    ) -> c_int;
    pub fn hashjit_xof(
        hash: *const hashjit_hash,
        data: *const c_void,
        size: usize,
        out: *mut u8,
        out_size: usize,
    ) -> c_int;
    pub fn hashjit_xof_many(
        hash: *const hashjit_hash,
        data: *const *const c_void,
        sizes: *const usize,
        count: usize,
        out: *mut u8,
        out_size: usize,
    ) -> c_int;
    pub fn hashjit_chain(
        hash: *const hashjit_hash,
        values: *mut u8,
        iterations: *const u64,
        count: usize,
    ) -> c_int;
    pub fn hashjit_compress(
        hash: *const hashjit_hash,
        state: *mut u8,
        state_size: usize,
        blocks: *const c_void,
        count: usize,
    ) -> c_int;
    pub fn hashjit_compress_many(
        hash: *const hashjit_hash,
        states: *mut u8,
        state_size: usize,
        blocks: *const c_void,
        blocks_each: usize,
        count: usize,
    ) -> c_int;
    pub fn hashjit_bind(
        hash: *const hashjit_hash,
        arguments: *const hashjit_argument,
        count: usize,
        out: *mut *mut hashjit_hash,
    ) -> c_int;
    pub fn hashjit_hmac(
        hash: *const hashjit_hash,
        key: *const c_void,
        key_size: usize,
        data: *const c_void,
        size: usize,
        out: *mut u8,
    ) -> c_int;
    pub fn hashjit_hmac_many(
        hash: *const hashjit_hash,
        key: *const c_void,
        key_size: usize,
        data: *const *const c_void,
        sizes: *const usize,
        count: usize,
        out: *mut u8,
    ) -> c_int;
    pub fn hashjit_pbkdf2_many(
        hash: *const hashjit_hash,
        passwords: *const *const c_void,
        password_sizes: *const usize,
        salts: *const *const c_void,
        salt_sizes: *const usize,
        count: usize,
        iterations: u64,
        out: *mut u8,
        out_size: usize,
    ) -> c_int;
    pub fn hashjit_stream_new(hash: *const hashjit_hash, out: *mut *mut hashjit_stream) -> c_int;
    pub fn hashjit_stream_new_hmac(
        hash: *const hashjit_hash,
        key: *const c_void,
        key_size: usize,
        out: *mut *mut hashjit_stream,
    ) -> c_int;
    pub fn hashjit_stream_copy(stream: *const hashjit_stream, out: *mut *mut hashjit_stream) -> c_int;
    pub fn hashjit_stream_free(stream: *mut hashjit_stream);
    pub fn hashjit_stream_reset(stream: *mut hashjit_stream) -> c_int;
    pub fn hashjit_stream_update(stream: *mut hashjit_stream, data: *const c_void, size: usize) -> c_int;
    pub fn hashjit_stream_update_many(
        streams: *const *mut hashjit_stream,
        data: *const *const c_void,
        sizes: *const usize,
        count: usize,
    ) -> c_int;
    pub fn hashjit_stream_digest(stream: *const hashjit_stream, out: *mut u8) -> c_int;
    pub fn hashjit_stream_squeeze(stream: *mut hashjit_stream, out: *mut u8, size: usize) -> c_int;
    pub fn hashjit_stream_squeeze_many(
        streams: *const *mut hashjit_stream,
        outs: *const *mut u8,
        size: usize,
        count: usize,
    ) -> c_int;
    pub fn hashjit_stream_midstate(stream: *const hashjit_stream, state: *mut u8, state_size: usize)
    -> c_int;
    pub fn hashjit_stream_export(stream: *const hashjit_stream, out: *mut u8, size: *mut usize) -> c_int;
    pub fn hashjit_stream_saved_size(stream: *const hashjit_stream) -> usize;
    pub fn hashjit_midstate_limit(hash: *const hashjit_hash, least_rest: *mut usize) -> u64;
    pub fn hashjit_resume_digest(
        hash: *const hashjit_hash,
        state: *const u8,
        state_size: usize,
        hashed: u64,
        rest: *const c_void,
        size: usize,
        out: *mut u8,
    ) -> c_int;
    pub fn hashjit_resume_stream(
        hash: *const hashjit_hash,
        state: *const u8,
        state_size: usize,
        hashed: u64,
        rest: *const c_void,
        size: usize,
        out: *mut *mut hashjit_stream,
    ) -> c_int;
    pub fn hashjit_stream_import(
        hash: *const hashjit_hash,
        saved: *const c_void,
        size: usize,
        out: *mut *mut hashjit_stream,
    ) -> c_int;
    pub fn hashjit_layout_compile(
        hash: *const hashjit_hash,
        text: *const c_char,
        out: *mut *mut hashjit_layout,
    ) -> c_int;
    pub fn hashjit_layout_with_secret(
        layout: *const hashjit_layout,
        secret: *const c_void,
        size: usize,
        out: *mut *mut hashjit_layout,
    ) -> c_int;
    pub fn hashjit_layout_free(layout: *mut hashjit_layout);
    pub fn hashjit_layout_input_size(layout: *const hashjit_layout) -> usize;
    pub fn hashjit_layout_midstate_size(layout: *const hashjit_layout) -> usize;
    pub fn hashjit_layout_digest(
        layout: *const hashjit_layout,
        midstates: *const u8,
        inputs: *const c_void,
        counters: *const u64,
        count: usize,
        out: *mut u8,
    ) -> c_int;
    pub fn hashjit_layout_chain(
        layout: *const hashjit_layout,
        midstates: *const u8,
        inputs: *const c_void,
        counters: *const u64,
        values: *mut u8,
        iterations: *const u64,
        count: usize,
    ) -> c_int;
    pub fn hashjit_layout_search(
        layout: *const hashjit_layout,
        midstates: *const u8,
        input: *const c_void,
        first: u64,
        count: u64,
        mask: *const u8,
        target: *const u8,
        counter: *mut u64,
        found: *mut c_int,
    ) -> c_int;
    pub fn hashjit_merkle_roots(
        hash: *const hashjit_hash,
        tree: hashjit_tree,
        leaves: *const c_void,
        sizes: *const usize,
        counts: *const usize,
        lists: *const hashjit_ssz_list,
        trees: usize,
        out: *mut u8,
    ) -> c_int;
    pub fn hashjit_merkle_tree_new(
        hash: *const hashjit_hash,
        tree: hashjit_tree,
        leaves: *const c_void,
        sizes: *const usize,
        count: usize,
        list: *const hashjit_ssz_list,
        out: *mut *mut hashjit_merkle_tree,
    ) -> c_int;
    pub fn hashjit_merkle_tree_free(merkle: *mut hashjit_merkle_tree);
    pub fn hashjit_merkle_tree_root(merkle: *const hashjit_merkle_tree, out: *mut u8) -> c_int;
    pub fn hashjit_merkle_tree_path(
        merkle: *const hashjit_merkle_tree,
        index: usize,
        out: *mut u8,
        size: *mut usize,
    ) -> c_int;
    pub fn hashjit_merkle_tree_update(
        merkle: *mut hashjit_merkle_tree,
        index: usize,
        leaf: *const c_void,
        leaf_size: usize,
    ) -> c_int;
    pub fn hashjit_merkle_verify(
        hash: *const hashjit_hash,
        tree: hashjit_tree,
        root: *const u8,
        leaf: *const c_void,
        leaf_size: usize,
        index: u64,
        count: u64,
        path: *const u8,
        path_size: usize,
        list: *const hashjit_ssz_list,
    ) -> c_int;
    pub fn hashjit_prove(
        hash: *const hashjit_hash,
        start: *const u8,
        iterations: u64,
        segments: u64,
        options: *const hashjit_proof_options,
        write: hashjit_write,
        context: *mut c_void,
    ) -> c_int;
    pub fn hashjit_verify_from(
        hash: *const hashjit_hash,
        read: hashjit_read,
        rewind: hashjit_rewind,
        context: *mut c_void,
        options: *const hashjit_proof_options,
        result: *mut hashjit_proof_result,
    ) -> c_int;
    pub fn hashjit_scan_proof(
        hash: *const hashjit_hash,
        read: hashjit_read,
        context: *mut c_void,
        result: *mut hashjit_proof_result,
    ) -> c_int;
    pub fn hashjit_verify_segments(
        hash: *const hashjit_hash,
        start: *const u8,
        iterations: *const u64,
        checkpoints: *const u8,
        mixins: *const *const u8,
        count: usize,
        options: *const hashjit_proof_options,
        result: *mut hashjit_proof_result,
    ) -> c_int;
}
