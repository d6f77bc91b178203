//! Tries the solution on one input, which a generator or the shrinker has made.

use crate::build::Builder;
use crate::exec::{Cancel, Program, ScratchFile};
use crate::model::units::{MIB, size};
use crate::model::{Judgement, Limits, Verdict};
use crate::problem::{Case, Problem, Role};
use crate::run::{Station, Toolkit, Trial};
use anyhow::{Result, ensure};
use std::io::Read;
use std::time::Duration;

/// A failing input and its answer are held in memory.
const LARGEST_TEXT: u64 = 256 * MIB;
const BRUTE_TRIALS: usize = 5;
const BRUTE_TRIAL_TIME: Duration = Duration::from_millis(300);

/// A solution and the programs that put it to the test.
pub struct Lab<'a> {
    pub builder: &'a Builder<'a>,
    pub problem: &'a Problem,
    pub toolkit: &'a Toolkit,
    pub solution: &'a Program,
    /// The name that the failure is to be saved under, which selects the helpers' arguments.
    pub case_name: &'a str,
}

#[derive(Clone)]
pub struct Failure {
    pub input: Vec<u8>,
    pub expected: Option<Vec<u8>>,
    pub judgement: Judgement,
}

impl Failure {
    /// Whether the two look like the same bug: one verdict, and for a crash, one place or cause.
    pub fn is_like(&self, other: &Self) -> bool {
        let (this, other) = (&self.judgement, &other.judgement);
        let same_crash = match (&this.detail.source, &other.detail.source) {
            (None, None) => this.message.split(':').next() == other.message.split(':').next(),
            (place, other_place) => place == other_place,
        };
        this.verdict == other.verdict && (this.verdict != Verdict::RuntimeError || same_crash)
    }
}

pub enum Reading {
    Passed,
    Failed(Failure),
    /// The input is invalid, or a helper program failed on it.
    Broken(Judgement),
}

pub(super) struct Probe<'a> {
    lab: &'a Lab<'a>,
    station: Station<'a>,
    pub input: ScratchFile,
    expected: ScratchFile,
}

fn whole(text: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    text.take(LARGEST_TEXT + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_TEXT, "a failing case can be at most {}", size(LARGEST_TEXT));
    Ok(bytes)
}

impl<'a> Probe<'a> {
    pub fn new(lab: &'a Lab, cancel: &Cancel) -> Result<Self> {
        let station = Station::new(lab.toolkit, &lab.builder.scratch, cancel)?;
        let (input, expected) =
            (station.runner.scratch_file("input")?, station.runner.scratch_file("expected")?);
        Ok(Self { lab, station, input, expected })
    }

    pub fn cancel(&self) -> &Cancel {
        &self.station.runner.cancel
    }

    /// Fills the input from the generator; a judge error if that failed.
    pub fn generate(&self, seed: u64, size: u32) -> Result<Option<Judgement>> {
        self.station.generate(seed, size, &self.input)
    }

    /// Validates the input, lets the brute force answer it, and judges the solution.
    pub fn test(&self, limits: Limits, brute_limits: Limits) -> Result<Reading> {
        let has_answer = self.lab.toolkit.program(Role::Brute).is_some();
        let mut broken = self.station.validate(self.lab.case_name, &self.input.path)?;
        if has_answer && broken.is_none() {
            broken = self.station.answer(&self.input.path, brute_limits, &self.expected)?;
        }
        if let Some(judgement) = broken {
            return Ok(Reading::Broken(judgement));
        }
        let expected = has_answer.then(|| self.expected.path.clone());
        self.judge(
            &Case { name: self.lab.case_name.to_owned(), input: self.input.path.clone(), expected },
            limits,
        )
    }

    fn judge(&self, case: &Case, limits: Limits) -> Result<Reading> {
        let (judgement, _) =
            self.station.judge(Trial { program: self.lab.solution, case, limits, detailed: true })?;
        if !judgement.verdict.blames_solution() {
            return Ok(if judgement.verdict == Verdict::Accepted {
                Reading::Passed
            } else {
                Reading::Broken(judgement)
            });
        }
        let text = |path| whole(self.station.read(path)?);
        let expected = case.expected.as_deref().map(text).transpose()?;
        Ok(Reading::Failed(Failure { input: text(&case.input)?, expected, judgement }))
    }
}

impl Lab<'_> {
    /// A small stored case on which the brute force gives another answer. Trusting such a program would
    /// save wrong answers as cases. That it cannot answer at all means nothing: the case may be too large.
    pub fn disproof_of_brute(&self) -> Result<Option<(Case, Judgement)>> {
        let settings = &self.problem.settings;
        let is_plain =
            !self.problem.judges_itself() && settings.input_file.is_none() && settings.output_file.is_none();
        let Some(brute) = self.toolkit.program(Role::Brute).filter(|_| is_plain) else { return Ok(None) };
        let (mut cases, _) = self.problem.cases_in(&self.problem.folder)?;
        cases.retain(|case| case.expected.is_some());
        cases.sort_by_cached_key(|case| case.input.metadata().map(|file| file.len()).ok());
        let station = Station::new(self.toolkit, &self.builder.scratch, &self.builder.cancel)?;
        for case in cases.into_iter().take(BRUTE_TRIALS) {
            let limits = Limits::for_helper(BRUTE_TRIAL_TIME);
            let (judgement, _) =
                station.judge(Trial { program: brute, case: &case, limits, detailed: true })?;
            if judgement.verdict == Verdict::WrongAnswer {
                return Ok(Some((case, Judgement { verdict: Verdict::JudgeError, ..judgement })));
            }
        }
        Ok(None)
    }

    /// Judges a stored case: by its own answer, or by the brute force's if it has none.
    pub fn try_stored(&self, case: &Case) -> Result<Reading> {
        let (probe, settings) = (Probe::new(self, &self.builder.cancel)?, &self.problem.settings);
        if case.expected.is_none() {
            probe.input.fill(probe.station.read(&case.input)?)?;
            return probe.test(settings.limits(), settings.helper_limits());
        }
        match probe.station.validate(&case.name, &case.input)? {
            Some(invalid) => Ok(Reading::Broken(invalid)),
            None => probe.judge(case, settings.limits()),
        }
    }
}
