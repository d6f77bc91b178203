//! How each kind of source becomes a program.

use super::inputs::Digest;
use super::{Builder, Toolchain};
use crate::exec::Program;
use crate::model::units::{MIB, size};
use crate::model::{Language, Outcome};
use crate::sys::STATIC_LINK_FLAGS;
use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// What a build leaves in its workshop folder.
pub const PRODUCT: &str = "program";
pub const DEPFILE: &str = "program.d";
const LARGEST_SOURCE: u64 = 64 * MIB;
const MOST_FILES: usize = 10_000;

/// Only Rust has more than the plain profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Optimised and incremental: quick to rebuild, and often a little slower to run.
    Quick,
    /// Optimised, as on an online judge.
    Plain,
    /// With overflow checks, debug assertions and line numbers.
    Debug,
}

pub struct Recipe {
    pub label: String,
    /// `None` for a folder with its own `build` and `run` scripts.
    pub language: Option<Language>,
    pub profile: Profile,
    /// Every file of the program, and those of them that the compiler is given.
    pub files: Vec<PathBuf>,
    pub mains: Vec<PathBuf>,
    /// Stands for everything but the content of the files.
    pub slot: String,
    source: PathBuf,
    flags: Vec<String>,
}

/// A path for a compiler that runs in the root: short in messages, and never taken for a flag.
pub fn relative<'a>(root: &Path, path: &'a Path) -> &'a Path {
    let inside = path.strip_prefix(root).ok();
    inside.filter(|path| !path.to_string_lossy().starts_with(['-', '@'])).unwrap_or(path)
}

impl Recipe {
    pub fn new(builder: &Builder, source: &Path, profile: Profile, edition: &str) -> Result<Self> {
        let label = relative(&builder.root, source).display().to_string();
        let files = source_files(source).with_context(|| format!("cannot read {label}"))?;
        let (language, mains) = entry_points(source, &files).with_context(|| label.clone())?;
        let profile = if language == Some(Language::Rust) { profile } else { Profile::Plain };
        let flags = match (language, profile) {
            (Some(Language::Rust), Profile::Debug) => {
                format!(
                    "--edition={edition} -Copt-level=1 -Coverflow-checks -Cdebug-assertions -Cdebuginfo=1"
                )
            }
            (Some(Language::Rust), _) => format!("--edition={edition} -O -Cstrip=debuginfo"),
            (Some(Language::C), _) => "-O2 -std=gnu17".to_owned(),
            (Some(Language::Cpp), _) => "-O2 -std=gnu++20".to_owned(),
            (Some(Language::Python) | None, _) => String::new(),
        };
        let mut slot = Digest::default();
        slot.add(env!("CARGO_PKG_VERSION")).add_path(source).add(format!("{profile:?} {flags}"));
        if let Some(language) = language {
            slot.add(builder.toolchain(language)?.identity.to_le_bytes());
        }
        let (slot, source) = (format!("{:016x}", slot.finish() as u64), source.to_owned());
        let flags = flags.split_whitespace().map(String::from).collect();
        Ok(Self { label, language, profile, files, mains, slot, source, flags })
    }

    /// Makes [`PRODUCT`] in `workshop`, and returns what the compiler printed.
    pub fn execute(&self, builder: &Builder, workshop: &Path) -> Result<(Outcome, String)> {
        let Some(language) = self.language else { return self.run_build_script(builder, workshop) };
        let toolchain = builder.toolchain(language)?;
        let mut compiler = Program::at(&toolchain.executable);
        compiler.environment.push(("TMPDIR", workshop.into()));
        let mut arguments: Vec<OsString> = self.flags.iter().map(Into::into).collect();
        arguments.extend(self.mains.iter().map(|main| relative(&builder.root, main).into()));
        let run = |arguments: &[OsString]| builder.run_tool(&compiler, arguments, &builder.root);
        if language != Language::Rust {
            arguments.extend(["-I".into(), self.mains[0].parent().unwrap_or(&builder.root).into()]);
            let linking = [
                "-fdiagnostics-color=always".into(),
                "-lm".into(),
                "-o".into(),
                workshop.join(PRODUCT).into(),
            ];
            let compiled = run(&[&arguments[..], &linking].concat())?;
            // A pass of its own, since with several sources each would overwrite the list of the last.
            if compiled.0.succeeded() {
                fs::write(
                    workshop.join(DEPFILE),
                    run(&[&arguments[..], &["-w", "-MM", "-MP"].map(Into::into)].concat())?.1,
                )?;
            }
            return Ok(compiled);
        }

        arguments.extend(["--color=always", "--emit=link,dep-info", "--crate-name", PRODUCT].map(Into::into));
        let incremental =
            (self.profile != Profile::Plain).then(|| builder.cache.incremental(&self.slot)).flatten();
        // rustc reuses nothing unless its output goes to the same folder as last time.
        let out = incremental.as_ref().map_or(workshop, |lease| &lease.path);
        arguments.extend(["--out-dir".into(), out.into()]);
        if incremental.is_some() {
            arguments.push([OsString::from("-Cincremental="), out.into()].into_iter().collect());
        }
        let compiled = link_statically_if_possible(builder, &toolchain, &arguments, run)?;
        if compiled.0.succeeded() && out != workshop {
            [PRODUCT, DEPFILE].iter().try_for_each(|file| fs::rename(out.join(file), workshop.join(file)))?;
        }
        Ok(compiled)
    }

