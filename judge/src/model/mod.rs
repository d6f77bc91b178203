//! The values that the other modules pass to one another. Nothing here does any I/O.

mod event;
mod language;
mod outcome;
mod result;
mod settings;
pub mod text;
pub mod units;
mod verdict;

pub use event::{Event, Plan, Sink};
pub use language::Language;
pub use outcome::{Ending, Limits, Outcome, Stop};
pub use result::{
    CaseResult, CaseTexts, Detail, Diff, DiffRow, Excerpt, Finding, Judgement, ProblemResult, RowKind,
    SourceLine, Usage,
};
pub use settings::{Compare, Objective, Protocol, Settings};
pub use verdict::{Status, Verdict};
