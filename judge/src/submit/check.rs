//! Checks a source as a site will see it.

use super::compiler::Compiler;
use super::version::Version;
use super::{Submission, user_file_label};
use crate::build::{Builder, rejection};
use crate::exec::Program;
use crate::model::{Event, Outcome, Status};
use crate::run::{self, Options};
use anyhow::{Context, Result};
use serde_json::Value;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

const LINT: &str = "clippy::incompatible_msrv";
const FIRST_WITH_LINT: Version = Version(78);
/// What rustc says of a module, a crate or an included file that it cannot find.
const SIGNS_OF_MISSING_FILES: [&str; 5] = ["E0583", "E0463", "E0432", "E0433", "couldn't read"];
const PRODUCT: &str = "program";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Passed,
    /// Nothing is wrong as far as can be told, which is not all the way.
    Unsure,
    Failed,
}

/// The result of one check.
pub struct Step {
    pub subject: &'static str,
    pub mark: Mark,
    pub text: String,
    pub hints: Vec<String>,
}

impl Step {
    fn new(subject: &'static str, mark: Mark, text: String) -> Self {
        Self { subject, mark, text, hints: Vec::new() }
    }

    fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }
}

/// Runs the checks, cheapest first, until one fails. The cases report through the builder's sink.
pub fn check(builder: &Builder, submission: &Submission, report: &dyn Fn(&Step)) -> Result<Status> {
    let passes = |step: Step| {
        report(&step);
        step.mark != Mark::Failed
    };
    if !passes(size(submission)) {
        return Ok(Status::SolutionAtFault);
    }
    // The runner's warden removes the folder even if the judge is killed.
    let runner = builder.runner()?;
    let workshop = Workshop::new(builder, submission, runner.scratch())?;
    if !passes(workshop.build()?) || !passes(workshop.version()?) {
        return Ok(Status::SolutionAtFault);
    }
    let options = Options { program: Some(workshop.program()), ..Options::default() };
    let problem = &submission.problem;
    Ok(Status::of(run::judge_problem(builder, &problem.root, &problem.name, &options)?.verdicts()))
}

fn size(submission: &Submission) -> Step {
    let length = submission.source.len() as u64;
    let (mark, text) = match submission.site.source_limit {
        Some(limit) if length <= limit => (Mark::Passed, format!("{length} of {limit} bytes")),
        Some(limit) => {
            (Mark::Failed, format!("{length} bytes, {} over the limit of {limit}", length - limit))
        }
        None => (Mark::Unsure, format!("{length} bytes; the site's limit is not known")),
    };
    Step::new("size", mark, text)
}

/// A folder that holds a copy of the source and nothing else, and one beside it for what is built.
struct Workshop<'a> {
    builder: &'a Builder<'a>,
    submission: &'a Submission,
    compiler: Compiler,
    folder: PathBuf,
    products: &'a Path,
    /// The copy has the original's path, so that messages point at the user's own file.
    label: String,
}

impl<'a> Workshop<'a> {
    fn new(builder: &'a Builder<'a>, submission: &'a Submission, scratch: &'a Path) -> Result<Self> {
        let compiler = Compiler::for_site(builder, &submission.site)?;
        compiler.require_edition(submission.edition)?;
        let (folder, label) = (scratch.join("alone"), submission.label());
        let copy = folder.join(&label);
        fs::create_dir_all(copy.parent().unwrap_or(&folder))
            .and_then(|()| fs::write(&copy, &submission.source))
            .with_context(|| format!("cannot write {}", copy.display()))?;
        Ok(Self { builder, submission, compiler, folder, products: scratch, label })
    }

    fn run(&self, tool: &Path, flags: &[&str]) -> Result<(Outcome, String)> {
        let mut tool = self.compiler.program(tool);
        tool.environment.extend(["TMPDIR", "CLIPPY_CONF_DIR"].map(|name| (name, self.products.into())));
        let mut arguments: Vec<OsString> = self.submission.site.flags.iter().map(Into::into).collect();
        // A compiler from before editions does not know the flag.
        if self.submission.edition != "2015" {
            arguments.push(format!("--edition={}", self.submission.edition).into());
        }
        arguments
            .extend(flags.iter().chain(&["--crate-name", PRODUCT, &self.label, "--out-dir"]).map(Into::into));
        arguments.push(self.products.into());
        self.builder.run_tool(&tool, &arguments, &self.folder)
    }

    fn build(&self) -> Result<Step> {
        let release = &self.compiler.release;
        (self.builder.sink)(Event::Busy(&format!("compiling {} with rustc {release}", self.label)));
        let flags = ["--color=always", "--emit=link,dep-info", "--crate-type=bin"];
        let (outcome, printed) = self.run(&self.compiler.path, &flags)?;
        if !outcome.succeeded() {
            let errors = rejection(&self.label, &outcome, printed)?;
            (self.builder.sink)(Event::CompilerOutput(&errors));
            let edition = self.submission.edition;
            let text = format!("does not build alone with rustc {release}, edition {edition}");
            return Ok(Step { hints: self.suspects(&errors), ..Step::new("build", Mark::Failed, text) });
        }
        let rules = fs::read(self.products.join(PRODUCT).with_extension("d"));
        let rules = rules.context("the compiler did not list the files that it read")?;
        Ok(match outside_inputs(&String::from_utf8_lossy(&rules)).as_slice() {
            [] => Step::new("build", Mark::Passed, format!("builds alone with rustc {release}")),
            inputs => {
                let text = format!("reads {}, which the site will not have", inputs.join(", "));
                Step::new("build", Mark::Failed, text)
                    .with_hint("put all that the solution needs in its one file")
            }
        })
    }

