//! What a run tells its reports as it goes.

use super::{CaseResult, Finding, Limits, Objective, ProblemResult};
use std::time::Duration;

/// A problem that is about to be judged.
pub struct Plan<'a> {
    pub name: &'a str,
    pub cases: Vec<&'a str>,
    pub limits: Limits,
    pub objective: Option<Objective>,
}

pub enum Event<'a> {
    Warning(&'a str),
    /// Slow work has begun, such as a build.
    Busy(&'a str),
    /// Warnings or errors, with the compiler's own colours.
    CompilerOutput(&'a str),
    ProblemStarted(&'a Plan<'a>),
    /// Cases arrive in the order of the plan.
    CaseFinished(&'a CaseResult),
    ProblemFinished(&'a ProblemResult),
    Stressing {
        rounds: u64,
        elapsed: Duration,
    },
    /// With the length of the smallest failing input so far.
    Shrinking {
        bytes: usize,
    },
    /// The end of the rerun of a failing case in the debug build.
    Explained {
        case: &'a str,
        finding: Option<&'a Finding>,
    },
}

/// Receives events, from any thread.
pub type Sink<'a> = &'a (dyn Fn(Event) + Sync);
