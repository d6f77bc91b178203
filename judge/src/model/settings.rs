//! What `problem.toml` can say.

use super::Limits;
use super::units::MIB;
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    Lines,
    Tokens,
    Exact,
    /// Kattis's default validator, steered by `checker_args`.
    Kattis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Testlib,
    Kattis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objective {
    Min,
    Max,
}

impl Objective {
    pub fn prefers(self, score: f64, other: f64) -> bool {
        match self {
            Self::Min => score < other,
            Self::Max => score > other,
        }
    }
}

/// Extra arguments for the helper programs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    pub checker: Option<Vec<String>>,
    pub validator: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub url: Option<String>,
    pub site: Option<String>,
    pub time_limit: Duration,
    pub memory_limit: u64,
    pub output_limit: u64,
    pub helper_time_limit: Duration,
    pub compare: Compare,
    pub ignore_case: bool,
    pub float_tolerance: Option<f64>,
    pub protocol: Protocol,
    pub objective: Option<Objective>,
    pub fail_score: Option<f64>,
    pub edition: &'static str,
    pub interactive: bool,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// By folder of cases or by case; the empty name stands for the whole problem.
    pub arguments: BTreeMap<String, Arguments>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            url: None,
            site: None,
            time_limit: Duration::from_secs(2),
            memory_limit: 256 * MIB,
            output_limit: 256 * MIB,
            helper_time_limit: Duration::from_secs(10),
            compare: Compare::Lines,
            ignore_case: false,
            float_tolerance: None,
            protocol: Protocol::Testlib,
            objective: None,
            fail_score: None,
            edition: "2021",
            interactive: false,
            input_file: None,
            output_file: None,
            arguments: BTreeMap::new(),
        }
    }
}

impl Settings {
    pub fn limits(&self) -> Limits {
        Limits::new(self.time_limit, self.memory_limit, self.output_limit)
    }

    pub fn helper_limits(&self) -> Limits {
        Limits::for_helper(self.helper_time_limit)
    }

    /// Whether CRLF, byte order marks and UTF-16 in case files are turned into plain text.
    pub fn cleans_text(&self) -> bool {
        self.compare != Compare::Exact
    }

    pub fn checker_args(&self, case: &str) -> &[String] {
        self.nearest_arguments(case, |arguments| &arguments.checker)
    }

    pub fn validator_args(&self, case: &str) -> &[String] {
        self.nearest_arguments(case, |arguments| &arguments.validator)
    }

    fn nearest_arguments(&self, case: &str, pick: fn(&Arguments) -> &Option<Vec<String>>) -> &[String] {
        let folders = case.rmatch_indices('/').map(|(end, _)| &case[..end]);
        let mut groups = [case].into_iter().chain(folders).chain([""]);
        groups.find_map(|group| pick(self.arguments.get(group)?).as_deref()).unwrap_or_default()
    }
}
