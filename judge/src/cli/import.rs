//! `judge import`.

use super::options::Invocation;
use crate::import::{self, Format, Imported};
use crate::model::Status;
use crate::model::text::printable;
use crate::model::units::{self, counted};
use crate::problem::{Role, Root};
use crate::report::console::{self, BOLD, DIM, paint};
use anyhow::Result;
use clap::{Args, ValueHint};
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// A Kattis, ICPC or Polygon package, or plain cases: a folder or a zip file
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    /// The name of the problem; plain cases may join one that exists [default: the package's]
    #[arg(long)]
    name: Option<String>,
}

pub fn main(arguments: &Arguments, invocation: &Invocation) -> Result<Status> {
    let root = Root::find_or_here()?;
    console::status("importing");
    let imported = import::import(&root, &arguments.path, arguments.name.as_deref())?;
    console::clear_status();
    let Imported { problem, folder, left_out, warnings, .. } = &imported;

    let kind = match imported.format {
        Format::Kattis => "a Kattis package",
        Format::Polygon => "a Polygon package",
        Format::Plain => "plain cases",
    };
    let place =
        if std::env::current_dir()? == root.path { root.label(folder) } else { folder.display().to_string() };
    console::out(format_args!(
        "{}: imported {kind} into {}/",
        paint(BOLD, printable(&problem.name)),
        printable(place)
    ));
    let mut facts = vec![counted(imported.cases, "case")];
    let mut helpers = Vec::new();
    if *folder == problem.folder {
        facts.extend([
            units::time_limit(problem.settings.time_limit),
            units::size(problem.settings.memory_limit),
        ]);
        helpers.extend(
            Role::ALL.into_iter().flat_map(|role| problem.helpers(role)).filter_map(|path| path.file_name()),
        );
        facts.extend(helpers.iter().map(|name| printable(name.as_encoded_bytes())));
    }
    console::out(format_args!("  {}", facts.join(" · ")));
    if !left_out.is_empty() {
        console::out("not carried over:");
        left_out.iter().for_each(|item| console::out(format_args!("  {}", printable(item))));
    }
    warnings.iter().for_each(|warning| console::warning(&printable(warning)));
    if !helpers.is_empty() {
        console::out(
            "None of the package's programs has run yet. They run with your rights when you judge this problem.",
        );
    }

    let step = |what: &str, words: &[&str]| {
        console::out(format_args!("{} {}", paint(DIM, what), invocation.command(words)))
    };
    if problem.solution.exists() {
        step("judge it:", &["run", &problem.name]);
    } else {
        step("start a solution:", &["new", &problem.name]);
        step("or judge a file: ", &["run", &problem.name, "--solution", "FILE"]);
    }
    Ok(Status::Success)
}
