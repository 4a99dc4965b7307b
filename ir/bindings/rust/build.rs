//! Builds the C library with CMake, which also generates the raw declarations.

use std::path::{Path, PathBuf};
use std::process::{exit, Command};
use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-env-changed=SPVT_PREBUILT");
    let folder = match env::var_os("SPVT_PREBUILT") {
        Some(build) => {
            let folder = Path::new(&build).join("bindings");
            watch(&folder);
            folder
        }
        None => build_library().join("bindings"),
    };
    if !folder.join("declarations.rs").exists() {
        fail("SPVT_PREBUILT must be the full path of a CMake build that has made spvt_rust");
    }
    println!("cargo:rustc-env=SPVT_GENERATED={}", folder.display());
    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-lib=static=spvt");
}

fn build_library() -> PathBuf {
    let manifest = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let Some(root) = manifest.ancestors().nth(3).filter(|root| root.join("ir/include").exists())
    else {
        fail("spvt builds from its whole checkout: use it as a git or path dependency");
    };
    watch_sources(root);
    let build = Path::new(&variable("OUT_DIR")).join("cmake");
    clear_if_settings_changed(&build);
    let options = ["-DSPVT_BUILD_TESTS=OFF", "-DSPVT_INSTALL=OFF"];
    run(Command::new("cmake").arg("-S").arg(root).arg("-B").arg(&build).args(options));
    let options = ["--target", "spvt_rust", "--config", "Release", "--parallel"];
    run(Command::new("cmake").arg("--build").arg(&build).args(options).arg(variable("NUM_JOBS")));
    build
}

/// CMake reads these variables only for a new build.
fn clear_if_settings_changed(build: &Path) {
    let names = ["CC", "CFLAGS", "CMAKE_BUILD_TYPE", "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE"];
    for name in names {
        println!("cargo:rerun-if-env-changed={name}");
    }
    let (settings, record) = (format!("{:?}", names.map(env::var_os)), build.with_extension("txt"));
    if fs::read_to_string(&record).is_ok_and(|earlier| earlier == settings) {
        return;
    }
    let cleared = if build.exists() { fs::remove_dir_all(build) } else { Ok(()) };
    if let Err(error) = cleared.and_then(|()| fs::write(&record, settings)) {
        fail(&format!("cannot prepare {}: {error}", build.display()));
    }
}

/// All but this crate, whose `target` folder changes with each build.
fn watch_sources(root: &Path) {
    let entries = |folder| fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
    for entry in entries("ir").chain(entries("ir/bindings")) {
        if !["bindings", "python", "rust"].iter().any(|name| entry.file_name() == *name) {
            watch(&entry.path());
        }
    }
    for name in ["CMakeLists.txt", "lower", "lift", "print"] {
        watch(&root.join(name));
    }
}

fn watch(path: &Path) {
    println!("cargo:rerun-if-changed={}", path.display());
}

fn variable(name: &str) -> std::ffi::OsString {
    env::var_os(name).unwrap_or_else(|| fail(&format!("cargo has not set {name}")))
}

fn run(cmake: &mut Command) {
    match cmake.status() {
        Ok(status) if status.success() => {}
        Ok(_) => fail("CMake could not build the C library of spvt, and has said why above"),
        Err(error) => fail(&format!("spvt needs CMake 3.24 or later on PATH: {error}")),
    }
}

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    exit(1)
}
