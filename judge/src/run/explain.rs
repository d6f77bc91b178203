//! Reruns a failing case in the debug build, to find the line at fault.

use super::{Station, Toolkit, Trial, debug_limits};
use crate::build::{Builder, Built, Profile};
use crate::check::trace_panic;
use crate::model::{Event, Finding, Judgement, Verdict};
use crate::problem::{Case, Problem, Role};
use anyhow::Result;

/// Reports a panic that the verdict has not already shown. Nothing that goes wrong here is worth a word.
pub fn explain(builder: &Builder, problem: &Problem, toolkit: &Toolkit, case: &Case, judgement: &Judgement) {
    if !problem.is_solved_in_rust() {
        return;
    }
    let finding = find(builder, problem, toolkit, case, judgement.verdict).ok().flatten();
    let is_news = |found: &Finding| {
        judgement.detail.source.as_ref() != Some(&found.source) || !found.callers.is_empty()
    };
    (builder.sink)(Event::Explained { case: &case.name, finding: finding.filter(is_news).as_ref() });
}

fn find(
    builder: &Builder,
    problem: &Problem,
    toolkit: &Toolkit,
    case: &Case,
    verdict: Verdict,
) -> Result<Option<Finding>> {
    let Built::Ready(program, _) =
        builder.build(&problem.solution, Profile::Debug, problem.settings.edition)?
    else {
        return Ok(None);
    };
    (builder.sink)(Event::Busy(&format!("rerunning {} with overflow checks", case.name)));
    let mut limits = debug_limits(problem.settings.limits());
    // An overflow that causes an endless loop comes early, and a slow solution stays slow.
    if verdict == Verdict::TimeLimit {
        limits = limits.with_time(problem.settings.time_limit);
        limits.wall = limits.time;
    }
    let station = Station::new(toolkit, &builder.scratch, &builder.cancel)?;
    let (_, outcome) = station.judge(Trial { program: &program, case, limits, detailed: false })?;
    // Once an interactor has rejected and gone, any solution panics at its next read.
    let is_aftermath = |found: &Finding| {
        problem.has(Role::Interactor)
            && verdict == Verdict::WrongAnswer
            && !found.message.contains("overflow")
    };
    Ok(trace_panic(&program, &outcome.stderr).filter(|found| !outcome.succeeded() && !is_aftermath(found)))
}
