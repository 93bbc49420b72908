//! Holds `src/ffi.rs` to `hashjit.h`. Each item becomes a `static_assert`, and the C++ compiler judges.

use std::fs;
use std::path::Path;
use std::process::Command;

const PRELUDE: &str = "
#include <hashjit/hashjit.h>
#include <type_traits>
using std::is_same_v;
using c_char = char;
using c_int = int;
using c_uint = unsigned;
using c_void = void;
using f64 = double;
using u8 = uint8_t;
using u64 = uint64_t;
using usize = size_t;
using Release = void (*)(void*);
template <class T, size_t size> using Array = T[size];
template <class Result, class... Arguments> using Function = Result (*)(Arguments...);
";

/// The pairs in `a: A, b: B`.
fn names_and_types(list: &str) -> impl Iterator<Item = (&str, String)> {
    let pairs = list.split(',').filter_map(|pair| pair.split_once(':'));
    pairs.map(|(name, rust)| (name.trim().trim_start_matches("pub "), cpp_type(rust)))
}

fn cpp_type(rust: &str) -> String {
    let rust = rust.trim();
    if let Some(target) = rust.strip_prefix("*const ") {
        format!("{} const*", cpp_type(target))
    } else if let Some(target) = rust.strip_prefix("*mut ") {
        format!("{}*", cpp_type(target))
    } else if let Some(array) = rust.strip_prefix('[') {
        format!("Array<{}>", array.trim_end_matches(']').replace(';', ","))
    } else if let Some(callback) = rust.strip_prefix("Option<unsafe extern \"C\" fn") {
        cpp_type(callback.trim_end_matches('>'))
    } else if let Some((arguments, result)) = rust.split_once(')') {
        let result = result.trim().strip_prefix("->").map_or("void".into(), cpp_type);
        let types: Vec<_> =
            [result].into_iter().chain(names_and_types(arguments).map(|pair| pair.1)).collect();
        format!("Function<{}>", types.join(", "))
    } else {
        rust.into()
    }
}

/// The C++ for one item, which starts after its `pub`.
fn assertions(item: &str) -> String {
    let (kind, rest) = item.split_once(' ').unwrap();
    let (name, rest) = rest.split_at(rest.find([' ', ':', '(']).unwrap());
    let statement = rest.split(';').next().unwrap();
    let value = statement.split_once('=').map(|sides| sides.1.trim());
    match (kind, value) {
        ("const", Some(value)) => format!("static_assert({name} == {value});"),
        ("type", Some("c_uint")) => {
            format!("static_assert(is_same_v<std::underlying_type_t<{name}>, c_uint>);")
        }
        ("type", Some(value)) => format!("static_assert(is_same_v<{name}, {}>);", cpp_type(value)),
        ("fn", None) => format!("static_assert(is_same_v<decltype(&{name}), {}>);", cpp_type(statement)),
        ("struct", _) if rest.starts_with("([u8; 0])") => format!("{name}* opaque_{name};"),
        ("struct", _) => {
            let (mut fields, mut checks) = (String::new(), String::new());
            for (field, cpp) in names_and_types(rest.split(['{', '}']).nth(1).unwrap()) {
                fields += &format!("{cpp} {field};");
                checks += &format!("static_assert(is_same_v<decltype({name}::{field}), {cpp}>);\n");
                checks +=
                    &format!("static_assert(offsetof({name}, {field}) == offsetof(rust_{name}, {field}));\n");
            }
            format!(
                "struct rust_{name} {{ {fields} }};\n{checks}static_assert(sizeof({name}) == sizeof(rust_{name}));"
            )
        }
        _ => panic!("this test can't read: pub {item}"),
    }
}

/// What the compiler has against these declarations.
fn objections(rust: &str) -> String {
    assert_eq!(rust.matches("pub struct").count(), rust.matches("#[repr(C)]\npub struct").count());
    let rust = rust.replace("    pub fn", "pub fn");
    let cpp: Vec<_> = rust.split("\npub ").skip(1).map(assertions).collect();
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("header.cpp");
    fs::write(&file, format!("{PRELUDE}{}\n", cpp.join("\n"))).unwrap();
    let compiler = Command::new("c++")
        .args(["-std=c++20", "-fsyntax-only", "-I../../engine/include"])
        .arg(file)
        .output();
    String::from_utf8(compiler.unwrap().stderr).unwrap()
}

#[test]
fn the_declarations_are_the_headers() {
    let rust = include_str!("../src/ffi.rs");
    let found = objections(rust);
    assert!(found.is_empty(), "{found}");

    // A mistake in each kind of item shows.
    for (right, wrong) in [
        ("HASHJIT_CANCELLED: c_int = 5", "HASHJIT_CANCELLED: c_int = 6"),
        ("done: u64", "done: u8"),
        ("pub limit: u64,\n    pub length: u64,", "pub length: u64,\n    pub limit: u64,"),
        ("    pub resume_at: u64,\n", ""),
        ("hashjit_stream_reset(stream: *mut", "hashjit_stream_reset(stream: *const"),
    ] {
        assert!(objections(&rust.replace(right, wrong)).contains("static"), "{right}");
    }
}
