//! Command lines: their simple commands, what became of each, and which are checks or git's.

pub mod checks;
pub mod git;
mod outcome;
mod parse;
mod programs;
pub mod word;

pub use outcome::{Effect, Outcome};
pub use parse::tokens;
pub use programs::Role;

use crate::path;
use crate::session::Exit;
use crate::text::is_among;

/// One simple command.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The program and its arguments, without wrappers such as `env`, `timeout` and `npx`.
    pub words: Vec<String>,
    /// The files that its output is redirected to, each with whether it is appended to.
    pub outputs: Vec<(String, bool)>,
    /// A here-document or here-string.
    pub input: Option<String>,
    pub cwd: String,
    /// Its output goes to a file or another program, so the record may hold only some of it.
    pub diverted: bool,
    /// `xargs` or `find` adds arguments that the record does not show.
    pub more_arguments: bool,
    /// The line could not be parsed, and `words` is only split at spaces.
    pub unparsed: bool,
    /// The checks that the project says it runs.
    pub declared: checks::Kinds,
    pub outcome: Outcome,
    pub known_role: Option<Role<'static>>,
}

impl Step {
    /// The program's bare name.
    pub fn program(&self) -> &str {
        let name = path::name(self.words.first().map_or("", String::as_str));
        [".exe", ".cmd", ".bat"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
    }

    pub fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The arguments that are not options, nor the values of the common options that take one.
    pub fn operands(&self) -> Vec<&str> {
        self.each_operand().collect()
    }

    pub fn each_operand(&self) -> impl Iterator<Item = &str> {
        let takes_value: &[&str] = match self.program() {
            "git" => &["-C", "-c", "-m", "-F", "--source"],
            "npm" | "pnpm" | "yarn" | "bun" => &["--filter", "-F", "--prefix", "-C", "--dir", "--cwd", "--workspace"],
            "make" | "go" | "mise" | "just" => &["-C", "-f", "-j", "--cd"],
            "gh" => &["-R", "--repo"],
            "head" | "tail" => &["-n", "-c"],
            "install" | "mkdir" => &["-m"],
            "Set-Content" | "Add-Content" | "Out-File" | "New-Item" => &["-Encoding", "-Value"],
            _ => &[],
        };
        let mut skip = false;
        let keep = move |word: &&str| {
            !std::mem::replace(&mut skip, is_among(word, takes_value)) && !word.starts_with(['-', '+'])
        };
        self.arguments().iter().map(String::as_str).filter(keep)
    }

    /// Whether any of `options` is given, alone or with `=value`.
    pub fn has(&self, options: &[&str]) -> bool {
        let gives = |word: &str, option: &str| {
            word.as_bytes().get(option.len()).is_none_or(|next| *next == b'=') && word.starts_with(option)
        };
        self.arguments().iter().any(|word| options.iter().any(|option| gives(word, option)))
    }

    /// Whether `letter` is in a group of short options, as `i` is in `-pi`.
    pub fn has_letter(&self, letter: char) -> bool {
        let group = |word: &String| {
            word.strip_prefix('-')
                .is_some_and(|rest| rest.chars().take_while(char::is_ascii_alphanumeric).take(5).any(|c| c == letter))
        };
        self.arguments().iter().any(group)
    }

    /// The values given to any of `options`.
    pub fn values<'a>(&'a self, options: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.words.iter().enumerate().filter_map(|(at, word)| match word.split_once('=') {
            Some((option, value)) if options.contains(&option) => Some(value),
            _ if options.contains(&word.as_str()) => self.words.get(at + 1).map(String::as_str),
            _ => None,
        })
    }

    /// Whether this is the command that a user's `pattern` names, with any more arguments, and however a
    /// script of the project in `directory` was launched.
    pub fn fits(&self, pattern: &str, directory: &str) -> bool {
        let matches = |pattern: &str, line: &str| crate::wildcard::matches(&format!("{pattern} *"), line);
        let wanted = steps(pattern, "", Exit::Unknown, "").pop().unwrap_or_default();
        match (wanted.role(), self.role()) {
            (Role::Script(wanted_script), Role::Script(script)) if !wanted_script.is_empty() => {
                let rest = |step: &Self, script: &str| {
                    step.words
                        .iter()
                        .skip_while(|word| *word != script)
                        .skip(1)
                        .map(|word| format!(" {word}"))
                        .collect::<String>()
                };
                let own = path::display(directory, &path::resolve(&self.cwd, script)).to_owned() + &rest(self, script);
                matches(&(path::normalise(wanted_script) + &rest(&wanted, wanted_script)), &own)
            }
            _ => matches(&wanted.line(), &self.line()),
        }
    }

