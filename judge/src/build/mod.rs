//! Compiles programs, through a cache.

mod cache;
mod inputs;
mod recipe;
mod toolchain;

pub use recipe::Profile;
pub use toolchain::{MissingTool, Toolchain};

use crate::exec::{Cancel, Job, Program, Runner};
use crate::model::units::{KIB, time_limit};
use crate::model::{Ending, Event, Language, Limits, Outcome, Sink, Stop};
use anyhow::{Context, Result, bail};
use cache::{Cache, Lease};
use inputs::Inputs;
use recipe::Recipe;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

const COMPILE_TIME: Duration = Duration::from_secs(120);
const MOST_DIAGNOSTICS: u64 = 256 * KIB;
/// A source that is saved again during its build is built again, this many times at most.
const ATTEMPTS: usize = 5;

pub enum Built {
    /// With the compiler's warnings, if it was built just now.
    Ready(Program, String),
    /// With the compiler's errors.
    Rejected(String),
}

pub struct Builder<'a> {
    root: PathBuf,
    cache: Cache,
    /// Where runners keep their scratch folders.
    pub scratch: PathBuf,
    pub cancel: Cancel,
    pub sink: Sink<'a>,
    toolchains: Mutex<Vec<(Language, Toolchain)>>,
}

impl<'a> Builder<'a> {
    pub fn new(root: &Path, cache: PathBuf, scratch: PathBuf, cancel: &Cancel, sink: Sink<'a>) -> Self {
        let (root, cancel) = (root.to_owned(), cancel.clone());
        Self { root, cache: Cache::new(cache), scratch, cancel, sink, toolchains: Mutex::default() }
    }

    pub fn runner(&self) -> Result<Runner> {
        Runner::new(&self.scratch, &self.cancel)
    }

    pub fn toolchain(&self, language: Language) -> Result<Toolchain> {
        let mut known = self.toolchains.lock().expect("finding a toolchain does not panic");
        if let Some((_, toolchain)) = known.iter().find(|(other, _)| *other == language) {
            return Ok(toolchain.clone());
        }
        let toolchain = Toolchain::find(language, self)?;
        known.push((language, toolchain.clone()));
        Ok(toolchain)
    }

    /// Runs a compiler or a like tool in `folder`, and returns all that it printed.
    pub fn run_tool(
        &self,
        tool: &Program,
        arguments: &[OsString],
        folder: &Path,
    ) -> Result<(Outcome, String)> {
        let runner = self.runner()?;
        let printed = runner.scratch_file("printed")?;
        let (nothing, output) = (File::open("/dev/null")?, printed.emptied()?);
        let mut job = Job::new(tool, Limits::for_helper(COMPILE_TIME), &nothing, output);
        (job.arguments, job.folder, job.stderr) = (arguments, Some(folder), Some(job.stdout));
        let outcome = runner.run(&job)?;
        Ok((outcome, String::from_utf8_lossy(&printed.head(MOST_DIAGNOSTICS)?).into_owned()))
    }

    /// Builds a source file, or a folder that holds one program. `source` is an absolute path.
    pub fn build(&self, source: &Path, profile: Profile, edition: &str) -> Result<Built> {
        let recipe = Recipe::new(self, source, profile, edition)?;
        if recipe.language == Some(Language::Python) {
            return self.check_python(&recipe);
        }
        if let Some(program) = self.cached(&recipe)? {
            return Ok(Built::Ready(program, String::new()));
        }
        (self.sink)(Event::Busy(&format!("compiling {}", recipe.label)));
        for _ in 0..ATTEMPTS {
            if let Some(built) = self.compile(&recipe)? {
                self.cache.trim(&recipe.slot);
                cache::sweep_scratch(&self.scratch);
                return Ok(built);
            }
        }
        bail!("{} or a file that it includes keeps changing while it is compiled", recipe.label)
    }

    /// The program, only if it needs no compiling.
    pub fn already_built(&self, source: &Path, profile: Profile, edition: &str) -> Result<Option<Program>> {
        self.cached(&Recipe::new(self, source, profile, edition)?)
    }

