//! `judge stress` and `judge shrink`.

use super::options::{Invocation, Judging};
use crate::build::Profile;
use crate::exec::{Cancel, defer_interrupts};
use crate::model::text::printable;
use crate::model::units::{self, counted};
use crate::model::{Event, Judgement, Status};
use crate::problem::{Case, Problem, Role, Root, read_text};
use crate::report::Terminal;
use crate::report::console::{self, BOLD, DIM, GREEN, paint, verdict_style};
use crate::run::{self, Toolkit};
use crate::stress::{self, Budget, Ending, Failure, Lab, Reading, Round, Shrunk, skeleton};
use anyhow::{Result, bail, ensure};
use clap::Args;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

const DEFAULT_TIME: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct StressArguments {
    problem: String,
    /// Stop after N rounds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Stop looking after this long [default: 30s, or no limit with --runs]
    #[arg(long, value_name = "TIME", value_parser = units::parse_duration)]
    time: Option<Duration>,
    /// Repeat the run that printed this seed [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write skeletons for a missing gen and brute, without asking
    #[arg(long)]
    init: bool,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
pub struct ShrinkArguments {
    problem: String,
    /// A stored case on which the solution fails
    case: String,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
struct Shared {
    /// Stop shrinking after this long
    #[arg(long, value_name = "TIME", value_parser = units::parse_duration, default_value = "30s")]
    shrink_time: Duration,
    #[command(flatten)]
    judging: Judging,
}

/// What both commands have once everything is built.
struct Session<'a> {
    lab: Lab<'a>,
    shared: &'a Shared,
    terminal: &'a Terminal,
}

pub fn stress(arguments: &StressArguments, invocation: &Invocation) -> Result<Status> {
    let problem = arguments.shared.load(&arguments.problem)?;
    let missing = skeleton::missing(&problem);
    if !missing.is_empty() {
        return offer_skeletons(&problem, &missing, arguments.init, invocation);
    }
    // Small enough for a generator that reads its seed into a C `int`.
    let seed = arguments.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
    let time = arguments.time.or(arguments.runs.is_none().then_some(DEFAULT_TIME));
    let jobs = arguments.shared.judging.jobs().unwrap_or_else(run::default_jobs);
    arguments.shared.with_session(&problem, &problem.next_case_name("stress-")?, invocation, |session| {
        let facts = format!("stress test · --seed {seed} · {}", counted(jobs, "worker"));
        console::out(format_args!("{}  {}", paint(BOLD, printable(&problem.name)), paint(DIM, facts)));
        let searched = stress::search(&session.lab, seed, &Budget { runs: arguments.runs, time }, jobs)?;
        console::clear_status();
        let pace = units::pace(searched.rounds, searched.elapsed);
        match searched.found {
            Some((round, Reading::Failed(failure))) => {
                announce(&failure.judgement, &format!("{} · {pace}", describe(round)));
                if let Some(brute) = skeleton::unedited(&problem) {
                    bail!(
                        "{} is still the skeleton, so its answer proves nothing; edit it",
                        problem.root.label(&brute)
                    );
                }
                session.shrink_and_save(failure, round.seed, Some(round.size))
            }
            Some((round, Reading::Broken(judgement))) => Ok(give_up(&judgement, &describe(round))),
            Some((_, Reading::Passed)) | None => {
                console::out(format_args!("{} in {pace}", paint(GREEN.bold(), "no failure")));
                if let Some(brute) = skeleton::unedited(&problem) {
                    console::warning(&format!("{} is still the skeleton", problem.root.label(&brute)));
                }
                Ok(Status::Success)
            }
        }
    })
}

pub fn shrink(arguments: &ShrinkArguments, invocation: &Invocation) -> Result<Status> {
    let problem = arguments.shared.load(&arguments.problem)?;
    let folder = problem.root.label(&problem.folder);
    let cases = run::select(problem.cases_in(&problem.folder)?.0, std::slice::from_ref(&arguments.case))?;
    let [case] = &cases[..] else { bail!("`{}` names {} cases; choose one", arguments.case, cases.len()) };
    ensure!(
        !skeleton::missing(&problem).contains(&Role::Brute) && skeleton::unedited(&problem).is_none(),
        "a smaller input needs an answer: write {folder}/brute.rs, or a checker"
    );
    ensure!(
        problem.has(Role::Validator) || problem.has(Role::Generator),
        "a smaller input must be known to be valid: write {folder}/validator.rs"
    );
    let mut name = format!("{}-small", case.name);
    if !problem.files_of_case(&name)?.is_empty() {
        name = problem.next_case_name(&format!("{name}-"))?;
    }
    arguments.shared.with_session(&problem, &name, invocation, |session| {
        let place = format!("on case {}", printable(&case.name));
        match session.lab.try_stored(case)? {
            Reading::Failed(failure) => {
                announce(&failure.judgement, &place);
                session.shrink_and_save(failure, 0, None)
            }
            Reading::Broken(judgement) => Ok(give_up(&judgement, &place)),
            Reading::Passed => {
                console::out(format_args!("the solution is accepted {place}, so there is nothing to shrink"));
                Ok(Status::Success)
            }
        }
    })
}

fn describe(round: Round) -> String {
    format!("in round {} (gen {} {})", round.index + 1, round.seed, round.size)
}

fn announce(judgement: &Judgement, place: &str) {
    console::out(format_args!("{} {place}", paint(verdict_style(judgement.verdict), judgement.verdict)));
}

fn give_up(judgement: &Judgement, place: &str) -> Status {
    announce(judgement, place);
    console::out(Terminal::failure(judgement));
    Status::Inconclusive
}

fn offer_skeletons(
    problem: &Problem,
    missing: &[Role],
    unasked: bool,
    invocation: &Invocation,
) -> Result<Status> {
    let paths: Vec<String> =
        missing.iter().map(|&role| printable(problem.root.label(&skeleton::path(problem, role)))).collect();
    let paths = paths.join(" and ");
    let question = format!("A stress test needs {paths}. Start from a working skeleton?");
    ensure!(
        unasked || console::confirm(&question, true) == Some(true),
        "a stress test needs {paths}; `{}` writes a working skeleton",
        invocation.command(&["stress", &problem.name, "--init"])
    );
    missing.iter().try_for_each(|&role| skeleton::write(problem, role))?;
    console::out(format_args!("made {paths}, for a sum of n numbers"));
    console::out(format_args!(
        "fit the marked part to this problem, then: {}",
        invocation.command(&["stress", &problem.name])
    ));
    // Nothing was tested, which only `--init` expects.
    Ok(if unasked { Status::Success } else { Status::Inconclusive })
}

impl Shared {
    fn load(&self, typed: &str) -> Result<Problem> {
        let root = Root::find()?;
        let problem = self.judging.overrides()?.load(&root, &root.resolve(typed)?)?;
        Toolkit::check(&problem)?;
        Ok(problem)
    }

    fn with_session(
        &self,
        problem: &Problem,
        case_name: &str,
        invocation: &Invocation,
        work: impl FnOnce(&Session) -> Result<Status>,
    ) -> Result<Status> {
        let _tidy_exit = defer_interrupts();
        let terminal = &invocation.terminal(self.judging.rerun_flags());
        let sink = |event: Event| terminal.show(event);
        let builder = &run::builder(&problem.root, &Cancel::default(), &sink)?;
        // An interactor gives the verdict itself, so there a brute force has nobody to talk to.
        let is_useful = |role: &Role| *role != Role::Brute || !problem.has(Role::Interactor);
        let roles: Vec<Role> = Role::ALL.into_iter().filter(is_useful).collect();
        let (toolkit, solution) = Toolkit::build_beside(builder, problem, &roles, || {
            run::build_solution(builder, problem, Profile::Plain)
        })?;
        console::clear_status();
        let Ok(solution) = &solution else {
            console::out(format_args!(
                "{} {}: does not compile",
                paint(console::RED.bold(), "CE"),
                printable(&problem.name)
            ));
            return Ok(Status::SolutionAtFault);
        };
        let lab = Lab { builder, problem, toolkit: &toolkit, solution, case_name };
        if let Some((case, judgement)) = lab.disproof_of_brute()? {
            let place =
                format!("on case {}: the brute force and the stored answer disagree", printable(&case.name));
            return Ok(give_up(&judgement, &place));
        }
        work(&Session { lab, shared: self, terminal })
    }
}

impl Session<'_> {
    fn shrink_and_save(&self, first: Failure, seed: u64, size: Option<u32>) -> Result<Status> {
        let Lab { builder, problem, toolkit, .. } = self.lab;
        let before = first.input.len();
        let Shrunk { smallest: failure, unconfirmed, ending } =
            stress::shrink(&self.lab, first, seed, size, self.shared.shrink_time)?;
        console::clear_status();
        let reason = match ending {
            Ending::Finished => String::new(),
            Ending::NoValidator => {
                format!("; with {}/validator.rs it could be cut further", problem.root.label(&problem.folder))
            }
            Ending::OutOfTime => "; out of time (--shrink-time)".to_owned(),
            Ending::Interrupted => "; interrupted".to_owned(),
        };
        let progress = match failure.input.len() {
            after if after < before => format!("shrunk from {before} bytes to {after}"),
            after => format!("found nothing shorter than {}", counted(after, "byte")),
        };
        console::out(format_args!("{progress}{}", printable(reason)));
        console::out(Terminal::failure(&failure.judgement));
        if let Some(smaller) = unconfirmed {
            console::out(
                "a smaller input ran past a shorter time limit, and was not tried under the real one:",
            );
            self.save(&smaller, &format!("{}-unconfirmed", self.lab.case_name))?;
        }
        let case = self.save(&failure, self.lab.case_name)?;
        console::out(self.terminal.rerun_line(&problem.name, &case.name));
        if !self.shared.judging.no_explain {
            run::explain(builder, problem, toolkit, &case, &failure.judgement);
        }
        Ok(Status::SolutionAtFault)
    }

    fn save(&self, failure: &Failure, name: &str) -> Result<Case> {
        let problem = self.lab.problem;
        let (case, verb) = match self.stored_twin(failure)? {
            Some(twin) => (twin, "already stored as"),
            None => (problem.save_case_near(name, &failure.input[..], failure.expected.as_deref())?, "saved"),
        };
        console::out(format_args!("{verb} {}", printable(problem.root.label(&case.input))));
        Ok(case)
    }

    /// A case that already holds this input and answer.
    fn stored_twin(&self, failure: &Failure) -> Result<Option<Case>> {
        let holds = |path: &std::path::Path, bytes: &[u8]| {
            read_text(path, bytes.len() as u64).is_ok_and(|text| text.as_bytes() == bytes)
        };
        let is_twin = |case: &Case| {
            holds(&case.input, &failure.input)
                && failure
                    .expected
                    .as_ref()
                    .is_none_or(|answer| case.expected.as_ref().is_some_and(|path| holds(path, answer)))
        };
        Ok(self.lab.problem.cases_in(&self.lab.problem.folder)?.0.into_iter().find(is_twin))
    }
}