    /// What people would call it: the program, with its task or subcommand if it has many.
    pub fn label(&self) -> String {
        let task = match self.role() {
            Role::Script(script) => return path::name(script).to_owned(),
            Role::Tasks(tasks) => tasks.first().copied(),
            _ if matches!(self.program(), "cargo" | "go" | "dotnet" | "mix" | "git" | "gh" | "gradlew" | "mvn") => {
                self.operands().first().copied()
            }
            _ => None,
        };
        let run = self.arguments().first().map(String::as_str).filter(|word| *word == "run" && task != Some("run"));
        [self.program()].into_iter().chain(run).chain(task).collect::<Vec<_>>().join(" ")
    }

    pub fn line(&self) -> String {
        self.words.join(" ")
    }
}

/// The simple commands of `line` as it ran in `cwd`, with their outcomes.
pub fn steps(line: &str, cwd: &str, exit: Exit, output: &str) -> Vec<Step> {
    let (mut steps, tree) = parse::parse(line, cwd);
    steps.iter_mut().for_each(Step::remember_role);
    outcome::assign(&mut steps, &tree, exit, output);
    steps
}

#[cfg(test)]
mod tests {
    use super::*;
    use Outcome::*;
    use proptest::prelude::*;

    fn outcomes(line: &str, code: i64, output: &str) -> Vec<Outcome> {
        steps(line, "/p", Exit::Code(code), output).iter().map(|step| step.outcome).collect()
    }

    #[test]
    fn an_exit_code_belongs_to_the_command_that_gave_it() {
        assert_eq!(outcomes("cd a && pytest", 0, ""), [Passed, Passed]);
        assert_eq!(outcomes("cd a && pytest && echo ok", 1, ""), [Passed, Failed, NotReached]);
        assert_eq!(outcomes("pytest | tail -3", 0, ""), [Masked, Passed]);
        assert_eq!(outcomes("set -o pipefail; pytest | tail -3", 0, ""), [Masked, Passed, Passed]);
        assert_eq!(outcomes("pytest || true", 0, ""), [Masked, Maybe]);
        assert_eq!(outcomes("pytest; echo done", 0, ""), [Masked, Passed]);
        assert_eq!(outcomes("pytest | grep FAILED", 1, ""), [Masked, Failed]);
        assert_eq!(outcomes("ruff check && pytest", 1, ""), [Suspect, NotPassed]);
    }

    #[test]
    fn a_complaint_names_the_command_that_failed() {
        assert_eq!(
            outcomes("mv a b/; echo moved", 0, "mv: target 'b/': No such file or directory\nmoved"),
            [Failed, Passed]
        );
        assert_eq!(
            outcomes("cd gone && pytest", 1, "bash: line 1: cd: gone: No such file or directory"),
            [Failed, NotReached]
        );
    }

    #[test]
    fn wrappers_variables_and_directories_are_followed() {
        let found = steps("D=web; cd $D && bash -lc 'CI=1 timeout 60 npx vitest run \"a b\"'", "/p", Exit::Code(0), "");
        let last = found.last().unwrap();
        assert_eq!(
            (last.cwd.as_str(), last.words.join("|").as_str(), last.outcome),
            ("/p/web", "vitest|run|a b", Passed)
        );
    }

    #[test]
    fn deep_nesting_is_left_unparsed() {
        for opener in ["(", "$(", "{ ", "if ", "${a:-", "[[ ( "] {
            assert!(steps(&opener.repeat(5000), "/p", Exit::Code(0), "")[0].unparsed, "{opener}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_line_that_exits_zero_in_silence_has_no_failed_step(
            parts in prop::collection::vec(prop::sample::select(vec![
                "a", "é", " ", "&&", "||", "|", ";", "(", ")", "'", "\"", "$(", "<<E\n", "\nE\n", ">", "\\", "cd ",
                "bash -c ", "`", "{", ",",
            ]), 0..14),
        ) {
            prop_assert!(steps(&parts.concat(), "/p", Exit::Code(0), "").iter().all(|step| step.outcome != Failed));
        }
    }
}
