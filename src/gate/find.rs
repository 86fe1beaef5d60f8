//! Finds the configuration that applies to a trace or a folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{FILE, Gate, Leftover, Task, absolute};

#[derive(Clone, Default, clap::Args)]
pub struct Choice {
    /// Use this configuration [default: the nearest sayso.toml above each trace, or above this folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use no configuration
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

impl Choice {
    pub fn is_named(&self) -> bool {
        self.config.is_some()
    }
}

/// The configurations of one command, each read once.
#[derive(Default)]
pub struct Gates {
    choice: Choice,
    loaded: Mutex<Vec<(PathBuf, Arc<Gate>)>>,
}

impl Gates {
    pub fn new(choice: &Choice) -> anyhow::Result<Self> {
        let gates = Self { choice: choice.clone(), ..Self::default() };
        choice.config.as_deref().map(|file| gates.at(file)).transpose()?;
        Ok(gates)
    }

    pub fn none() -> Self {
        Self { choice: Choice { config: None, no_config: true }, ..Self::default() }
    }

    /// The configuration for `start`, which is a file or a folder.
    pub fn at(&self, start: &Path) -> anyhow::Result<Arc<Gate>> {
        let start = start.canonicalize().ok().filter(|real| real.is_dir()).unwrap_or_else(|| absolute(start));
        let nearest = || start.ancestors().map(|folder| folder.join(FILE)).find(|file| file.symlink_metadata().is_ok());
        let Some(file) = self.choice.config.clone().or_else(|| (!self.choice.no_config).then(nearest)?) else {
            return Ok(Arc::default());
        };
        let mut loaded = self.loaded.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some((_, gate)) = loaded.iter().find(|(known, _)| *known == file) {
            return Ok(Arc::clone(gate));
        }
        let gate = Arc::new(Gate::load(&file)?);
        loaded.push((file, Arc::clone(&gate)));
        Ok(gate)
    }

    pub fn leftovers(&self, task: Task) -> Vec<Leftover> {
        let mut loaded = self.loaded.lock().map(|loaded| loaded.clone()).unwrap_or_default();
        loaded.sort_by(|(a, _), (b, _)| a.cmp(b));
        loaded.iter().flat_map(|(_, gate)| gate.leftovers(task)).collect()
    }
}
