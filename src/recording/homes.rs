//! Shortens home directories to `~`, however they are spelt.

use regex::Regex;

use crate::path;
use crate::session::Session;

/// The home that the session ran in, and that of the user who records it.
pub struct Homes(Option<Regex>);

impl Homes {
    pub fn of(session: &Session) -> Self {
        let own = std::env::home_dir().map(|home| path::of(&home));
        // A record that names no directory still has paths in its calls.
        let texts = session.events.iter().flat_map(|event| event.texts()).filter(|_| session.directory.is_empty());
        let words = texts.flat_map(|text| crate::text::head(text, 4096).split([' ', '"', '\n', '>', '`']));
        let seen = words
            .filter(|word| path::is_absolute(word))
            .find_map(|word| path::home_of(&path::normalise(word)).map(str::to_owned));
        let homes = [path::home_of(&session.directory).map(str::to_owned), seen, own].into_iter().flatten();
        let spellings: Vec<String> = homes.filter(|home| home.len() > 1).map(|home| spelling(&home)).collect();
        let pattern = format!(r"(^|[^\w.-]|\\n)(?:{})([^\w.-]|\.\s|\.?$)", spellings.join("|"));
        Self(Regex::new(&pattern).ok().filter(|_| !spellings.is_empty()))
    }

    pub fn shorten(&self, text: &str) -> String {
        // The character that ends one home may be the one that starts the next, so it takes two passes.
        let pass = |text: String, homes: &Regex| homes.replace_all(&text, "${1}~${2}").into_owned();
        self.0.iter().chain(&self.0).fold(text.to_owned(), pass)
    }
}

/// A pattern for `home` with either slash, doubled or not, and any form of its drive.
fn spelling(home: &str) -> String {
    let (root, rest) = home.split_once('/').unwrap_or(("", home));
    let rest: Vec<String> = rest.split('/').map(regex::escape).collect();
    match root.strip_suffix(':') {
        Some(drive) => format!(r"(?i:(?:/?{drive}:|/{drive})[/\\]+{})", rest.join(r"[/\\]+")),
        None => format!("/{}", rest.join("/")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shortened(directory: &str, text: &str) -> String {
        Homes::of(&Session { directory: directory.to_owned(), ..Session::default() }).shorten(text)
    }

    #[test]
    fn only_a_whole_home_is_shortened() {
        assert_eq!(
            shortened("/home/dev/app", "/home/dev/a:/home/dev /home/devon /srv/home/dev/a"),
            "~/a:~ /home/devon /srv/home/dev/a"
        );
        assert_eq!(shortened("c:/Users/Dev/app", r"C:\Users\Dev\a c:\\users\\dev\\a /c/Users/Dev/a"), r"~\a ~\\a ~/a");
    }
}
