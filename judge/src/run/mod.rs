//! Judges a problem: builds what it needs, schedules its cases and emits events.

mod explain;
mod schedule;
mod station;
mod toolkit;

pub use explain::explain;
pub use station::{Station, Trial};
pub use toolkit::{Toolkit, builder};

use crate::build::{Builder, Built, MissingTool, Profile};
use crate::exec::{Cancelled, Program};
use crate::model::text::{nearest, printable_lines};
use crate::model::{Event, Limits, Plan, ProblemResult, Verdict};
use crate::problem::scores::BestScores;
use crate::problem::{Case, Problem, Root};
use anyhow::{Result, bail, ensure};
use schedule::Schedule;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How much longer the debug build may take, and how much more memory it may use.
const DEBUG_TIME_FACTOR: u32 = 5;
const DEBUG_MEMORY_FACTOR: u64 = 2;

/// What the command line may change about a problem. Paths are absolute.
#[derive(Clone, Default)]
pub struct Overrides {
    pub solution: Option<PathBuf>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
}

impl Overrides {
    pub fn load(&self, root: &Root, name: &str) -> Result<Problem> {
        let mut problem = Problem::load(root, name)?;
        let settings = &mut problem.settings;
        settings.time_limit = self.time_limit.unwrap_or(settings.time_limit);
        settings.memory_limit = self.memory_limit.unwrap_or(settings.memory_limit);
        match &self.solution {
            Some(path) => {
                ensure!(path.exists(), "{} does not exist", root.label(path));
                problem.solution = path.clone();
            }
            None => ensure!(
                problem.solution.exists(),
                "{} does not exist; start it with `judge new`, or name a file with --solution",
                root.label(&problem.solution)
            ),
        }
        Ok(problem)
    }
}

#[derive(Clone, Default)]
pub struct Options {
    pub overrides: Overrides,
    /// Judges this program instead of building the solution.
    pub program: Option<Program>,
    /// An absolute path to take the cases from, instead of the problem's folder.
    pub case_folder: Option<PathBuf>,
    /// Cases, or folders of cases; all if empty.
    pub only: Vec<String>,
    /// Cases to run before the others.
    pub first: Vec<String>,
    /// One for each core unless given.
    pub jobs: Option<usize>,
    pub debug: bool,
    pub explain: bool,
    /// Keeps what a problem's viewer needs.
    pub for_viewer: bool,
}

pub fn default_jobs() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn debug_limits(limits: Limits) -> Limits {
    Limits::new(limits.time * DEBUG_TIME_FACTOR, limits.memory * DEBUG_MEMORY_FACTOR, limits.output)
}

/// Whether an error ends the whole command, and not only the work on one problem or case.
pub fn is_fatal(error: &anyhow::Error) -> bool {
    error.is::<Cancelled>() || error.is::<MissingTool>()
}

pub fn error_message(error: &anyhow::Error) -> String {
    printable_lines(&format!("{error:#}"))
}

/// Judges one problem. Only a fatal error is an `Err`; any other becomes the result's obstacle.
pub fn judge_problem(builder: &Builder, root: &Root, name: &str, options: &Options) -> Result<ProblemResult> {
    let started = Instant::now();
    let mut result = ProblemResult { name: name.to_owned(), ..ProblemResult::default() };
    let prepared =
        prepare(builder, root, name, options, &mut result).map_err(|error| (Verdict::Unchecked, error));
    let judged = prepared.and_then(|prepared| {
        let toolkit =
            execute(builder, &prepared, options, &mut result).map_err(|e| (Verdict::JudgeError, e))?;
        Ok((prepared, toolkit))
    });
    let judged = match judged {
        Err((_, error)) if is_fatal(&error) => return Err(error),
        Err((verdict, error)) => {
            result.obstacle = Some((verdict, error_message(&error)));
            None
        }
        Ok(judged) => Some(judged),
    };
    result.elapsed = started.elapsed();
    (builder.sink)(Event::ProblemFinished(&result));

    let failure = result.cases.iter().position(|case| case.verdict().blames_solution());
    if let (Some((prepared, toolkit)), Some(index)) = (judged, failure)
        && options.explain
        && !options.debug
    {
        explain(builder, &prepared.problem, &toolkit, &prepared.cases[index], &result.cases[index].judgement);
    }
    Ok(result)
}

struct Prepared {
    problem: Problem,
    cases: Vec<Case>,
    best: Option<BestScores>,
}

