//! Builds and runs the shipped programs with plain rustc, so that these tests do not lean on the judge.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

/// The path of a file in the repository.
pub fn repository_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

/// Compiles a single-file program of the repository, once per test run.
pub fn program(relative: &str) -> PathBuf {
    type Slot = Arc<OnceLock<PathBuf>>;
    static BUILT: LazyLock<Mutex<HashMap<String, Slot>>> = LazyLock::new(Mutex::default);
    let slot = BUILT.lock().unwrap().entry(relative.to_owned()).or_default().clone();
    slot.get_or_init(|| compile(relative, &[])).clone()
}

/// Compiles a single-file program of the repository with extra rustc flags.
pub fn compile(relative: &str, flags: &[&str]) -> PathBuf {
    // A private folder and a rename, since some test runners give every test its own process.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let name = relative.replace(['/', '.'], "-") + &flags.concat();
    std::fs::create_dir_all(folder).unwrap();
    let private = tempfile::tempdir_in(folder).unwrap();
    let built = Command::new("rustc")
        .args(flags)
        .args(["--edition", "2021", "-O", "-C", "overflow-checks=on", "-o"])
        .arg(private.path().join("program"))
        .arg(repository_path(relative))
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let binary = folder.join(name);
    std::fs::rename(private.path().join("program"), &binary).unwrap();
    binary
}

/// Runs a program of the repository to its end.
pub fn run(relative: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut child = Command::new(program(relative))
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let input = input.as_ref();
    std::thread::scope(|scope| {
        // A program may refuse its input before it has read all of it.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    })
}

/// The standard output of a program that must succeed.
pub fn answer(relative: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> String {
    let output = run(relative, arguments, input);
    assert!(output.status.success(), "{relative}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a testlib checker of the repository on an input and an output, with an empty answer.
pub fn run_checker(relative: &str, input: impl AsRef<[u8]>, output: impl AsRef<[u8]>) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let files = [("case.in", input.as_ref()), ("output", output.as_ref()), ("answer", b"")];
    let paths = files.map(|(name, bytes)| {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path.to_str().unwrap().to_owned()
    });
    run(relative, &paths.each_ref().map(String::as_str), "")
}