    fn cached(&self, recipe: &Recipe) -> Result<Option<Program>> {
        let own = Inputs::of(&recipe.files);
        let fingerprint = own.fingerprint().with_context(|| format!("cannot read {}", recipe.label))?;
        if let Some(lease) = self.cache.find(&recipe.slot, fingerprint) {
            return Ok(Some(self.program(recipe, &own, fingerprint, lease)));
        }
        // A stale list can only miss: the fingerprint covers every file that its own build read.
        let Some(all) = self.cache.last_inputs(&recipe.slot) else { return Ok(None) };
        let covers_own = recipe.files.iter().all(|file| all.files.contains(file));
        let Some(fingerprint) = all.fingerprint().ok().filter(|_| covers_own) else { return Ok(None) };
        Ok(self
            .cache
            .find(&recipe.slot, fingerprint)
            .map(|lease| self.program(recipe, &all, fingerprint, lease)))
    }

    fn program(&self, recipe: &Recipe, inputs: &Inputs, fingerprint: u128, lease: Lease) -> Program {
        let executable = if recipe.language.is_some() { lease.path } else { lease.path.join("run") };
        let backtrace = (recipe.profile == Profile::Debug).then(|| ("RUST_BACKTRACE", "1".into()));
        let named = |file: &PathBuf| (recipe::relative(&self.root, file).display().to_string(), file.clone());
        Program {
            label: recipe.label.clone(),
            command: vec![executable.into()],
            environment: backtrace.into_iter().collect(),
            sources: inputs.files.iter().map(named).collect(),
            fingerprint,
            _lease: Some(lease.lock),
        }
    }

    /// `None` if an input changed during the build, which then matches no fingerprint.
    fn compile(&self, recipe: &Recipe) -> Result<Option<Built>> {
        // The runner's warden removes the half-made files if the judge is killed.
        let workshop = self.runner()?;
        let started = workshop.scratch().metadata()?.modified().unwrap_or(SystemTime::now());
        let before = Inputs::of(&recipe.files).fingerprint()?;
        let (outcome, printed) = recipe.execute(self, workshop.scratch())?;
        if !outcome.succeeded() {
            return rejection(&recipe.label, &outcome, printed).map(|errors| Some(Built::Rejected(errors)));
        }
        let mut inputs = Inputs::of(&recipe.files);
        if inputs.fingerprint().ok() != Some(before) {
            return Ok(None);
        }
        inputs.add_from_depfile(&workshop.scratch().join(recipe::DEPFILE), &self.root);
        let fingerprint =
            inputs.fingerprint().with_context(|| format!("cannot read what {} includes", recipe.label))?;
        if inputs.changed_since(started) {
            return Ok(None);
        }
        let lease =
            self.cache.insert(&recipe.slot, fingerprint, &workshop.scratch().join(recipe::PRODUCT))?;
        if inputs != Inputs::of(&recipe.files) {
            self.cache.remember_inputs(&recipe.slot, &inputs)?;
        }
        Ok(Some(Built::Ready(self.program(recipe, &inputs, fingerprint, lease), printed)))
    }

    /// Python needs no build, but a syntax error should not pass for a crash or a verdict.
    fn check_python(&self, recipe: &Recipe) -> Result<Built> {
        const CHECK: &str = "import sys\nsys.tracebacklimit = 0\ncompile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";
        let python = Program::at(&self.toolchain(Language::Python)?.executable);
        let arguments =
            ["-S".into(), "-c".into(), CHECK.into(), recipe::relative(&self.root, &recipe.mains[0]).into()];
        let (outcome, printed) = self.run_tool(&python, &arguments, &self.root)?;
        if !outcome.succeeded() {
            return rejection(&recipe.label, &outcome, printed).map(Built::Rejected);
        }
        // `-B` keeps `__pycache__` out of the user's folders.
        let command = [python.command, vec!["-B".into(), recipe.mains[0].clone().into()]].concat();
        Ok(Built::Ready(
            Program { label: recipe.label.clone(), command, ..Program::default() },
            String::new(),
        ))
    }
}

/// The errors of a failed build, or `Err` if the fault is the machine's and not the source's.
pub fn rejection(label: &str, outcome: &Outcome, printed: String) -> Result<String> {
    match (outcome.broke, outcome.ending) {
        (Some(Stop::Time | Stop::Idle), _) => {
            Ok(format!("{printed}error: compiling {label} took more than {}\n", time_limit(COMPILE_TIME)))
        }
        (Some(_), _) => Ok(format!("{printed}error: compiling {label} needed more than 4 GiB\n")),
        (None, Ending::Signalled(signal)) => {
            bail!("the compiler was killed by signal {signal} while building {label}")
        }
        _ if printed.contains("linker `cc` not found") => Err(MissingTool::LINKER.into()),
        _ if printed.contains("No space left on device") => bail!("cannot build {label}: the disk is full"),
        _ => Ok(printed),
    }
}