    /// Kattis's convention: in a copy of the folder, `build` runs once and leaves `run`.
    fn run_build_script(&self, builder: &Builder, workshop: &Path) -> Result<(Outcome, String)> {
        let copy = workshop.join(PRODUCT);
        for file in &self.files {
            let target = copy.join(file.strip_prefix(&self.source)?);
            fs::create_dir_all(target.parent().unwrap_or(&copy))?;
            fs::copy(file, &target)?;
            // Zip files often lose the executable bit.
            fs::set_permissions(&target, Permissions::from_mode(0o755))?;
        }
        let script = "if [ -e build ]; then ./build || exit; fi; [ -x run ] || ! echo 'error: no run script'";
        builder.run_tool(&Program::at(Path::new("/bin/sh")), &["-c".into(), script.into()], &copy)
    }
}

/// Some systems come without a static C library; that is found out once.
fn link_statically_if_possible(
    builder: &Builder,
    toolchain: &Toolchain,
    arguments: &[OsString],
    run: impl Fn(&[OsString]) -> Result<(Outcome, String)>,
) -> Result<(Outcome, String)> {
    let no_static = format!("{:032x}.no-static", toolchain.identity);
    if STATIC_LINK_FLAGS.is_empty() || builder.cache.note(&no_static).is_some() {
        return run(arguments);
    }
    let linked = run(&[arguments, &STATIC_LINK_FLAGS.iter().map(Into::into).collect::<Vec<_>>()].concat())?;
    if linked.0.succeeded() || !linked.1.contains("linking with") {
        return Ok(linked);
    }
    let linked = run(arguments)?;
    if linked.0.succeeded() {
        builder.cache.write_note(&no_static, b"")?;
    }
    Ok(linked)
}

fn source_files(source: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut bytes) = (Vec::new(), 0);
    let walk = WalkDir::new(source).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|e| e.depth() == 0 || !e.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            bytes += entry.metadata()?.len();
            files.push(entry.into_path());
        }
        ensure!(bytes <= LARGEST_SOURCE, "a program is at most {}", size(LARGEST_SOURCE));
        ensure!(files.len() <= MOST_FILES, "a program has at most {MOST_FILES} files");
    }
    Ok(files)
}

/// The language of a program, and the files to hand to its compiler.
fn entry_points(source: &Path, files: &[PathBuf]) -> Result<(Option<Language>, Vec<PathBuf>)> {
    if ["build", "run"].iter().any(|script| files.contains(&source.join(script))) {
        return Ok((None, Vec::new()));
    }
    let written_in = |languages: &[Language]| -> Vec<PathBuf> {
        files
            .iter()
            .filter(|file| Language::of(file).is_some_and(|l| languages.contains(&l)))
            .cloned()
            .collect()
    };
    let preference = [Language::Cpp, Language::C, Language::Rust, Language::Python];
    let Some(language) = preference.into_iter().find(|&language| !written_in(&[language]).is_empty()) else {
        bail!("a program must be Rust (.rs), C (.c), C++ (.cpp) or Python (.py)")
    };
    if matches!(language, Language::C | Language::Cpp) {
        return Ok((Some(language), written_in(&[Language::C, Language::Cpp])));
    }
    let mut mains = written_in(&[language]);
    if mains.len() > 1 {
        mains.retain(|file| file.file_stem().is_some_and(|stem| stem == "main" || stem == "__main__"));
    }
    let main = mains.into_iter().min_by_key(|file| file.components().count());
    Ok((
        Some(language),
        vec![main.context("a program of several files starts at main.rs, main.py or __main__.py")?],
    ))
}
