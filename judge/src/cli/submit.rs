//! `judge submit`.

use super::options::Invocation;
use crate::exec::{Cancel, defer_interrupts};
use crate::model::text::printable;
use crate::model::{Event, Status};
use crate::problem::{Problem, Root, SETTINGS_FILE};
use crate::report::console::{self, BOLD, DIM, GREEN, RED, YELLOW, paint};
use crate::run;
use crate::submit::remote::{self, Ruling};
use crate::submit::{self, Choices, Mark, Method, Step, Submission, desktop};
use anyhow::{Result, anyhow, ensure};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use std::io::{self, IsTerminal};
use std::sync::Mutex;

#[derive(Args)]
pub struct Arguments {
    /// The problem whose solution to submit
    problem: String,
    /// spoj, codeforces, atcoder, cses, kattis, domjudge, or one of your own [default: from problem.toml]
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
    /// Only check the solution
    #[arg(long)]
    dry_run: bool,
    /// Send without asking
    #[arg(long, short)]
    yes: bool,
    /// What Kattis or DOMjudge calls the problem [default: from its URL, or else its name]
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    id: Option<String>,
    /// The contest on Kattis or DOMjudge [default: from the URL or the site's settings]
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    contest: Option<String>,
}

pub fn main(arguments: &Arguments, invocation: &Invocation) -> Result<Status> {
    let root = Root::find()?;
    let problem = Problem::load(&root, &root.resolve(&arguments.problem)?)?;
    let choices = Choices {
        site: arguments.site.clone(),
        problem: arguments.id.clone(),
        contest: arguments.contest.clone(),
    };
    let submission = Submission::new(problem, choices)?;

    let status = check(&submission, invocation)?;
    if status != Status::Success {
        let (style, why) = match status {
            Status::SolutionAtFault => (RED, "a check failed"),
            _ => (YELLOW, "the cases could not confirm the solution"),
        };
        say(format_args!("{} {why}", paint(style.bold(), "nothing was sent:")));
        return Ok(status);
    }
    if arguments.dry_run {
        say(format_args!("{} nothing was sent, as this is a dry run", paint(GREEN.bold(), "ready:")));
        return Ok(status);
    }
    match submission.site.method {
        Method::Browser => hand_over(&submission),
        Method::Kattis | Method::Clics => send(&submission, arguments.yes),
    }
}

/// Prints a line that ends the work that the status line was about.
fn say(line: impl std::fmt::Display) {
    console::clear_status();
    console::out(line);
}

fn check(submission: &Submission, invocation: &Invocation) -> Result<Status> {
    let site = &submission.site;
    let mut facts: Vec<String> = site.rust.iter().map(|version| format!("Rust {version}")).collect();
    facts.push(format!("edition {}", submission.edition));
    facts.extend((!site.flags.is_empty()).then(|| printable(site.flags.join(" "))));
    let heading = printable(format!("{} for {}", submission.label(), site.name));
    say(format_args!("{}  {}", paint(BOLD, heading), paint(DIM, facts.join(" · "))));

    let _tidy_exit = defer_interrupts();
    let terminal = invocation.terminal(Vec::new());
    let sink = |event: Event| terminal.show(event);
    let builder = run::builder(&submission.problem.root, &Cancel::default(), &sink)?;
    let status = submit::check(&builder, submission, &show_step)?;
    builder.cancel.check()?;
    Ok(status)
}

fn show_step(step: &Step) {
    let (style, mark) = match step.mark {
        Mark::Passed => (GREEN, "ok"),
        Mark::Unsure => (YELLOW, "?"),
        Mark::Failed => (RED, "no"),
    };
    let mark = paint(style.bold(), format_args!("{mark:3}"));
    say(format_args!("  {mark} {:8}{}", step.subject, printable(&step.text)));
    for hint in &step.hints {
        say(format_args!("{:14}{}", "", paint(DIM, printable(hint))));
    }
}

