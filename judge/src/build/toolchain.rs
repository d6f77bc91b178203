//! Finds compilers, and tells when one has changed without running it.

use super::Builder;
use super::inputs::Digest;
use crate::exec::Program;
use crate::model::Language;
use crate::model::text::clipped;
use anyhow::{Result, bail, ensure};
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fmt};

/// A tool that must be installed before anything can be judged.
#[derive(Debug)]
pub struct MissingTool(&'static str);

impl MissingTool {
    pub(super) const LINKER: Self =
        Self("rustc needs a linker, `cc`; install gcc or clang (build-essential on Debian)");
}

impl fmt::Display for MissingTool {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

impl std::error::Error for MissingTool {}

#[derive(Clone)]
pub struct Toolchain {
    pub executable: PathBuf,
    pub(super) identity: u128,
}

impl Toolchain {
    pub(super) fn find(language: Language, builder: &Builder) -> Result<Self> {
        let (variable, names, advice): (_, &[_], _) = match language {
            Language::Rust => {
                ("RUSTC", &["rustc"], "rustc was not found; install Rust from https://rustup.rs")
            }
            Language::C => ("CC", &["cc", "gcc", "clang"], "no C compiler was found; install gcc or clang"),
            Language::Cpp => {
                ("CXX", &["c++", "g++", "clang++"], "no C++ compiler was found; install g++ or clang")
            }
            Language::Python => ("PYTHON", &["python3", "python"], "python3 was not found; install Python 3"),
        };
        let chosen = env::var_os(variable).and_then(|name| Self::on_path(Path::new(&name)));
        // A command with arguments, such as `ccache gcc`, is meant for other tools.
        if let Some(name) =
            env::var(variable).ok().filter(|name| chosen.is_none() && !name.is_empty() && !name.contains(' '))
        {
            bail!("{variable} names `{name}`, which was not found");
        }
        let found = chosen.or_else(|| names.iter().find_map(|name| Self::on_path(Path::new(name))));
        let mut executable = found.ok_or(MissingTool(advice))?;
        let mut identity = Digest::default();
        if language == Language::Rust && is_rustup(&executable) {
            executable = behind_rustup(&executable, builder)?;
        } else if is_script(&executable) {
            // A script, such as a version manager's shim, can switch tools without itself changing.
            match language {
                Language::Python => {
                    executable =
                        ask(&executable, &["-c", "import sys; print(sys.executable)"], builder)?.into();
                }
                _ => _ = identity.add(ask(&executable, &["--version"], builder)?),
            }
        }
        Ok(Self { identity: identity.add_stamp(&executable).finish(), executable })
    }

    /// The absolute path of a program, looked up as a shell would.
    pub fn on_path(name: &Path) -> Option<PathBuf> {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = if name.components().count() > 1 {
            vec![PathBuf::new()]
        } else {
            env::split_paths(&path).collect()
        };
        let is_executable =
            |file: &PathBuf| file.metadata().is_ok_and(|m| m.is_file() && m.mode() & 0o111 != 0);
        std::path::absolute(folders.iter().map(|folder| folder.join(name)).find(is_executable)?).ok()
    }
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

/// Whether `rustc` is rustup under another name, by a hard or symbolic link, or as a copy.
fn is_rustup(rustc: &Path) -> bool {
    let size = |path: &Path| path.metadata().map(|file| file.size()).ok();
    rustc.canonicalize().is_ok_and(|target| target.ends_with("rustup"))
        || size(rustc) == size(&rustc.with_file_name("rustup"))
}

/// The real compiler. Asking rustup takes longer than judging a small case, so its answer is kept
/// until anything that it depends on changes.
fn behind_rustup(proxy: &Path, builder: &Builder) -> Result<PathBuf> {
    let home =
        env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".rustup")));
    let home = home.unwrap_or_default();
    let mut choice = Digest::default();
    choice.add_stamp(proxy).add_variable("RUSTUP_TOOLCHAIN");
    choice.add_stamp(&home.join("settings.toml")).add_stamp(&home.join("toolchains"));
    for folder in builder.root.ancestors() {
        choice.add_stamp(&folder.join("rust-toolchain")).add_stamp(&folder.join("rust-toolchain.toml"));
    }
    let note = format!("{:032x}.rustc", choice.finish());
    let remembered = builder.cache.note(&note).and_then(|path| String::from_utf8(path).ok());
    if let Some(rustc) = remembered.map(PathBuf::from).filter(|rustc| rustc.is_file()) {
        return Ok(rustc);
    }
    let rustc = Path::new(&ask(proxy, &["--print", "sysroot"], builder)?).join("bin/rustc");
    ensure!(rustc.is_file(), "rustup chose {}, which does not exist", rustc.display());
    builder.cache.write_note(&note, rustc.as_os_str().as_encoded_bytes())?;
    Ok(rustc)
}

/// What a tool prints, less the notices that rustup mixes in.
fn ask(tool: &Path, arguments: &[&str], builder: &Builder) -> Result<String> {
    let arguments: Vec<_> = arguments.iter().map(Into::into).collect();
    let (outcome, printed) = builder.run_tool(&Program::at(tool), &arguments, &builder.root)?;
    ensure!(
        outcome.succeeded(),
        "{} does not work: {}",
        tool.display(),
        clipped(printed.trim().replace('\n', " "), 400)
    );
    let lines = printed.lines().filter(|line| !line.starts_with("info:") && !line.starts_with("warn"));
    Ok(lines.collect::<Vec<_>>().join("\n").trim().to_owned())
}
