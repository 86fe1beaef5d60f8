//! Everything that can wake a watch: changed files, a pipe, and a signal.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

pub enum Wake {
    Bytes(Vec<u8>),
    Files(Vec<PathBuf>),
    Stop,
}

pub struct Alarm {
    /// Not set where the system has no watches left, and then looking at every tick has to do.
    watcher: Option<RecommendedWatcher>,
    watched: HashSet<PathBuf>,
    wakes: Receiver<Wake>,
}

impl Alarm {
    pub fn new(pipe: Option<PathBuf>) -> anyhow::Result<Self> {
        let (sender, wakes) = sync_channel(4096);
        let (signals, files) = (sender.clone(), sender.clone());
        let mut is_stopping = false;
        // A send fails only once the watch is over.
        ctrlc::set_handler(move || match std::mem::replace(&mut is_stopping, true) {
            true => std::process::exit(130),
            false => drop(signals.send(Wake::Stop)),
        })?;
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Reading is an event too, and sayso's own reads must not wake it.
            let changed = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_)));
            drop(changed.map(|event| files.try_send(Wake::Files(event.paths))));
        });
        if let Some(pipe) = pipe {
            std::thread::spawn(move || {
                let mut input: Box<dyn Read> = match std::fs::File::open(&pipe) {
                    _ if pipe == Path::new("-") => Box::new(std::io::stdin()),
                    Ok(file) => Box::new(file),
                    Err(_) => Box::new(std::io::empty()),
                };
                let mut buffer = vec![0; 1 << 16];
                while let Ok(length @ 1..) = input.read(&mut buffer) {
                    drop(sender.send(Wake::Bytes(buffer[..length].to_vec())));
                }
                drop(sender.send(Wake::Stop));
            });
        }
        Ok(Self { watcher: watcher.ok(), watched: HashSet::new(), wakes })
    }

    /// Watches `folder` if it exists, and says whether that is new.
    pub fn watch(&mut self, folder: &Path, recursive: bool) -> bool {
        let mode = if recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        if self.watched.contains(folder) || !folder.is_dir() {
            return false;
        }
        drop(self.watcher.as_mut().map(|watcher| watcher.watch(folder, mode)));
        self.watched.insert(folder.to_owned())
    }

    /// Waits for at most `patience`, and gives what has come.
    pub fn wait(&mut self, patience: Duration) -> Vec<Wake> {
        let first = self.wakes.recv_timeout(patience).ok();
        // A store is written in bursts, and one look serves a whole burst.
        if matches!(first, Some(Wake::Files(_))) {
            std::thread::sleep(Duration::from_millis(10));
        }
        let wakes: Vec<Wake> = first.into_iter().chain(self.wakes.try_iter().take(4096)).collect();
        // The watch on a folder ends when the folder is removed, so it may need a new one.
        for wake in &wakes {
            if let Wake::Files(files) = wake {
                files.iter().for_each(|file| _ = self.watched.remove(file));
            }
        }
        wakes
    }
}
