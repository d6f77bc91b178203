//! `judge listen`.

use super::options::Invocation;
use crate::exec::{Cancel, defer_interrupts};
use crate::import::companion::{self, Arrival, Batches, Payload, Saved, Server};
use crate::model::Status;
use crate::model::text::printable;
use crate::model::units::{self, counted};
use crate::problem::Root;
use crate::report::console::{self, BOLD, DIM, YELLOW, paint};
use anyhow::Result;
use clap::Args;
use std::time::{Duration, Instant};

/// How soon Ctrl-C is noticed.
const TICK: Duration = Duration::from_millis(100);
/// How long `--once` waits for the next problem of a contest. The extension never sends one again.
const BATCH_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Arguments {
    /// The port to listen on; 0 is any free one [default: the first free one that the extension posts to]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// End after one problem, or one whole contest
    #[arg(long)]
    once: bool,
}

pub fn main(arguments: &Arguments, invocation: &Invocation) -> Result<Status> {
    let root = Root::find_or_here()?;
    // A problem that has been answered must be saved, even after Ctrl-C.
    let _tidy_exit = defer_interrupts();
    let server = Server::start(arguments.port)?;
    announce(&server, &root);

    let mut desk = Desk {
        root,
        invocation,
        batches: Batches::default(),
        last_problem: Instant::now(),
        status: Status::Success,
    };
    while !(Cancel::interrupted() || arguments.once && desk.is_done()) {
        server.next(TICK).into_iter().for_each(|arrival| desk.take(arrival));
    }
    server.close().for_each(|arrival| desk.take(arrival));
    if arguments.once && desk.batches.awaited() > 0 {
        console::error(&format!(
            "{} of the contest did not come; send it again",
            counted(desk.batches.awaited(), "problem")
        ));
        return Ok(Status::Inconclusive);
    }
    Ok(desk.status)
}

fn announce(server: &Server, root: &Root) {
    let addresses: Vec<String> = server.addresses.iter().map(ToString::to_string).collect();
    console::out(format_args!("listening on {}", addresses.join(" and ")));
    console::out(format_args!("problems go to {}", printable(root.path.display().to_string())));
    if !server.is_on_usual_port() {
        console::out(format_args!(
            "add {} to the custom ports in Competitive Companion's settings",
            server.addresses[0].port()
        ));
    }
    console::out(paint(DIM, "click the extension's plus on a problem or a contest; Ctrl-C ends"));
}

struct Desk<'a> {
    root: Root,
    invocation: &'a Invocation,
    batches: Batches,
    last_problem: Instant,
    status: Status,
}

impl Desk<'_> {
    fn is_done(&self) -> bool {
        self.batches.are_complete()
            || (self.batches.awaited() > 0 && self.last_problem.elapsed() > BATCH_PATIENCE)
    }

    fn take(&mut self, arrival: Arrival) {
        let payload = match arrival {
            Arrival::Problem(payload) => payload,
            Arrival::Refused(reason) => return console::warning(&format!("refused a request: {reason}")),
        };
        match companion::save(&self.root, &payload) {
            Ok(saved) => self.show(&payload, &saved),
            Err(error) => {
                console::error(&format!("cannot save `{}`: {error:#}", payload.title()));
                self.status = Status::Inconclusive;
            }
        }
        self.batches.count(&payload);
        self.last_problem = Instant::now();
    }

    fn show(&self, payload: &Payload, saved: &Saved) {
        let Saved { problem, made_solution, new_samples, notes } = saved;
        let settings = &problem.settings;
        let noun = if settings.interactive { "transcript" } else { "sample" };
        let samples = match new_samples {
            _ if payload.tests.is_empty() => "no samples".to_owned(),
            _ if *new_samples == payload.tests.len() => counted(*new_samples, noun),
            0 => format!("no new {noun}s"),
            _ => counted(*new_samples, &format!("new {noun}")),
        };
        let mut facts =
            vec![samples, units::time_limit(settings.time_limit), units::size(settings.memory_limit)];
        facts.extend(settings.input_file.iter().map(|name| format!("reads {}", printable(name))));
        facts.extend(settings.output_file.iter().map(|name| format!("writes {}", printable(name))));
        let mut lines = vec![
            format!(
                "{}  {}  {}",
                paint(BOLD, printable(&problem.name)),
                payload.title(),
                paint(DIM, facts.join(" · "))
            ),
            format!(
                "  {} {}  {} {}",
                if *made_solution { "made" } else { "kept" },
                printable(self.root.label(&problem.solution)),
                paint(DIM, "judge it:"),
                self.invocation.command(&["run", &problem.name])
            ),
        ];
        lines.extend(notes.iter().map(|note| format!("  {} {}", paint(YELLOW, "note:"), printable(note))));
        console::out(lines.join("\n"));
    }
}
