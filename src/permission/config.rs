//! Reads every layer of configuration and merges them as Kilo does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::grant::{Written, flatten};
use super::places::{Layer, Places};
use super::syntax::{Entry, Fault, Place, Source, Value, frontmatter, jsonc, yaml};
use super::{Policy, includes, legacy, respelt, schema};
use crate::path;

const LARGEST_FILE: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Config,
    Agent,
    Modes,
    Ignore,
}

/// A file that was read, as it stands alone.
pub struct File {
    pub kind: Kind,
    pub source: Arc<Source>,
    /// Null if it could not be parsed.
    pub settings: Value,
    /// Why Kilo does not take its settings.
    pub fault: Option<Fault>,
    /// The agent that the file defines, and its prompt.
    pub agent: Option<(String, Place)>,
}

pub struct Config {
    pub places: Places,
    /// Weakest first.
    pub files: Vec<File>,
    /// `permission`, `tools` and `mcp`, merged.
    settings: Value,
    /// Each agent's settings, merged.
    agents: Value,
}

impl Config {
    pub fn load(places: Places) -> Self {
        let layers = places.layers();
        let mut config = Self { places, files: Vec::new(), settings: Value::Null, agents: Value::Null };
        for layer in layers {
            config.add(layer);
        }
        config
    }

    fn add(&mut self, layer: Layer) {
        let variable =
            |name: &str| Some(Source::new(PathBuf::new(), format!("${name}"), std::env::var(name).ok()?, false));
        match layer {
            Layer::File(file) => self.open(&file, Kind::Config).into_iter().for_each(|source| self.config(source)),
            Layer::Content(name) => variable(name).into_iter().for_each(|source| self.config(source)),
            Layer::Permission(name) => {
                let block = variable(name).and_then(|source| Some((jsonc::parse(&source).ok()?, source.at(0..0))));
                block
                    .into_iter()
                    .for_each(|(block, place)| self.settings.merge(&Value::of("permission", block, &place)));
            }
            Layer::Folder(folder) => {
                for (name, depth) in [("agent", 8), ("agents", 8), ("mode", 1), ("modes", 1)] {
                    markdown_files(&folder.join(name), depth)
                        .into_iter()
                        .for_each(|(name, file)| self.agent(name, &file));
                }
            }
            Layer::Modes(file) => {
                let Some(source) = self.open(&file, Kind::Modes) else { return };
                let parsed = yaml::parse(&source, 0, &source.text);
                parsed.iter().flat_map(legacy::modes).for_each(|agent| self.agents.set(agent));
                self.keep(Kind::Modes, source, parsed, |_| Ok(()));
            }
            Layer::Ignore(file) => {
                let Some(source) = self.open(&file, Kind::Ignore) else { return };
                self.keep(Kind::Ignore, source, Ok(Value::Null), |_| Ok(()));
                let all =
                    self.files.iter().filter(|file| file.kind == Kind::Ignore).map(|file| Arc::clone(&file.source));
                self.settings = legacy::ignored(&all.collect::<Vec<_>>());
            }
        }
    }

    /// The text of `file`, if it exists. One that cannot be read is kept as a fault.
    fn open(&mut self, file: &Path, kind: Kind) -> Option<Arc<Source>> {
        file.symlink_metadata().ok()?;
        let (source, fault) = read(&self.places, file);
        if fault.is_some() {
            self.files.push(File { kind, source, settings: Value::Null, fault, agent: None });
            return None;
        }
        Some(source)
    }

    /// Notes a file, and gives its settings if Kilo takes them.
    fn keep(
        &mut self,
        kind: Kind,
        source: Arc<Source>,
        parsed: Result<Value, Fault>,
        check: impl Fn(&Value) -> Result<(), Fault>,
    ) -> Option<Value> {
        let (settings, fault) = match parsed {
            Ok(settings @ (Value::Map(_) | Value::Null)) => (settings.clone(), check(&settings).err()),
            Ok(_) => (Value::Null, Some(source.line_at(0).fault("the settings must be keys and values"))),
            Err(fault) => (Value::Null, Some(fault)),
        };
        let taken = fault.is_none().then(|| settings.clone());
        self.files.push(File { kind, source, settings, fault, agent: None });
        taken
    }