    /// The differences from `judge run` that may have caused these errors.
    fn suspects(&self, errors: &str) -> Vec<String> {
        let Submission { site, problem, edition, .. } = self.submission;
        let mut suspects = Vec::new();
        if SIGNS_OF_MISSING_FILES.iter().any(|sign| errors.contains(sign)) {
            suspects
                .push("the site gets this one file, so `mod x;`, `include!` and crates do not work".into());
        }
        if *edition != problem.settings.edition {
            let usual = problem.settings.edition;
            suspects
                .push(format!("`judge run` uses edition {usual}; if the site does too, set its `edition`"));
        }
        if let Some(wanted) = site.rust.filter(|&wanted| self.compiler.version < wanted) {
            suspects
                .push(format!("the site's Rust {wanted} is newer than this compiler, and may accept more"));
        }
        suspects
    }

    fn version(&self) -> Result<Step> {
        let (site, compiler) = (&self.submission.site, &self.compiler);
        let step = |mark, text| Step::new("version", mark, text);
        let Some(wanted) = site.rust else {
            return Ok(match site.compiler {
                Some(_) => {
                    step(Mark::Passed, "checked with the compiler that you set for the site".to_owned())
                }
                None => step(Mark::Unsure, "not checked: the site's Rust version is not known".to_owned())
                    .with_hint(format!("set `rust` under [{}] in {}", site.key, user_file_label())),
            });
        };
        if compiler.version == wanted {
            return Ok(step(Mark::Passed, format!("checked with the site's own version, Rust {wanted}")));
        }
        if compiler.version < wanted {
            let text =
                format!("checked with Rust {}, which is older than the site's {wanted}", compiler.version);
            return Ok(step(Mark::Passed, text));
        }
        let remedy = match site.compiler {
            Some(_) => format!("for a full check, set `compiler` to a rustc {wanted}"),
            None => format!("for a full check: rustup toolchain install {wanted} --profile minimal"),
        };
        let (mark, text) = match self.too_new(wanted)? {
            Err(cause) => (Mark::Unsure, format!("not checked: there is no rustc {wanted}, and {cause}")),
            Ok(findings) if findings.is_empty() => (
                Mark::Unsure,
                format!(
                    "no rustc {wanted} here; clippy finds no newer library item, but cannot see newer syntax"
                ),
            ),
            Ok(findings) => {
                (self.builder.sink)(Event::CompilerOutput(&findings.concat()));
                (Mark::Failed, format!("clippy finds library items that are newer than Rust {wanted}"))
            }
        };
        Ok(step(mark, text).with_hint(remedy))
    }

    /// Clippy's messages about items that `wanted` lacks, or why it cannot tell.
    fn too_new(&self, wanted: Version) -> Result<Result<Vec<String>, &'static str>> {
        let clippy = self.compiler.path.with_file_name("clippy-driver");
        if !clippy.is_file() {
            return Ok(Err("clippy is not installed"));
        }
        if self.compiler.version < FIRST_WITH_LINT {
            return Ok(Err("clippy is too old to tell"));
        }
        (self.builder.sink)(Event::Busy(&format!("looking for what Rust {wanted} lacks")));
        fs::write(self.products.join("clippy.toml"), format!("msrv = \"{wanted}.0\"\n"))?;
        // So no `allow` in the source hides this lint, and no `deny` makes another fail the check.
        let lints = ["--cap-lints=allow", "--force-warn", LINT];
        let output = ["--emit=metadata", "--error-format=json", "--json=diagnostic-rendered-ansi"];
        let (outcome, printed) = self.run(&clippy, &[lints, output].concat())?;
        let messages = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let findings: Vec<String> = messages
            .filter(|message| message["code"]["code"] == LINT)
            .map(|message| message["rendered"].as_str().unwrap_or_default().to_owned())
            .collect();
        Ok(if outcome.succeeded() || !findings.is_empty() {
            Ok(findings)
        } else {
            Err("clippy did not work")
        })
    }

    fn program(&self) -> Program {
        Program {
            label: self.label.clone(),
            sources: vec![(self.label.clone(), self.folder.join(&self.label))],
            ..Program::at(&self.products.join(PRODUCT))
        }
    }
}

/// What a build took from this machine, by rustc's rules for Make: files after the source, and set variables.
fn outside_inputs(rules: &str) -> Vec<String> {
    let (notes, lines): (Vec<&str>, Vec<&str>) = rules.lines().partition(|line| line.starts_with("# "));
    let files = lines.iter().filter_map(|line| line.strip_suffix(':')).skip(1);
    let variables = notes.iter().filter_map(|note| note.strip_prefix("# env-dep:")?.split_once('='));
    let files = files.map(|file| file.replace("\\ ", " "));
    files.chain(variables.map(|(name, _)| format!("the variable {name}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::outside_inputs;

    #[test]
    fn a_variable_that_is_unset_here_too_is_no_outside_input() {
        let alone = "program: a\\ b.rs\n\na\\ b.rs:\n\n# env-dep:LOCAL\n";
        assert_eq!(outside_inputs(alone), [""; 0]);
        let more = format!("{alone}/x\\ y.rs:\n# env-dep:KEY=secret:\n");
        assert_eq!(outside_inputs(&more), ["/x y.rs", "the variable KEY"]);
    }
}
