//! Where Kilo looks for configuration, and in what order.

use std::env;
use std::path::{Path, PathBuf};

use crate::file::variable;

/// Kilo stopped reading `.opencode/` at some release after 7.0.33, and not after this one.
const WITHOUT_OPENCODE: [u32; 3] = [7, 7, 2];
/// The first Kilo that takes some of OpenCode 2's spellings.
const WITH_RESPELLING: [u32; 2] = [7, 8];
const IN_A_FOLDER: &[&str] = &["kilo.jsonc", "kilo.json", "opencode.jsonc", "opencode.json"];
const GLOBAL: &[&str] = &["config.json", "kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The folder alone, because it stands in for a project on another machine.
    Folder,
    /// The folders above it, the user's own configuration and the environment too.
    Machine,
}

/// One source of configuration.
pub enum Layer {
    Ignore(PathBuf),
    Modes(PathBuf),
    File(PathBuf),
    /// A folder that may hold agents.
    Folder(PathBuf),
    /// An environment variable that holds a whole configuration.
    Content(&'static str),
    /// One that holds a permission block.
    Permission(&'static str),
}

pub struct Places {
    /// Where Kilo runs.
    pub directory: PathBuf,
    /// The top of the git work tree, or the directory itself outside git.
    pub root: PathBuf,
    pub in_git: bool,
    /// Not set with [`Reach::Folder`].
    pub home: Option<PathBuf>,
    /// This Kilo takes some of OpenCode 2's spellings, and refuses others.
    pub respells: bool,
    folders: &'static [&'static str],
    product: &'static str,
}

impl Places {
    /// `version` is that of the Kilo, or the OpenCode, whose places are wanted. The default is the newest.
    pub fn new(directory: &Path, reach: Reach, version: Option<&str>) -> std::io::Result<Self> {
        let directory = directory.canonicalize()?;
        directory.read_dir()?;
        let above = if reach == Reach::Machine { usize::MAX } else { 1 };
        let top = directory.ancestors().take(above).find(|folder| folder.join(".git").exists());
        let numbers: Vec<u32> =
            version.unwrap_or_default().split(['.', '-']).map_while(|part| part.parse().ok()).collect();
        let (product, folders): (_, &[&str]) = match numbers.as_slice() {
            [..7, ..] => ("opencode", &[".opencode"]),
            [_, ..] if numbers.as_slice() < WITHOUT_OPENCODE.as_slice() => {
                ("kilo", &[".kilocode", ".kilo", ".opencode"])
            }
            _ => ("kilo", &[".kilocode", ".kilo"]),
        };
        Ok(Self {
            root: top.unwrap_or(&directory).to_owned(),
            in_git: top.is_some(),
            home: env::home_dir().filter(|_| reach == Reach::Machine),
            respells: numbers.is_empty() || numbers.as_slice() >= WITH_RESPELLING.as_slice(),
            directory,
            folders,
            product,
        })
    }

    /// The directory and the folders above it in the project, nearest first.
    pub fn upwards(&self) -> impl Iterator<Item = &Path> {
        self.directory.ancestors().take_while(|folder| folder.starts_with(&self.root))
    }

    /// The project's folders of agents, commands and skills, whether or not they exist.
    pub fn project_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.upwards().flat_map(|folder| self.folders.iter().map(|name| folder.join(name)))
    }

    fn in_home(&self, setting: &str, default: &str) -> Option<PathBuf> {
        let home = self.home.as_ref()?;
        Some(variable(setting).unwrap_or_else(|| home.join(default)).join(self.product))
    }

    fn personal_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.home.iter().flat_map(|home| self.folders.iter().map(|name| home.join(name)))
    }

    /// The folders outside the project that Kilo uses without asking, its own output first.
    pub fn open_folders(&self) -> Vec<PathBuf> {
        let output = self.in_home("XDG_DATA_HOME", ".local/share").map(|data| data.join("tool-output"));
        let scratch = self.home.as_ref().map(|_| env::temp_dir().join(self.product));
        [output, scratch, self.in_home("XDG_CONFIG_HOME", ".config")]
            .into_iter()
            .flatten()
            .chain(self.personal_folders())
            .collect()
    }

    /// Every source, weakest first.
    pub fn layers(&self) -> Vec<Layer> {
        let is_kilo = self.product == "kilo";
        let setting = |name: &str| variable(name).filter(|_| self.home.is_some() && is_kilo);
        let files = |folder: &Path, names: &[&str]| -> Vec<Layer> {
            names
                .iter()
                .filter(|name| is_kilo || !name.starts_with("kilo"))
                .map(|name| Layer::File(folder.join(name)))
                .collect()
        };
        let mut layers = Vec::new();
        if is_kilo {
            let personal = |name: &str| self.home.as_ref().map(|home| home.join(name));
            layers.extend(
                personal(".kilocodemodes").into_iter().chain([self.directory.join(".kilocodemodes")]).map(Layer::Modes),
            );
            layers.extend(
                personal(".kilocode/.kilocodeignore")
                    .into_iter()
                    .chain([self.directory.join(".kilocodeignore")])
                    .map(Layer::Ignore),
            );
        }
        let global = self.in_home("XDG_CONFIG_HOME", ".config");
        layers.extend(global.iter().flat_map(|folder| files(folder, GLOBAL)));
        layers.extend(setting("KILO_CONFIG").map(Layer::File));
        let upwards: Vec<&Path> = self.upwards().filter(|_| setting("KILO_DISABLE_PROJECT_CONFIG").is_none()).collect();
        for names in [["kilo.json", "kilo.jsonc"], ["opencode.json", "opencode.jsonc"]] {
            layers.extend(upwards.iter().rev().flat_map(|folder| files(folder, &names)));
        }
        layers.extend(global.map(Layer::Folder));
        let mut seen = Vec::new();
        let project = self.project_folders().filter(|_| !upwards.is_empty());
        for folder in project.chain(self.personal_folders()).chain(setting("KILO_CONFIG_DIR")) {
            if !seen.contains(&folder) {
                layers.extend(files(&folder, IN_A_FOLDER));
                layers.push(Layer::Folder(folder.clone()));
                seen.push(folder);
            }
        }
        if self.home.is_some() && is_kilo {
            layers.push(Layer::Content("KILO_CONFIG_CONTENT"));
            layers.extend(files(&managed(), IN_A_FOLDER));
            layers.push(Layer::Permission("KILO_PERMISSION"));
        }
        layers
    }

    /// `file` as reports show it.
    pub fn name(&self, file: &Path) -> String {
        let personal = || Some(Path::new("~").join(file.strip_prefix(self.home.as_ref()?).ok()?));
        let shown = file.strip_prefix(&self.root).ok().map(Path::to_owned).or_else(personal);
        shown.as_deref().unwrap_or(file).to_string_lossy().replace('\\', "/")
    }
}

fn managed() -> PathBuf {
    match env::consts::OS {
        "macos" => "/Library/Application Support/kilo".into(),
        "windows" => variable("ProgramData").unwrap_or_default().join("kilo"),
        _ => "/etc/kilo".into(),
    }
}
