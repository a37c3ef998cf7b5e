//! Compiles the small programs beside this file against the installed OpenVDB and NanoVDB.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The installations listed in an environment variable, in the way of `PATH`. Each has `include` and `lib` folders.
pub fn prefixes(variable: &str) -> Vec<PathBuf> {
    let list = std::env::var_os(variable)
        .unwrap_or_else(|| panic!("set {variable} to where the peer is installed"));
    std::env::split_paths(&list).collect()
}

/// Runs a command that must succeed, and gives its output.
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The program `name.cc`, built once for each installation and kept in the target folder.
pub fn program(name: &str, prefix: &Path, flags: &[&str]) -> PathBuf {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(name).with_extension("cc");
    let mut hasher = DefaultHasher::new();
    (std::fs::read(&source).unwrap(), prefix, flags).hash(&mut hasher);
    let program =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{:016x}", hasher.finish()));
    if !program.exists() {
        let (include, lib) = (prefix.join("include"), prefix.join("lib"));
        let mut compiler = Command::new("c++");
        compiler
            .args(["-std=c++17", "-w", "-o"])
            .arg(&program)
            .arg(source)
            .arg("-I")
            .arg(include)
            .arg("-L")
            .arg(&lib);
        output(compiler.arg(format!("-Wl,-rpath,{}", lib.display())).args(flags));
    }
    program
}

/// The OpenVDB program for one installation, and its version. All the work is done in the installed library.
pub fn openvdb(prefix: &Path) -> (PathBuf, String) {
    let program = program("openvdb", prefix, &["-lopenvdb", "-ltbb"]);
    let version = output(Command::new(&program).arg("version")).trim().to_owned();
    (program, version)
}
