//! Builds the static library from this repository, and tells cargo how to link it.

use std::{env, fs, panic, process};

const SOURCES: [&str; 6] = ["CMakeLists.txt", "cmake", "codegen", "engine", "runtime", "spec"];
const PACKAGES: &str = "g++ cmake make libasmjit-dev libfmt-dev libtomlplusplus-dev \
                        libutfcpp-dev nlohmann-json3-dev";

fn main() {
    println!("cargo::rerun-if-env-changed=CMAKE_BUILD_TYPE");
    println!("cargo::rerun-if-changed=CMakeLists.txt");
    for source in SOURCES {
        println!("cargo::rerun-if-changed=../../{source}");
    }

    // Cargo's profile is left aside: unoptimised, the library is slow to compile each kernel.
    let build_type = env::var("CMAKE_BUILD_TYPE").unwrap_or("Release".into());
    let Ok(prefix) = panic::catch_unwind(|| cmake::Config::new(".").profile(&build_type).build()) else {
        eprintln!("\nhashjit's C++ library didn't build, for the reason above.");
        eprintln!("It needs what Debian 12 installs with: apt-get install {PACKAGES}");
        process::exit(1);
    };

    let folder = prefix.join("lib");
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=static=hashjit");
    let pkg_config = fs::read_to_string(folder.join("hashjit.pc")).expect("CMake installs hashjit.pc");
    let needs = pkg_config.lines().find_map(|line| line.strip_prefix("Libs.private:"));
    // A crate can't give its users linker options. rustc binds at once by itself.
    let flags = needs.expect("hashjit.pc has Libs.private").split_whitespace();
    for flag in flags.filter(|flag| !flag.starts_with("-Wl,")) {
        match flag.strip_prefix("-l") {
            Some(name) if folder.join(format!("lib{name}.a")).exists() => {
                println!("cargo::rustc-link-lib=static={name}");
            }
            _ => println!("cargo::rustc-flags={flag}"),
        }
    }
}
