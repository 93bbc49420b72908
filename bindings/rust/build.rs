//! Builds the static library from its C++ sources, and tells cargo how to link it.

use std::path::{Path, PathBuf};
use std::{env, fs, panic, process};

const SOURCES: [&str; 6] = ["CMakeLists.txt", "cmake", "codegen", "engine", "runtime", "spec"];

fn main() {
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc") {
        stop("MSVC can't build hashjit. Use the target x86_64-pc-windows-gnu, with mingw.");
    }
    link(&build(&find_sources()));
}

fn stop(cause: &str) -> ! {
    eprintln!("\n{cause}");
    process::exit(1);
}

/// The packaged crate carries the sources. Otherwise they are those of the repository around the crate.
fn find_sources() -> PathBuf {
    let here = env::current_dir().expect("cargo runs this in the crate's folder");
    let places = [here.join("library"), here.join("../..")];
    let found = places.into_iter().find(|place| place.join("engine/include/hashjit").is_dir());
    found.unwrap_or_else(|| {
        stop("hashjit's C++ sources are missing. To vendor hashjit, use the .crate of `./dev dist`.")
    })
}

/// Gives the prefix where CMake installed the library.
fn build(sources: &Path) -> PathBuf {
    println!("cargo::rerun-if-env-changed=CMAKE_BUILD_TYPE");
    println!("cargo::rerun-if-env-changed=HASHJIT_DEPENDENCIES");
    println!("cargo::rerun-if-changed=CMakeLists.txt");
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", sources.join(source).display());
    }

    // Cargo's profile is left aside: unoptimised, the library is slow to compile each kernel.
    let build_type = env::var("CMAKE_BUILD_TYPE").unwrap_or("Release".into());
    let built = panic::catch_unwind(|| {
        // With the type PATH, CMake mends Windows' backslashes.
        cmake::Config::new(".")
            .profile(&build_type)
            .define("HASHJIT_SOURCES:PATH", sources)
            .define("HASHJIT_DEPENDENCIES:PATH", env::var_os("HASHJIT_DEPENDENCIES").unwrap_or_default())
            .build()
    });
    built.unwrap_or_else(|_| {
        stop(
            "hashjit's C++ library didn't build, for the reason above.\n\
             It needs CMake 3.25 and a C++20 compiler. On Debian: apt-get install g++ cmake make",
        )
    })
}

fn link(prefix: &Path) {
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