fn warn_if_stale(submission: &Submission) {
    if submission.is_stale() {
        let label = submission.label();
        console::warning(&format!(
            "{label} has changed since it was read; this is the version that was checked"
        ));
    }
}

fn hand_over(submission: &Submission) -> Result<Status> {
    let line = |what: &str, text: String| say(format_args!("  {} {}", paint(DIM, what), printable(text)));
    warn_if_stale(submission);
    say(paint(
        BOLD,
        printable(format!("Finish on {}, which takes no submissions from programs:", submission.site.name)),
    ));
    let file = submission.checked_file()?;
    let source = match desktop::clipboard_tools().as_slice() {
        _ if desktop::copy(&submission.source) => "is on the clipboard".to_owned(),
        [] => file.display().to_string(),
        tools => format!("{} (not copied: that needs a working {})", file.display(), tools.join(" or ")),
    };
    line("source  ", source);
    let page = match &submission.location {
        Some(location) => {
            let page = location.submit_page.as_ref().unwrap_or(&location.page);
            format!("{page}{}", if desktop::open(page) { " (opened in your browser)" } else { "" })
        }
        None => {
            let file = submission.problem.root.label(&submission.problem.folder.join(SETTINGS_FILE));
            format!("not known: {file} has no `url` on {}", submission.site.name)
        }
    };
    line("page    ", page);
    line("language", submission.language());
    Ok(Status::Success)
}

fn send(submission: &Submission, confirmed: bool) -> Result<Status> {
    ensure!(
        confirmed || io::stdin().is_terminal(),
        "nothing was sent: there is no terminal to ask for a confirmation; pass --yes"
    );
    let latest = Mutex::new(String::new());
    let sink = |event: Event| match event {
        Event::Warning(message) => console::warning(message),
        Event::Busy(stage) => show_stage(stage, &mut latest.lock().expect("printing does not panic")),
        _ => {}
    };
    let unsent = |error: anyhow::Error| anyhow!("{error:#}\nnothing was submitted");
    let mut remote = remote::connect(submission, &sink).map_err(unsent)?;
    warn_if_stale(submission);
    let errand = printable(format!("{} to {}", submission.label(), remote.destination()));
    if !confirmed && console::confirm(&format!("Send {errand}?"), false) != Some(true) {
        say("nothing was sent");
        return Ok(Status::Inconclusive);
    }
    remote.log_in().map_err(|failure| unsent(failure.into()))?;

    // A first Ctrl-C waits for the reply, so that the user learns whether the submission arrived.
    let _tidy_exit = defer_interrupts();
    say(format_args!("sending {errand}"));
    let id = match remote::send(&*remote, submission) {
        Ok(id) => id,
        // Printed here, as an `Err` is not shown after Ctrl-C.
        Err(error) => {
            console::error(&error.to_string());
            return Ok(Status::Inconclusive);
        }
    };
    say(format_args!("received as {}", remote.receipt(&id)));
    let ruling = remote::follow(&*remote, &id, submission.site.wait, &sink)?;
    show_ruling(&ruling, &submission.site.name);
    Ok(ruling.status)
}

/// A terminal gets a status line, and a log gets one line for each change.
fn show_stage(stage: &str, latest: &mut String) {
    if io::stderr().is_terminal() {
        console::status(stage);
    } else if stage != latest {
        console::err(printable(stage));
        *latest = stage.to_owned();
    }
}

fn show_ruling(ruling: &Ruling, site: &str) {
    ruling.feedback.iter().for_each(|line| say(format_args!("      {line}")));
    let style = match ruling.status {
        Status::Success => GREEN,
        Status::SolutionAtFault => RED,
        _ => YELLOW,
    };
    let facts: String = ruling.facts.iter().map(|fact| format!(" · {fact}")).collect();
    say(format_args!("{} on {}{facts}", paint(style.bold(), &ruling.name), printable(site)));
}