    fn config(&mut self, source: Arc<Source>) {
        let respells = self.places.respells;
        let parsed = jsonc::parse(&source).map(|settings| if respells { respelt::apply(settings) } else { settings });
        let check = |settings: &Value| {
            includes::check(settings)?;
            if respells {
                respelt::check(settings)?;
            }
            schema::config(settings)
        };
        let Some(settings) = self.keep(Kind::Config, Arc::clone(&source), parsed, check) else { return };
        if let Some(entry) = settings.entry("permission") {
            let block = schema::block(&settings);
            if !source.in_project {
                self.widen(&block);
            }
            self.settings.merge(&Value::of("permission", block, &entry.place));
        }
        for entry in settings.in_order() {
            match entry.key.as_str() {
                "tools" | "mcp" => self.settings.merge(&Value::Map(vec![entry.clone()])),
                "agent" | "mode" => entry
                    .value
                    .in_order()
                    .into_iter()
                    .for_each(|agent| self.define(&agent.key, &agent.value, &agent.head())),
                _ => {}
            }
        }
    }

    /// Patterns from outside the project are added to an earlier `bash: deny`. Those from inside replace it.
    fn widen(&mut self, later: &Value) {
        for entry in later.entries().iter().filter(|entry| matches!(entry.value, Value::Map(_))) {
            let earlier =
                self.settings.get("permission").entry(&entry.key).filter(|earlier| earlier.value.text().is_some());
            if let Some(Entry { key, value, place }) = earlier.cloned() {
                self.settings.merge(&Value::of(
                    "permission",
                    Value::of(&key, Value::of("*", value, &place), &place),
                    &place,
                ));
            }
        }
    }

    fn agent(&mut self, name: String, file: &Path) {
        let Some(source) = self.open(file, Kind::Agent) else { return };
        let (parsed, body) = frontmatter::parse(&source);
        // Where the frontmatter is not YAML at all, Kilo still loads the agent, with no settings.
        let unread = parsed.is_err().then_some(Value::Null);
        let name = parsed.as_ref().ok().and_then(|settings| settings.get("name").text()).map_or(name, str::to_owned);
        if let Some(settings) = self.keep(Kind::Agent, Arc::clone(&source), parsed, schema::agent).or(unread) {
            self.define(&name, &settings, &source.line_at(0));
        }
        self.files
            .last_mut()
            .into_iter()
            .for_each(|file| file.agent = Some((name.clone(), source.at(body..source.text.len()))));
    }

    fn define(&mut self, name: &str, settings: &Value, place: &Place) {
        let mut block = schema::switches(settings);
        schema::block(settings).in_order().into_iter().for_each(|entry| block.set(entry.clone()));
        let mut agent = Value::Map(settings.entry("disable").into_iter().cloned().collect());
        if let Some(entry) =
            settings.entry("permission").or(settings.entry("tools")).filter(|_| !block.entries().is_empty())
        {
            agent.set(Entry::new("permission", block, &entry.head()));
        }
        self.agents.merge(&Value::of(if name == "build" { "code" } else { name }, agent, place));
    }

    /// The rules that every agent gets.
    pub(super) fn shared(&self) -> Vec<Written> {
        let mut block = schema::switches(&self.settings);
        block.merge(self.settings.get("permission"));
        flatten(&block)
    }

    /// The agents that files define or change, each with its merged settings.
    pub(super) fn agents(&self) -> impl Iterator<Item = &Entry> {
        self.agents.entries().iter().filter(|agent| !matches!(agent.value.get("disable"), Value::Bool(true)))
    }

    pub fn policy(&self) -> Policy {
        let grants = |rules: Vec<Written>| rules.into_iter().map(|rule| rule.grant).collect();
        let servers = self.settings.get("mcp").entries().iter().filter(|server| {
            !matches!(server.value, Value::Null) && !matches!(server.value.get("enabled"), Value::Bool(false))
        });
        let own: BTreeMap<_, _> =
            self.agents().map(|agent| (agent.key.clone(), grants(flatten(agent.value.get("permission"))))).collect();
        let disabled = self.agents.entries().iter().filter(|agent| !own.contains_key(&agent.key));
        Policy {
            root: path::of(&self.places.root),
            open: self.places.open_folders().iter().map(|folder| path::of(folder)).collect(),
            home: self.places.home.as_deref().map(path::of),
            servers: servers
                .map(|server| server.key.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"))
                .collect(),
            shared: grants(self.shared()),
            disabled: disabled.map(|agent| agent.key.clone()).collect(),
            newer: Vec::new(),
            own,
        }
    }

    /// The files that give the agents of these `names` their prompts and permissions, or would if they were there.
    pub fn shaping(&self, names: &BTreeSet<&str>) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for layer in self.places.layers() {
            match layer {
                Layer::File(file) | Layer::Modes(file) | Layer::Ignore(file) => files.push(file),
                Layer::Folder(folder) => files.extend(
                    names.iter().flat_map(|name| ["agent", "agents"].map(|at| folder.join(format!("{at}/{name}.md")))),
                ),
                Layer::Content(_) | Layer::Permission(_) => {}
            }
        }
        let same = |name: &str| if name == "build" { "code".to_owned() } else { name.to_lowercase() };
        let took_part = |agent: &str| names.iter().any(|name| same(name) == same(agent));
        for File { source, settings, agent, .. } in &self.files {
            // An agent's name need not be that of its file.
            files.extend(agent.iter().filter(|(name, _)| took_part(name)).map(|_| source.path.clone()));
            // Only prompts are followed. What else a configuration includes is mostly keys.
            let defined = ["agent", "mode"].into_iter().flat_map(|holder| settings.get(holder).entries());
            let prompts =
                defined.filter(|each| took_part(&each.key)).filter_map(|each| each.value.get("prompt").text());
            files.extend(prompts.flat_map(includes::named).map(|included| source.path.with_file_name(included)));
        }
        files
    }

