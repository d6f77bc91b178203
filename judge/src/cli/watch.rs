//! `judge run --watch`.

use super::run::Session;
use crate::exec::{Cancel, Cancelled};
use crate::model::{ProblemResult, Status};
use crate::problem::Root;
use crate::report::console::{self, DIM, paint};
use anyhow::{Context, Result};
use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecursiveMode, Watcher};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

/// An editor saves in several steps; they count as one change if they come this close together.
const QUIET_PERIOD: Duration = Duration::from_millis(40);

/// The files and folders whose changes call for a new run. Paths are real ones, as events report them.
#[derive(Clone, Default)]
struct Interest {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    /// Written by every run.
    report: Option<PathBuf>,
}

/// A path with links resolved, as far as it exists.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real(parent).join(name),
        _ => path.to_owned(),
    })
}

impl Interest {
    fn of(session: &Session, named: &[String], results: &[ProblemResult]) -> Self {
        let (root, options) = (&session.root, &session.options);
        let mut files: Vec<PathBuf> = results.iter().flat_map(|result| result.sources.clone()).collect();
        let mut folders: Vec<PathBuf> = named.iter().map(|name| root.case_folder(name)).collect();
        match &options.overrides.solution {
            Some(solution) => files.push(solution.clone()),
            None => files.extend(named.iter().map(|name| root.solution(name))),
        }
        if named.is_empty() {
            folders.extend([root.solution_folder(), root.case_folder("")]);
        }
        folders.extend(options.case_folder.clone());
        let resolved = |paths: Vec<PathBuf>| paths.iter().map(|path| real(path)).collect();
        Self {
            files: resolved(files),
            folders: resolved(folders),
            report: session.page().map(|page| real(&page)),
        }
    }

    fn covers(&self, path: &Path) -> bool {
        if self.report.as_deref() == Some(path) {
            return false;
        }
        let inside = |folder: &PathBuf| {
            let rest = path.strip_prefix(folder);
            rest.is_ok_and(|rest| rest.iter().all(|part| Root::matters_to_verdicts(Path::new(part))))
        };
        self.files.iter().any(|file| file == path)
            || self.folders.iter().any(|f| inside(f) || f.starts_with(path))
    }

    /// Watches folders rather than files, since many editors save by renaming a new file into place.
    fn register(&self, watcher: &mut impl Watcher) -> Result<()> {
        let parents = self
            .files
            .iter()
            .chain(&self.folders)
            .filter_map(|path| path.ancestors().skip(1).find(|p| p.is_dir()));
        let parents = parents.filter(|parent| !self.folders.iter().any(|folder| parent.starts_with(folder)));
        let folders = self.folders.iter().filter(|folder| folder.is_dir());
        let all = parents.map(|parent| (parent, RecursiveMode::NonRecursive));
        for (folder, mode) in all.chain(folders.map(|folder| (folder.as_path(), RecursiveMode::Recursive))) {
            match watcher.watch(folder, mode) {
                // It went away just now, which its parent reports.
                Err(_) if !folder.exists() => {}
                other => other.with_context(|| format!("cannot watch {}", folder.display()))?,
            }
        }
        Ok(())
    }
}

/// Reading a file is an event too, and a run reads all of them.
fn is_change(kind: EventKind) -> bool {
    match kind {
        EventKind::Access(access) => access == AccessKind::Close(AccessMode::Write),
        _ => true,
    }
}

pub fn main(session: &Session) -> Result<Status> {
    let named = session.named_problems()?;
    let shared = Arc::new(Mutex::new((Interest::default(), Cancel::default())));
    let (changed, changes) = mpsc::channel();
    let state = shared.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let (interest, run_in_flight) = &*state.lock().expect("watching does not panic");
        let matters = |event: notify::Event| {
            event.need_rescan()
                || (is_change(event.kind) && event.paths.iter().any(|path| interest.covers(path)))
        };
        if event.is_ok_and(matters) {
            run_in_flight.request();
            _ = changed.send(());
        }
    })
    .context("cannot watch for changes")?;
    let mut watch = |results: &[ProblemResult], cancel: &Cancel| {
        let interest = Interest::of(session, &named, results);
        *shared.lock().expect("watching does not panic") = (interest.clone(), cancel.clone());
        interest.register(&mut watcher)
    };

    let mut earlier: Vec<ProblemResult> = Vec::new();
    loop {
        let cancel = Cancel::default();
        watch(&earlier, &cancel)?;
        if std::io::stdout().is_terminal() {
            _ = std::io::stdout().write_all(b"\x1b[2J\x1b[H").and_then(|()| std::io::stdout().flush());
        }
        let mut results = Vec::new();
        let finished = session.run(&earlier, &cancel, &mut results);
        console::clear_status();
        if Cancel::interrupted() {
            return Ok(Status::Interrupted);
        }
        for mut result in results {
            let old =
                earlier.iter().position(|old| old.name == result.name).map(|index| earlier.remove(index));
            // A compile error says nothing about which cases fail.
            if let Some(old) = old.filter(|_| result.obstacle.is_some()) {
                result.cases = old.cases;
                result.sources.extend(old.sources);
            }
            earlier.push(result);
        }
        watch(&earlier, &cancel)?;
        match finished {
            Err(error) if !error.is::<Cancelled>() => console::error(&format!("{error:#}")),
            _ => {}
        }
        let note =
            if cancel.is_set() { "changed; starting again" } else { "watching for changes; Ctrl-C ends" };
        console::out(paint(DIM, note));
        changes.recv()?;
        while changes.recv_timeout(QUIET_PERIOD).is_ok() {}
    }
}