/// Reads everything that the user may have got wrong, before anything is built.
fn prepare(
    builder: &Builder,
    root: &Root,
    name: &str,
    options: &Options,
    result: &mut ProblemResult,
) -> Result<Prepared> {
    let problem = options.overrides.load(root, name)?;
    Toolkit::check(&problem)?;
    let folder = options.case_folder.as_ref().unwrap_or(&problem.folder);
    let (cases, warnings) = problem.cases_in(folder)?;
    warnings.iter().for_each(|warning| (builder.sink)(Event::Warning(warning)));
    ensure!(
        !cases.is_empty(),
        "{} holds no cases; add one with `judge add`, or save NAME.in and NAME.out there",
        root.label(folder)
    );
    let mut cases = select(cases, &options.only)?;
    cases.sort_by_key(|case| !options.first.contains(&case.name));
    result.objective = problem.settings.objective;
    result.viewer = if options.for_viewer { problem.viewer()? } else { None };
    let best = result.objective.map(|_| BestScores::load(&problem)).transpose()?;
    Ok(Prepared { problem, cases, best })
}

/// The cases that the user named: each by its name, its file or its folder.
pub fn select(mut cases: Vec<Case>, wanted: &[String]) -> Result<Vec<Case>> {
    let mut chosen = vec![wanted.is_empty(); cases.len()];
    for typed in wanted {
        let folder = format!("{}/", typed.trim_end_matches('/'));
        let ways: [&dyn Fn(&Case) -> bool; 2] = [&|case| case.name == *typed, &|case| {
            case.name.starts_with(&folder) || case.input.ends_with(typed)
        }];
        let Some(matches) = ways.into_iter().find(|matches| cases.iter().any(matches)) else {
            match nearest(typed, cases.iter().map(|case| case.name.as_str())) {
                Some(near) => bail!("there is no case `{typed}`; did you mean `{near}`?"),
                None => bail!("there is no case `{typed}`"),
            }
        };
        cases.iter().zip(&mut chosen).for_each(|(case, chosen)| *chosen |= matches(case));
    }
    let mut chosen = chosen.into_iter();
    cases.retain(|_| chosen.next() == Some(true));
    Ok(cases)
}

/// Builds the solution. Its warnings and errors go to the reports; the errors also come back as plain text.
pub fn build_solution(
    builder: &Builder,
    problem: &Problem,
    profile: Profile,
) -> Result<Result<Program, String>> {
    let (program, printed) = match builder.build(&problem.solution, profile, problem.settings.edition)? {
        Built::Ready(program, warnings) => (Some(program), warnings),
        Built::Rejected(errors) => (None, errors),
    };
    if !printed.is_empty() {
        (builder.sink)(Event::CompilerOutput(&printed));
    }
    Ok(program.ok_or_else(|| printable_lines(anstream::adapter::strip_str(&printed).to_string().trim_end())))
}

fn execute(
    builder: &Builder,
    prepared: &Prepared,
    options: &Options,
    result: &mut ProblemResult,
) -> Result<Toolkit> {
    let Prepared { problem, cases, best } = prepared;
    let settings = &problem.settings;
    let mut profile = if options.debug { Profile::Debug } else { Profile::Plain };
    let mut solution = || {
        if let Some(program) = &options.program {
            return Ok(Ok(program.clone()));
        }
        if !options.debug && problem.is_solved_in_rust() {
            if let Some(program) = builder.already_built(&problem.solution, profile, settings.edition)? {
                return Ok(Ok(program));
            }
            profile = Profile::Quick;
        }
        build_solution(builder, problem, profile)
    };
    let (toolkit, solution) = Toolkit::build_beside(builder, problem, &Toolkit::JUDGING, &mut solution)?;
    let program = match solution {
        Ok(program) => program,
        Err(errors) => {
            let places = errors
                .lines()
                .filter_map(|line| line.trim_start().strip_prefix("--> ")?.rsplitn(3, ':').last());
            result.sources = places.map(|file| problem.root.path.join(file)).collect();
            result.obstacle = Some((Verdict::CompileError, errors));
            return Ok(toolkit);
        }
    };
    result.sources = program.sources.iter().map(|(_, path)| path.clone()).collect();

    let limits = if options.debug { debug_limits(settings.limits()) } else { settings.limits() };
    if options.debug {
        (builder.sink)(Event::Warning(
            "the debug build is slower, so it runs under wider limits than the problem's",
        ));
    }
    let names = cases.iter().map(|case| case.name.as_str()).collect();
    let plan = Plan { name: &problem.name, cases: names, limits, objective: settings.objective };
    (builder.sink)(Event::ProblemStarted(&plan));
    let schedule = Schedule {
        builder,
        problem,
        toolkit: &toolkit,
        program: &program,
        is_quick_build: profile == Profile::Quick,
        limits,
        jobs: options
            .jobs
            .unwrap_or_else(|| if cases.len() > 1 { default_jobs() } else { 1 })
            .min(cases.len()),
        best: best.as_ref(),
        keeps_texts: result.viewer.is_some(),
    };
    result.cases = schedule.run(cases)?;
    Ok(toolkit)
}
