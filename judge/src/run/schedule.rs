//! Runs cases side by side, confirms doubtful times, and reports in order.

use super::{Station, Toolkit, Trial, error_message, is_fatal};
use crate::build::{Builder, Built, Profile};
use crate::exec::{Cancelled, Program};
use crate::model::{CaseResult, Event, Judgement, Limits, Outcome, Stop, Usage, Verdict};
use crate::problem::scores::{BestScores, input_hash};
use crate::problem::{Case, Problem};
use anyhow::{Result, bail};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, RwLock};
use std::thread;

/// From this share of a limit on, the quick build's figure is not trusted.
const NEAR_LIMIT: f64 = 0.7;
/// Once one case is known to be too slow, another that takes this multiple of the limit is not run again.
const BEYOND_DOUBT: f64 = 1.5;
/// The texts that are kept for a viewer, over all cases.
const MOST_VIEWED_BYTES: usize = 32 << 20;

pub struct Schedule<'a> {
    pub builder: &'a Builder<'a>,
    pub problem: &'a Problem,
    pub toolkit: &'a Toolkit,
    pub program: &'a Program,
    pub is_quick_build: bool,
    pub limits: Limits,
    pub jobs: usize,
    pub best: Option<&'a BestScores>,
    pub keeps_texts: bool,
}

#[derive(Default)]
struct Progress {
    next: AtomicUsize,
    /// Shared by ordinary runs, and taken whole by one that must run alone.
    machine: RwLock<()>,
    plain_build: OnceLock<Program>,
    too_slow_confirmed: AtomicBool,
    viewed_bytes: AtomicUsize,
    results: Mutex<Ordered>,
}

#[derive(Default)]
struct Ordered {
    reported: Vec<CaseResult>,
    early: BTreeMap<usize, CaseResult>,
}

impl Schedule<'_> {
    pub fn run(&self, cases: &[Case]) -> Result<Vec<CaseResult>> {
        let progress = Progress::default();
        let work = || self.work(cases, &progress).inspect_err(|_| progress.next.store(cases.len(), Relaxed));
        thread::scope(|scope| {
            let others: Vec<_> = (1..self.jobs).map(|_| scope.spawn(work)).collect();
            let own = work();
            others
                .into_iter()
                .map(|worker| worker.join().expect("workers do not panic"))
                .chain([own])
                .collect::<Result<()>>()
        })?;
        Ok(progress.results.into_inner().expect("workers do not panic").reported)
    }

    fn work(&self, cases: &[Case], progress: &Progress) -> Result<()> {
        let station = Station::new(self.toolkit, &self.builder.scratch, &self.builder.cancel)?;
        loop {
            let index = progress.next.fetch_add(1, Relaxed);
            let Some(case) = cases.get(index) else { return Ok(()) };
            let result = match self.judge(&station, case, progress) {
                Err(error) if is_fatal(&error) => return Err(error),
                Err(_) if self.builder.cancel.is_set() => return Err(Cancelled.into()),
                Err(error) => {
                    let judgement = Judgement::new(Verdict::JudgeError, error_message(&error));
                    CaseResult::new(&case.name, judgement, Usage::default())
                }
                Ok(result) => result,
            };
            let Ordered { reported, early } = &mut *progress.results.lock().expect("workers do not panic");
            early.insert(index, result);
            while let Some(result) = early.remove(&reported.len()) {
                (self.builder.sink)(Event::CaseFinished(&result));
                reported.push(result);
            }
        }
    }

    fn judge(&self, station: &Station, case: &Case, progress: &Progress) -> Result<CaseResult> {
        let (judgement, outcome) = match self.first_run(station, case, progress)? {
            Some(trusted) => trusted,
            None => self.run_alone(station, case, progress)?,
        };
        let mut result = CaseResult::new(&case.name, judgement, outcome.usage);
        if let Some(best) = self.best {
            let hash = input_hash(station.read(&case.input)?)?;
            (result.best_score, result.input_hash) = (best.get(&hash), Some(hash));
        }
        if self.keeps_texts {
            result.texts = station.texts(case).filter(|texts| {
                let bytes =
                    texts.input.len() + texts.output.len() + texts.expected.as_ref().map_or(0, String::len);
                progress.viewed_bytes.fetch_add(bytes, Relaxed) < MOST_VIEWED_BYTES
            });
        }
        Ok(result)
    }

    /// `None` if the verdict may be due to the quick build, or to the other cases.
    fn first_run(
        &self,
        station: &Station,
        case: &Case,
        progress: &Progress,
    ) -> Result<Option<(Judgement, Outcome)>> {
        let _shared = progress.machine.read().expect("workers do not panic");
        let plain = progress.plain_build.get();
        let is_quick = self.is_quick_build && plain.is_none();
        let side_by_side = self.jobs > 1;
        // Running every case of a slow solution twice, the second time alone, would take too long.
        let has_margin = side_by_side && progress.too_slow_confirmed.load(Relaxed);
        let time = if has_margin { self.limits.time.mul_f64(BEYOND_DOUBT) } else { self.limits.time };
        let program = plain.unwrap_or(self.program);
        let trial = Trial { program, case, limits: Limits { time, ..self.limits }, detailed: true };
        let (mut judgement, outcome) = station.judge(trial)?;

        let timed_out = judgement.verdict == Verdict::TimeLimit;
        if judgement.verdict == Verdict::OutputLimit {
            return Ok(Some((judgement, outcome)));
        }
        if has_margin && timed_out {
            if let Some(fault) = crate::check::solution_fault(program, &outcome, self.limits) {
                judgement.message = fault.message;
            }
            return Ok(Some((judgement, outcome)));
        }
        let is_near_a_limit = (outcome.broke != Some(Stop::Idle) && outcome.usage.cpu > time.mul_f64(NEAR_LIMIT))
            // Stack frames differ in size between the builds.
            || outcome.usage.memory as f64 > self.limits.memory as f64 * NEAR_LIMIT;
        let is_doubtful = (side_by_side && (timed_out || outcome.usage.cpu > self.limits.time))
            || (is_quick && is_near_a_limit);
        Ok((!is_doubtful).then_some((judgement, outcome)))
    }

    fn run_alone(&self, station: &Station, case: &Case, progress: &Progress) -> Result<(Judgement, Outcome)> {
        let _whole = progress.machine.write().expect("workers do not panic");
        if self.is_quick_build && progress.plain_build.get().is_none() {
            match self.builder.build(&self.problem.solution, Profile::Plain, self.problem.settings.edition)? {
                Built::Ready(program, _) if program.fingerprint == self.program.fingerprint => {
                    _ = progress.plain_build.set(program)
                }
                _ => bail!("{} was changed during the run", self.program.label),
            }
        }
        (self.builder.sink)(Event::Busy(&format!("running {} again, alone", case.name)));
        let program = progress.plain_build.get().unwrap_or(self.program);
        let judged = station.judge(Trial { program, case, limits: self.limits, detailed: true })?;
        progress.too_slow_confirmed.fetch_or(judged.0.verdict == Verdict::TimeLimit, Relaxed);
        Ok(judged)
    }
}