    /// The names of the files that have changed since `time`, in Unix milliseconds.
    pub fn newer_than(&self, time: i64) -> Vec<String> {
        let is_newer = |file: &&File| crate::file::modified(&file.source.path).is_some_and(|modified| modified > time);
        self.files.iter().filter(is_newer).map(|file| file.source.name.clone()).collect()
    }

    /// The files that sayso can read and Kilo cannot, since it takes every file for UTF-8.
    pub fn garbled(&self) -> impl Iterator<Item = &str> {
        let is_wide = |file: &&File| {
            !file.source.text.is_empty() && fs::read(&file.source.path).is_ok_and(|bytes| bytes.contains(&0))
        };
        self.files.iter().filter(is_wide).map(|file| file.source.name.as_str())
    }

    /// The files whose settings Kilo does not take: each one's place, the reason, and the agent that it defines.
    pub fn faults(&self) -> impl Iterator<Item = (&Place, &str, Option<&str>)> {
        self.files.iter().filter_map(|file| {
            let fault = file.fault.as_ref()?;
            Some((&fault.place, fault.why.as_str(), file.agent.as_ref().map(|(name, _)| name.as_str())))
        })
    }
}

/// The Markdown files under `folder`, each with its path from there without `.md`.
pub(super) fn markdown_files(folder: &Path, depth: usize) -> Vec<(String, PathBuf)> {
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name();
    let named = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(folder).ok()?.to_str()?.strip_suffix(".md")?.replace('\\', "/");
        (!entry.file_type().is_dir()).then(|| (name, entry.into_path()))
    };
    entries.into_iter().take(10_000).flatten().filter_map(named).collect()
}

/// Reads `file`. A project's file is not followed out of the project, and no link is followed to a secret.
pub(super) fn read(places: &Places, file: &Path) -> (Arc<Source>, Option<Fault>) {
    let in_project = file.starts_with(&places.root);
    let mut text = String::new();
    let mut attempt = || -> std::io::Result<usize> {
        let real = file.canonicalize()?;
        let refusal = match real.metadata()? {
            found if !found.is_file() => "it is not a regular file",
            found if found.len() > LARGEST_FILE => "sayso reads no such file over 1 MB",
            _ if in_project && !real.starts_with(&places.root) => "it is a link out of the project",
            _ if real != file && path::is_secret(&real.to_string_lossy()) => "it is a link to a secret file",
            _ => {
                crate::file::note_input(&real);
                return crate::file::decoded(fs::File::open(real)?).read_to_string(&mut text);
            }
        };
        Err(std::io::Error::other(refusal))
    };
    let error = attempt().err();
    let source = Source::new(file.to_owned(), places.name(file), text, in_project);
    let fault = error.map(|error| source.at(0..0).fault(error.to_string()));
    (source, fault)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::permission::Reach;
    use serde_json::json;

    #[test]
    fn generated_blocks_flatten_as_in_the_real_kilo() {
        let mut compared = 0;
        for project in include_str!("../../fixtures/permissions/orders.jsonl").lines() {
            let (project, folder) =
                (serde_json::from_str::<serde_json::Value>(project).unwrap(), tempfile::tempdir().unwrap());
            for (name, text) in project["files"].as_object().unwrap() {
                crate::file::replace(&folder.path().join(name), text.as_str().unwrap().as_bytes()).unwrap();
            }
            let policy = Config::load(Places::new(folder.path(), Reach::Folder, None).unwrap()).policy();
            for (agent, expected) in project["rules"].as_object().unwrap() {
                let written = policy.rules(agent).unwrap().into_iter().filter(|rule| rule.origin.is_some());
                let rules: Vec<_> = written.map(|rule| json!([rule.permission, rule.pattern, rule.action])).collect();
                assert_eq!(&json!(rules), expected, "{agent} in {}", project["files"]);
                compared += 1;
            }
        }
        assert_eq!(compared, 200);
    }
}
