//! `judge add`.

use super::options::Invocation;
use crate::exec::{Cancel, ScratchFile, defer_interrupts};
use crate::model::text::printable;
use crate::model::units::{GIB, size};
use crate::model::{Event, Judgement, Status};
use crate::problem::{CleanText, Problem, Role, Root};
use crate::report::Terminal;
use crate::report::console::{self, BOLD, DIM, paint};
use crate::run::{self, Station, Toolkit};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, ValueHint};
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

const LARGEST_FILE: u64 = 4 * GIB;
/// A terminal silently drops the rest of a line that is longer.
const LONGEST_TYPED_LINE: usize = 4095;

#[derive(Clone, Copy, ValueEnum)]
enum Answerer {
    Brute,
}

#[derive(Args)]
pub struct Arguments {
    problem: String,
    /// The name of the case [default: the next number]
    case: Option<String>,
    /// The input; `-` is standard input [default: pasted, or piped in]
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// The expected output; `-` is standard input [default: pasted]
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Let a program of the problem's give the expected output
    #[arg(long, value_enum, value_name = "PROGRAM", conflicts_with = "output")]
    from: Option<Answerer>,
    /// Replace a case of the same name
    #[arg(long)]
    force: bool,
}

pub fn main(arguments: &Arguments, invocation: &Invocation) -> Result<Status> {
    let root = Root::find()?;
    let problem = Problem::load(&root, &root.resolve(&arguments.problem)?)?;
    let name = match &arguments.case {
        Some(name) => name.strip_suffix(".in").unwrap_or(name).to_owned(),
        None => problem.next_case_name("")?,
    };
    check_before_reading(arguments, &problem, &name)?;

    let terminal = Terminal::quiet();
    let sink = |event: Event| terminal.show(event);
    let builder = run::builder(&root, &Cancel::default(), &sink)?;
    let desk = builder.runner()?;
    let (input, expected) = (desk.scratch_file("input")?, desk.scratch_file("expected")?);
    let standard_input = Path::new("-");
    let length =
        receive(&problem, arguments.input.as_deref().unwrap_or(standard_input), "the input", "", &input)?;
    ensure!(length > 0 || arguments.input.is_some(), "the input is empty, so nothing was saved");

    let mut from_brute = arguments.from.is_some();
    let mut has_answer = from_brute || arguments.output.is_some();
    if let Some(file) = &arguments.output {
        receive(&problem, file, "the expected output", "", &expected)?;
    } else if !from_brute && io::stdin().is_terminal() && !problem.has(Role::Interactor) {
        let otherwise = if problem.has(Role::Brute) {
            " (nothing lets the brute force answer)"
        } else {
            " (nothing for none)"
        };
        let pasted = receive(&problem, standard_input, "the expected output", otherwise, &expected)? > 0;
        from_brute = !pasted && problem.has(Role::Brute);
        has_answer = pasted || from_brute;
    }

    let _tidy_exit = defer_interrupts();
    let roles = if from_brute { &[Role::Validator, Role::Brute][..] } else { &[Role::Validator] };
    let toolkit = Toolkit::build(&builder, &problem, roles)?;
    let station = Station::new(&toolkit, &builder.scratch, &builder.cancel)?;
    let mut failure = station.validate(&name, &input.path)?;
    if from_brute && failure.is_none() {
        console::status("the brute force is answering");
        failure = station.answer(&input.path, problem.settings.helper_limits(), &expected)?;
    }
    console::clear_status();
    if let Some(failure) = failure {
        return Ok(refuse(&failure));
    }

    let answer = has_answer.then(|| expected.reader());
    let case = match arguments.case {
        Some(_) => problem.save_case(&name, input.reader(), answer, arguments.force)?,
        None => problem.save_case_near(&name, input.reader(), answer)?,
    };
    let files: Vec<String> =
        [&case.input].into_iter().chain(&case.expected).map(|path| root.label(path)).collect();
    console::out(format_args!("saved {}", printable(files.join(" and "))));
    if !has_answer && !problem.judges_itself() {
        console::warning("the case has no expected output, so it will be UNCHECKED");
    }
    console::out(format_args!(
        "{} {}",
        paint(DIM, "judge it:"),
        invocation.command(&["run", &problem.name, "--case", &case.name])
    ));
    Ok(Status::Success)
}

/// Refuses what can be refused before the user has pasted anything.
fn check_before_reading(arguments: &Arguments, problem: &Problem, name: &str) -> Result<()> {
    if arguments.force { problem.files_of_case(name).map(drop) } else { problem.check_new_case(name) }?;
    let is_standard = |file: &Path| file == Path::new("-");
    let both_standard = arguments.input.as_deref().is_none_or(is_standard)
        && arguments.output.as_deref().is_some_and(is_standard);
    ensure!(
        !both_standard || io::stdin().is_terminal(),
        "only one of --input and --output can come from standard input"
    );
    ensure!(
        arguments.from.is_none() || problem.has(Role::Brute),
        "there is no brute force; write {}/brute.rs (or .cpp, .py)",
        problem.root.label(&problem.folder)
    );
    Ok(())
}

/// Copies a file, piped text or pasted text into scratch, cleaned, and returns its length.
fn receive(problem: &Problem, file: &Path, what: &str, otherwise: &str, into: &ScratchFile) -> Result<u64> {
    let cannot_read = || format!("cannot read {what} from {}", file.display());
    let source: Box<dyn Read> = if file != Path::new("-") {
        Box::new(File::open(file).with_context(cannot_read)?)
    } else if io::stdin().is_terminal() {
        Box::new(io::Cursor::new(prompt(what, otherwise)?))
    } else {
        Box::new(io::stdin())
    };
    let source = if problem.settings.cleans_text() {
        Box::new(CleanText::new(source).with_context(cannot_read)?)
    } else {
        source
    };
    into.fill(source.take(LARGEST_FILE + 1)).with_context(cannot_read)?;
    let length = into.path.metadata()?.len();
    ensure!(length <= LARGEST_FILE, "{what} in {} is larger than {}", file.display(), size(LARGEST_FILE));
    Ok(length)
}

fn prompt(what: &str, otherwise: &str) -> Result<Vec<u8>> {
    console::err(format_args!(
        "{}{otherwise}, then press Ctrl-D:",
        paint(BOLD, format_args!("Paste {what}"))
    ));
    let mut text = Vec::new();
    let mut line = [0; 2 * LONGEST_TYPED_LINE];
    // A terminal hands over a line at a time; only Ctrl-D makes it hand over less.
    while let length @ 1.. = io::stdin().read(&mut line)? {
        text.extend(&line[..length]);
        if line[length - 1] != b'\n' {
            break;
        }
    }
    ensure!(
        text.split(|&byte| byte == b'\n').all(|line| line.len() < LONGEST_TYPED_LINE),
        "the terminal cut a long line short, so nothing was saved; give a file, or pipe the text in"
    );
    if text.last().is_some_and(|&byte| byte != b'\n') {
        text.push(b'\n');
        console::err("");
    }
    Ok(text)
}

fn refuse(failure: &Judgement) -> Status {
    console::error("nothing was saved (JE)");
    console::err(Terminal::failure(failure));
    Status::Inconclusive
}
