//! Which sessions belong to the project that a directory lies in.

use std::env;
use std::path::Path;

use super::Listing;
use crate::path;

/// The project that a directory lies in.
pub struct Project {
    here: String,
    /// The top of its git work tree.
    root: Option<String>,
}

impl Project {
    pub fn current() -> std::io::Result<Self> {
        Ok(Self::at(&env::current_dir()?))
    }

    pub fn at(directory: &Path) -> Self {
        let home = env::home_dir();
        let root = directory
            .ancestors()
            .find(|folder| folder.join(".git").exists() && (Some(*folder) != home.as_deref() || *folder == directory));
        Self { here: path::of(directory), root: root.map(path::of) }
    }

    pub fn directory(&self) -> &str {
        self.root.as_ref().unwrap_or(&self.here)
    }

    /// The project's sessions, latest first. Outside git, the project is the nearest folder at or
    /// above this one in which an agent ran, short of the home directory.
    pub fn own(&self, mut listings: Vec<Listing>) -> Vec<Listing> {
        listings.retain(|listing| self.may_hold(&listing.directory));
        if self.root.is_none() {
            let nearest = listings.iter().map(|listing| listing.directory.len()).max();
            listings.retain(|listing| Some(listing.directory.len()) == nearest);
        }
        listings.sort_by_key(|listing| std::cmp::Reverse(listing.updated));
        listings
    }

    pub fn may_hold(&self, directory: &str) -> bool {
        match &self.root {
            // A checkout nested in this one is a project of its own.
            Some(root) => {
                path::below(root, directory).is_some()
                    && Self::at(Path::new(directory)).root.is_none_or(|own| own.eq_ignore_ascii_case(root))
            }
            None if directory.eq_ignore_ascii_case(&self.here) => true,
            None => {
                let home = path::of(&env::home_dir().unwrap_or_default());
                directory.len() > 1
                    && path::below(directory, &self.here).is_some()
                    && path::below(directory, &home).is_none()
            }
        }
    }
}
