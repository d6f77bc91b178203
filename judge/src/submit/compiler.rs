//! Finds the compiler that is most like a site's. Nothing is ever downloaded.

use super::site::Site;
use super::table::{home, user_file_label};
use super::version::Version;
use crate::build::Builder;
use crate::exec::Program;
use crate::model::Language;
use crate::model::text::clipped;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// From here on, `RUSTC_BOOTSTRAP=-1` turns unstable features off; an older rustc may turn them on for it.
const FIRST_TO_FEIGN_STABLE: Version = Version(84);

pub struct Compiler {
    pub path: PathBuf,
    pub version: Version,
    /// As it names itself, such as `1.75.0` or `1.91.0-nightly`.
    pub release: String,
}

impl Compiler {
    /// The one in the site's settings, or else one of the site's version, or else the usual one.
    pub fn for_site(builder: &Builder, site: &Site) -> Result<Self> {
        if let Some(path) = &site.compiler {
            return Self::at(builder, path)
                .with_context(|| format!("{}: the `compiler` of {}", user_file_label(), site.key));
        }
        let usual = Self::at(builder, &builder.toolchain(Language::Rust)?.executable)?;
        let Some(wanted) = site.rust.filter(|&wanted| !usual.is_release_of(wanted)) else { return Ok(usual) };
        // A toolchain that is broken is as good as absent.
        let mut installed = installed_by_rustup(wanted).filter_map(|path| Self::at(builder, &path).ok());
        Ok(installed.find(|compiler| compiler.is_release_of(wanted)).unwrap_or(usual))
    }

    fn at(builder: &Builder, path: &Path) -> Result<Self> {
        let (outcome, printed) =
            builder.run_tool(&Program::at(path), &["--version".into()], &builder.scratch)?;
        let release = printed.lines().find_map(|line| line.strip_prefix("rustc ")?.split(' ').next());
        let found =
            release.filter(|_| outcome.succeeded()).and_then(|name| Some((name, Version::parse(name)?)));
        let (release, version) = found.with_context(|| {
            format!(
                "{} is not a working rustc: --version gave `{}`",
                path.display(),
                clipped(printed.trim(), 200)
            )
        })?;
        Ok(Self { path: path.to_owned(), version, release: release.to_owned() })
    }

    pub fn is_release_of(&self, version: Version) -> bool {
        self.version == version && !self.release.contains('-')
    }

    pub fn require_edition(&self, edition: &str) -> Result<()> {
        let needed = Version::first_with_edition(edition);
        ensure!(
            needed <= self.version,
            "the site uses edition {edition}, which needs rustc {needed}, but {} is {}",
            self.path.display(),
            self.release
        );
        Ok(())
    }

    /// The compiler or its clippy, as strict as a site's stable release.
    pub fn program(&self, executable: &Path) -> Program {
        let mut program = Program::at(executable);
        if self.version >= FIRST_TO_FEIGN_STABLE {
            program.environment.push(("RUSTC_BOOTSTRAP", "-1".into()));
        }
        program
    }
}

/// The compilers that may be of this version. Asking rustup for one could start a download.
fn installed_by_rustup(wanted: Version) -> impl Iterator<Item = PathBuf> {
    let rustup = env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(|| Some(home().ok()?.join(".rustup")));
    let toolchains =
        rustup.filter(|folder| folder.is_absolute()).and_then(|f| fs::read_dir(f.join("toolchains")).ok());
    toolchains.into_iter().flatten().flatten().filter_map(move |toolchain| {
        let name = toolchain.file_name().to_string_lossy().into_owned();
        let is_preview = name.starts_with("nightly") || name.starts_with("beta");
        let may_match = !is_preview && Version::parse(&name).is_none_or(|version| version == wanted);
        may_match.then(|| toolchain.path().join("bin/rustc"))
    })
}
