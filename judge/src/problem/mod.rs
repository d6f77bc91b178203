//! Finds, reads and saves problems and their cases.

mod cases;
mod clean;
pub mod config;
mod manifest;
mod root;
pub mod scores;
pub mod store;

pub use cases::{Case, natural_key};
pub use clean::{CleanText, is_clean, read_text};
pub use root::{Root, check_name};

use crate::model::{Language, Settings};
use anyhow::{Context, Result, bail};
use std::fs;
use std::path::{Path, PathBuf};

/// The starting point of every new solution.
pub const TEMPLATE: &str = include_str!("template.rs.txt");
pub const SETTINGS_FILE: &str = "problem.toml";
const VIEWER_FILE: &str = "viewer.js";
const LARGEST_VIEWER: u64 = 4 << 20;

/// The job of a helper program, which is found by name in the problem's folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Checker,
    Interactor,
    Validator,
    Generator,
    Brute,
}

impl Role {
    pub const ALL: [Self; 5] =
        [Self::Checker, Self::Interactor, Self::Validator, Self::Generator, Self::Brute];

    pub fn name(self) -> &'static str {
        match self {
            Self::Checker => "checker",
            Self::Interactor => "interactor",
            Self::Validator => "validator",
            Self::Generator => "gen",
            Self::Brute => "brute",
        }
    }

    /// Whether there may be more, as `NAME-ANYTHING`, all of which must pass.
    fn may_repeat(self) -> bool {
        matches!(self, Self::Checker | Self::Validator)
    }

    /// The role that the name of a file or folder claims.
    pub fn claimed_by(path: &Path) -> Option<Self> {
        let stem = path.file_stem()?.to_str()?.to_ascii_lowercase();
        Self::ALL.into_iter().find(|role| {
            let rest = stem.strip_prefix(role.name());
            rest.is_some_and(|rest| rest.is_empty() || (role.may_repeat() && rest.starts_with('-')))
        })
    }

    /// The role of a source file, or of a folder that holds a program.
    fn of(path: &Path) -> Option<Self> {
        let role = Self::claimed_by(path)?;
        let is_source =
            |file: &Path| Language::of(file).is_some() || file.ends_with("run") || file.ends_with("build");
        let is_program = match fs::read_dir(path) {
            Ok(entries) => entries.flatten().any(|entry| is_source(&entry.path())),
            Err(_) => Language::of(path).is_some(),
        };
        is_program.then_some(role)
    }
}

/// Anything but cases, notes, headers and backups, or a folder of those.
fn may_be_program(root: &Root, path: &Path) -> Result<bool> {
    const HARMLESS: [&str; 12] =
        ["in", "out", "ans", "txt", "md", "json", "toml", "h", "hpp", "bak", "orig", "old"];
    let is_harmless = |file: &Path| {
        file.is_dir() || file.extension().is_some_and(|e| HARMLESS.iter().any(|x| e.eq_ignore_ascii_case(x)))
    };
    Ok(if path.is_dir() {
        root.entries(path)?.iter().any(|file| !is_harmless(file))
    } else {
        !is_harmless(path)
    })
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub root: Root,
    pub name: String,
    /// May not exist yet.
    pub solution: PathBuf,
    /// Holds the settings, the helper programs and the cases. May not exist yet.
    pub folder: PathBuf,
    pub settings: Settings,
    helpers: Vec<(Role, PathBuf)>,
}

impl Problem {
    pub fn load(root: &Root, name: &str) -> Result<Self> {
        let folder = root.case_folder(name);
        let mut settings = Settings::default();
        let mut helpers: Vec<(Role, PathBuf)> = Vec::new();
        let entries = root.entries(&folder)?;
        for path in entries.iter().cloned() {
            if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SETTINGS_FILE)) {
                let label = root.label(&path);
                let text = read_text(&path, config::LARGEST_FILE).with_context(|| label.clone())?;
                settings = config::parse(&text, &label)?;
            } else if let Some(role) = Role::of(&path) {
                let is_rival =
                    |(other, at): &&(Role, PathBuf)| *other == role && at.file_stem() == path.file_stem();
                if let Some((_, rival)) = helpers.iter().find(is_rival) {
                    bail!("both {} and {} exist; keep one", root.label(rival), root.label(&path));
                }
                helpers.push((role, path));
            }
        }
        // Judging without a checker that cannot be built would give false verdicts.
        for path in &entries {
            if let Some(role @ (Role::Checker | Role::Interactor)) = Role::claimed_by(path)
                && !helpers.iter().any(|(_, source)| source.file_stem() == path.file_stem())
                && may_be_program(root, path)?
            {
                bail!(
                    "{}: a {} must be source code in Rust, C, C++ or Python",
                    root.label(path),
                    role.name()
                );
            }
        }
        Ok(Self {
            root: root.clone(),
            name: name.to_owned(),
            solution: root.solution(name),
            folder,
            settings,
            helpers,
        })
    }

    pub fn helpers(&self, role: Role) -> impl Iterator<Item = &Path> {
        self.helpers.iter().filter(move |(found, _)| *found == role).map(|(_, path)| path.as_path())
    }

    pub fn has(&self, role: Role) -> bool {
        self.helpers(role).next().is_some()
    }

    pub fn is_solved_in_rust(&self) -> bool {
        Language::of(&self.solution) == Some(Language::Rust)
    }

    /// Whether a program judges the output, so that a case needs no `.out`.
    pub fn judges_itself(&self) -> bool {
        self.has(Role::Checker) || self.has(Role::Interactor)
    }

    /// The cases below `folder` in natural order, and warnings about files that are not part of any.
    pub fn cases_in(&self, folder: &Path) -> Result<(Vec<Case>, Vec<String>)> {
        cases::find(&self.root, folder)
    }

    /// The script that draws a case in the HTML report.
    pub fn viewer(&self) -> Result<Option<String>> {
        let path = self.folder.join(VIEWER_FILE);
        let script = path.exists().then(|| read_text(&path, LARGEST_VIEWER));
        script.transpose().with_context(|| self.root.label(&path))
    }
}
