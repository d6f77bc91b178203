//! `judge new`.

use super::options::Invocation;
use crate::import::starting_source;
use crate::model::Status;
use crate::model::text::printable;
use crate::problem::{Problem, Root};
use crate::report::console::{self, DIM, paint};
use anyhow::{Result, ensure};
use clap::Args;

#[derive(Args)]
pub struct Arguments {
    /// The name of the problem
    problem: String,
}

pub fn main(arguments: &Arguments, invocation: &Invocation) -> Result<Status> {
    let name = arguments.problem.strip_suffix(".rs").unwrap_or(&arguments.problem);
    let root = Root::find_or_here()?;
    let [solution, folder] =
        [root.solution(name), root.case_folder(name)].map(|path| printable(root.label(&path)));
    // An imported problem may name the files to read and write.
    let settings = Problem::load(&root, name).map(|problem| problem.settings).unwrap_or_default();
    let source = starting_source(&settings);
    ensure!(root.add_solution(name, &source)?, "{solution} exists, and is left as it is");
    let elsewhere = if std::env::current_dir()? == root.path {
        String::new()
    } else {
        format!(" in {}", root.path.display())
    };
    console::out(format_args!("made {solution} and {folder}/{}", printable(elsewhere)));
    console::out(format_args!("{} {}", paint(DIM, "add a case:"), invocation.command(&["add", name])));
    console::out(format_args!("{} {}", paint(DIM, "judge it:  "), invocation.command(&["run", name])));
    Ok(Status::Success)
}
