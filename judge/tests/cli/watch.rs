//! `judge run --watch`.

use crate::support::{Background, ECHO, Project, SUM, is_gone, recorded_processes, wait_until};
use rustix::process::Signal;

/// Makes a change, and returns what the judge prints until it has said `wanted` and is idle again.
fn after(judge: &Background, change: impl FnOnce(), wanted: &str) -> String {
    let seen = judge.printed().len();
    change();
    let is_done = |printed: &str| printed.contains(wanted) && printed.ends_with("Ctrl-C ends\n");
    wait_until(&format!("the judge says {wanted:?}"), || is_done(&judge.printed()[seen..]));
    judge.printed().split_off(seen)
}

/// Saves as many editors do.
fn save_by_rename(project: &Project, file: &str, text: &str) {
    project.write("solutions/.swap", text);
    std::fs::rename(project.path("solutions/.swap"), project.path(file)).unwrap();
}

#[test]
fn every_kind_of_change_runs_again_with_the_last_failure_first() {
    let project = Project::with_solution(ECHO);
    let mut judge = Background::start(project.command(&["run", "p", "--watch", "--no-explain"]));
    wait_until("the first run ends", || judge.printed().contains("Ctrl-C ends"));
    after(
        &judge,
        || _ = project.case("a", "1\n", "1\n").case("sub/b", "1 2\n", "3\n"),
        "1 of 2 accepted, 1 WA",
    );
    after(&judge, || save_by_rename(&project, "solutions/p.rs", "broken"), "CE p");
    let mended = after(&judge, || save_by_rename(&project, "solutions/p.rs", SUM), "2 of 2 accepted");
    assert!(mended.find("AC  sub/b").unwrap() < mended.find("AC  a").unwrap(), "{mended}");
    after(&judge, || _ = project.settings("oops"), "problem.toml:1");
    after(&judge, || _ = project.settings("time_limit = 7"), "7 s");
    after(&judge, || _ = project.write("cases/p/sub/b.out", "4\n"), "expected `4`");
    judge.stop(Signal::INT).exits(130);
}

#[test]
fn a_change_cancels_the_run_in_flight() {
    let project = Project::empty();
    let notes = project.path("notes");
    let hang = format!(
        "fn main() {{ std::fs::write({notes:?}, format!(\"{{}}\\n\", std::process::id())).unwrap(); loop {{ std::thread::park() }} }}"
    );
    project.write("solutions/p.rs", hang).case("1", "1 2", "3").settings("time_limit = \"1h\"");
    let judge = Background::start(project.command(&["run", "--watch"]));
    wait_until("the program runs", || !recorded_processes(&notes).is_empty());
    after(&judge, || save_by_rename(&project, "solutions/p.rs", SUM), "1 of 1 accepted");
    assert!(is_gone(recorded_processes(&notes)[0]));
}

#[test]
fn an_included_file_is_watched_even_if_it_has_never_compiled() {
    let project = Project::with_solution("include!(\"../library.rs\");");
    project.write("library.rs", "broken").case("1", "1 2", "3");
    let judge = Background::start(project.command(&["run", "p", "--watch", "--html", "cases/p/report.html"]));
    wait_until("the first run ends", || judge.printed().contains("Ctrl-C ends"));
    after(&judge, || _ = project.write("library.rs", SUM), "1 of 1 accepted");
}
