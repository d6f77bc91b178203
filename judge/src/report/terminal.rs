//! The report for people.

use super::console::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW, paint, verdict_style};
use super::{detail, summary};
use crate::model::text::printable;
use crate::model::units::{self, counted};
use crate::model::{CaseResult, Event, Finding, Judgement, Objective, Plan, ProblemResult, Verdict};
use std::sync::Mutex;
use std::time::Duration;
use unicode_width::UnicodeWidthStr;

/// Later failures get one line each, so that the first does not scroll away.
const DETAILED_FAILURES: usize = 3;
const WIDEST_NAME: usize = 32;
const INDENT: &str = "      ";

#[derive(Default)]
pub struct Terminal {
    /// The words of the rerun command that come before and after the problem and the case.
    /// Without them, only warnings and errors are shown.
    rerun: Option<(Vec<String>, Vec<String>)>,
    current: Mutex<Current>,
}

#[derive(Default)]
struct Current {
    problem: String,
    name_width: usize,
    time_limit: Duration,
    objective: Option<Objective>,
    failures: usize,
}

impl Terminal {
    /// A full report, whose rerun commands are `BEFORE PROBLEM --case CASE AFTER`.
    pub fn new(before: Vec<String>, after: Vec<String>) -> Self {
        Self { rerun: Some((before, after)), current: Mutex::default() }
    }

    /// Leaves standard output to another report.
    pub fn quiet() -> Self {
        Self::default()
    }

    pub fn show(&self, event: Event) {
        let current = &mut *self.current.lock().expect("reports do not panic");
        match event {
            Event::Warning(message) => console::warning(message),
            Event::Busy(work) => console::status(work),
            Event::Stressing { rounds, elapsed } => console::status(&units::pace(rounds, elapsed)),
            Event::Shrinking { bytes } => {
                console::status(&format!("shrinking: {} so far", counted(bytes, "byte")))
            }
            Event::CompilerOutput(text) => console::compiler_output(text),
            Event::ProblemStarted(plan) => {
                console::start_progress(plan.cases.len());
                *current = Current::of(plan);
                self.print(|| heading(plan));
            }
            Event::CaseFinished(case) => {
                console::advance_progress();
                self.print(|| self.case(current, case));
            }
            Event::ProblemFinished(result) => {
                console::clear_status();
                match &result.obstacle {
                    Some((Verdict::CompileError, _)) | None => {}
                    Some((_, message)) => console::error(message),
                }
                self.print(|| closing(result));
            }
            Event::Explained { case, finding } => {
                console::clear_status();
                finding.into_iter().for_each(|finding| self.print(|| explanation(case, finding)));
            }
        }
    }

    fn print(&self, text: impl FnOnce() -> String) {
        if self.rerun.is_some() {
            console::out(text());
        }
    }

    fn case(&self, current: &mut Current, case: &CaseResult) -> String {
        let line = current.case_line(case);
        if case.verdict() == Verdict::Accepted {
            return line;
        }
        // The output of an unchecked case is what the user ran it for.
        if case.verdict() == Verdict::Unchecked {
            return format!("{line}\n{}", Self::failure(&case.judgement));
        }
        current.failures += 1;
        if current.failures > DETAILED_FAILURES {
            return format!("{line}  {}", case.judgement.message);
        }
        format!(
            "{line}\n{}\n{}",
            Self::failure(&case.judgement),
            self.rerun_line(&current.problem, &case.name)
        )
    }

    /// The message of a judgement and its details, indented.
    pub fn failure(judgement: &Judgement) -> String {
        let lines = [paint(BOLD, &judgement.message)].into_iter().chain(detail::lines(&judgement.detail));
        lines.map(|line| format!("{INDENT}{line}")).collect::<Vec<_>>().join("\n")
    }

    pub fn rerun_line(&self, problem: &str, case: &str) -> String {
        let (before, after) = self.rerun.clone().unwrap_or_default();
        let choice = if case.starts_with('-') {
            vec![format!("--case={case}")]
        } else {
            vec!["--case".into(), case.into()]
        };
        let command = console::shell_command([before, vec![problem.to_owned()], choice, after].concat());
        format!("{INDENT}{} {command}", paint(DIM, "rerun:"))
    }

    /// The last line of a run of several problems.
    pub fn conclude(&self, results: &[ProblemResult]) {
        let failed = results.iter().filter(|result| result.verdict() != Verdict::Accepted);
        let failed: Vec<String> =
            failed.map(|result| format!("{} {}", printable(&result.name), result.verdict())).collect();
        let counts =
            format!("{} of {} accepted", results.len() - failed.len(), counted(results.len(), "problem"));
        self.print(|| match failed.is_empty() {
            true => paint(GREEN.bold(), counts),
            false => format!("{}: {}", paint(RED.bold(), counts), failed.join(", ")),
        });
    }
}

impl Current {
    fn of(plan: &Plan) -> Self {
        let widest = plan.cases.iter().map(|name| printable(name).width()).max().unwrap_or(0);
        let (problem, name_width) = (plan.name.to_owned(), widest.min(WIDEST_NAME));
        Self { problem, name_width, time_limit: plan.limits.time, objective: plan.objective, failures: 0 }
    }

    fn case_line(&self, case: &CaseResult) -> String {
        let name = printable(&case.name);
        let padding = self.name_width.saturating_sub(name.width());
        let time_style = if case.usage.cpu > self.time_limit / 2 { YELLOW } else { DIM };
        let mut line = format!(
            "  {} {name}{:padding$} {} {}",
            paint(verdict_style(case.verdict()), format_args!("{:3}", case.verdict())),
            "",
            paint(time_style, format_args!("{:>8}", units::time(case.usage.cpu))),
            paint(DIM, format_args!("{:>10}", units::memory(case.usage.memory))),
        );
        if let (Some(objective), Some(score)) = (self.objective, case.judgement.score) {
            line += &format!("  score {:>5}", units::score(score));
            if let Some(change) = case.score_change() {
                let style = if change == 0.0 {
                    DIM
                } else if objective.prefers(change, 0.0) {
                    GREEN
                } else {
                    RED
                };
                line += &paint(style, format_args!(" ({})", units::score_change(change)));
            }
        }
        line
    }
}

fn heading(plan: &Plan) -> String {
    let mut facts = vec![
        counted(plan.cases.len(), "case"),
        units::time_limit(plan.limits.time),
        units::size(plan.limits.memory),
    ];
    facts.extend(plan.objective.map(|objective| match objective {
        Objective::Min => "lower is better".to_owned(),
        Objective::Max => "higher is better".to_owned(),
    }));
    format!("{}  {}", paint(BOLD, printable(plan.name)), paint(DIM, facts.join(" · ")))
}

fn closing(result: &ProblemResult) -> String {
    let verdict = paint(verdict_style(result.verdict()), result.verdict());
    format!("{verdict} {}: {}", paint(BOLD, printable(&result.name)), summary::parts(result).join(" · "))
}

fn explanation(case: &str, finding: &Finding) -> String {
    let Finding { message, source, callers } = finding;
    let mut lines = vec![
        format!(
            "{} case {}, run again with overflow checks and debug assertions:",
            paint(CYAN.bold(), "explain:"),
            printable(case)
        ),
        format!("  {}", paint(BOLD, format_args!("{message} at {}:{}", source.file, source.line))),
        format!("  {}", detail::source_line(source)),
    ];
    for caller in callers {
        lines.push(format!("  {}", paint(DIM, format_args!("called from {}:{}", caller.file, caller.line))));
        lines.push(format!("  {}", detail::source_line(caller)));
    }
    lines.join("\n")
}
