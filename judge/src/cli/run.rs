//! `judge run`.

use super::options::{Invocation, Judging};
use crate::exec::{Cancel, defer_interrupts};
use crate::model::units::counted;
use crate::model::{ProblemResult, Status, Verdict};
use crate::problem::scores::{self, BestScores};
use crate::problem::{Problem, Root, store};
use crate::report::{Terminal, console, html, json, junit};
use crate::run::{self, Options};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum, ValueHint};
use std::io::Write;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Human,
    Json,
    Junit,
}

#[derive(Args)]
pub struct Arguments {
    /// The problems to judge [default: every problem that has a solution]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Run only this case, or this folder of cases; may be repeated
    #[arg(long = "case", value_name = "NAME")]
    only: Vec<String>,
    /// Take the cases from DIR; settings and checker stay the problem's
    #[arg(long = "cases", value_name = "DIR", value_hint = ValueHint::DirPath)]
    case_folder: Option<PathBuf>,
    #[command(flatten)]
    judging: Judging,
    /// Run every case in the build with overflow checks and debug assertions
    #[arg(long)]
    debug: bool,
    /// Run again whenever the solution, a case or the settings change
    #[arg(long, short, conflicts_with = "format")]
    watch: bool,
    /// What to print on standard output
    #[arg(long, value_enum, default_value = "human", ignore_case = true)]
    format: Format,
    /// Also write the report as one web page
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    html: Option<PathBuf>,
    /// Keep each score that beats the best saved for its input
    #[arg(long)]
    save_scores: bool,
    /// Exit with 0 even if some cases have no expected output
    #[arg(long)]
    allow_unchecked: bool,
}

/// A `judge run`, which `--watch` carries out many times.
pub struct Session<'a> {
    arguments: &'a Arguments,
    pub root: Root,
    pub options: Options,
    terminal: Terminal,
}

pub fn main(arguments: &Arguments, invocation: &Invocation) -> Result<Status> {
    let mut results = Vec::new();
    let finished = Session::new(arguments, invocation).and_then(|session| match arguments.watch {
        true => super::watch::main(&session),
        false => session.run(&[], &Cancel::default(), &mut results),
    });
    // A script gets its one document whatever happened.
    let error = finished.as_ref().err().map(run::error_message);
    let document = match arguments.format {
        Format::Human => return finished,
        Format::Json => json::render(&results, error.as_deref()),
        Format::Junit => junit::render(&results, error.as_deref()),
    };
    console::clear_status();
    match writeln!(std::io::stdout(), "{document}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(anyhow::anyhow!("cannot write the report: {error}"))
        }
        _ => finished,
    }
}

impl<'a> Session<'a> {
    fn new(arguments: &'a Arguments, invocation: &Invocation) -> Result<Self> {
        let mut flags = arguments.judging.rerun_flags();
        if let Some(folder) = &arguments.case_folder {
            ensure!(folder.is_dir(), "--cases: {} is not a folder", folder.display());
            flags.extend(["--cases".to_owned(), folder.display().to_string()]);
        }
        flags.extend(arguments.debug.then(|| "--debug".to_owned()));
        if let Some(page) = &arguments.html {
            let folder = std::path::absolute(page)?.with_file_name("");
            ensure!(folder.is_dir(), "--html: {} is not a folder", folder.display());
            let is_page = page
                .extension()
                .is_some_and(|e| e.eq_ignore_ascii_case("html") || e.eq_ignore_ascii_case("htm"));
            ensure!(is_page || !page.exists(), "--html: {} exists and is not a .html file", page.display());
        }
        let is_human = arguments.format == Format::Human;
        let options = Options {
            overrides: arguments.judging.overrides()?,
            case_folder: arguments.case_folder.as_deref().map(std::path::absolute).transpose()?,
            only: arguments.only.clone(),
            jobs: arguments.judging.jobs(),
            debug: arguments.debug,
            explain: is_human && !arguments.judging.no_explain,
            for_viewer: arguments.html.is_some(),
            ..Options::default()
        };
        let terminal = if is_human { invocation.terminal(flags) } else { Terminal::quiet() };
        Ok(Self { arguments, root: Root::find()?, options, terminal })
    }

    /// Where the HTML report goes.
    pub fn page(&self) -> Option<PathBuf> {
        std::path::absolute(self.arguments.html.as_ref()?).ok()
    }

    /// The problems that the user named; none means all.
    pub fn named_problems(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for typed in &self.arguments.problems {
            let name = self.root.resolve(typed)?;
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(names)
    }

    fn problems(&self) -> Result<Vec<String>> {
        let mut names = self.named_problems()?;
        let has_own_solution = self.options.overrides.solution.is_none();
        if names.is_empty() {
            for name in self.root.problem_names()? {
                if !has_own_solution || self.root.solution(&name).exists() {
                    names.push(name);
                } else {
                    console::warning(&format!("{name} has cases but no solution, so it is left out"));
                }
            }
        }
        ensure!(!names.is_empty(), "there are no solutions yet; start one with `judge new NAME`");
        ensure!(
            names.len() == 1 || (has_own_solution && self.options.case_folder.is_none()),
            "--solution and --cases apply to one problem; name it"
        );
        Ok(names)
    }

    /// Judges every problem once. What failed in `earlier` goes first.
    pub fn run(
        &self,
        earlier: &[ProblemResult],
        cancel: &Cancel,
        results: &mut Vec<ProblemResult>,
    ) -> Result<Status> {
        let failures = |name: &str| {
            let cases = earlier.iter().filter(|result| result.name == name).flat_map(|result| &result.cases);
            cases
                .filter(|case| case.verdict().blames_solution())
                .map(|case| case.name.clone())
                .collect::<Vec<_>>()
        };
        let mut names = self.problems()?;
        names.sort_by_cached_key(|name| failures(name).is_empty());
        self.root.refresh_manifest();
        let _tidy_exit = defer_interrupts();
        let sink = |event: crate::model::Event| self.terminal.show(event);
        let builder = run::builder(&self.root, cancel, &sink)?;
        for name in &names {
            let options = Options { first: failures(name), ..self.options.clone() };
            results.push(run::judge_problem(&builder, &self.root, name, &options)?);
            if names.len() > 1 && self.arguments.format == Format::Human {
                console::out("");
            }
        }
        if names.len() > 1 {
            self.terminal.conclude(results);
        }
        if self.arguments.save_scores {
            self.save_scores(results)?;
        }
        if let Some(page) = &self.arguments.html {
            store::replace(page, html::render(results).as_bytes())?;
        }
        Ok(self.status(results))
    }

    fn save_scores(&self, results: &[ProblemResult]) -> Result<()> {
        if results.iter().all(|result| result.objective.is_none()) {
            console::warning("--save-scores: no problem here has an `objective`, so there are no scores");
        }
        for result in results {
            let Some(objective) = result.objective else { continue };
            let problem = Problem::load(&self.root, &result.name)?;
            let saved = BestScores::save(&problem, objective, &result.cases)?;
            let file = crate::model::text::printable(self.root.label(&problem.folder.join(scores::FILE)));
            console::err(format_args!("saved {} in {file}", counted(saved, "new best score")));
        }
        Ok(())
    }

    fn status(&self, results: &[ProblemResult]) -> Status {
        // The flag excuses a missing answer, never a problem that could not be run.
        Status::of(results.iter().flat_map(|result| {
            let excused = self.arguments.allow_unchecked && result.obstacle.is_none();
            result.verdicts().filter(move |&verdict| !(excused && verdict == Verdict::Unchecked))
        }))
    }
}
