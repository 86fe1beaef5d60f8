//! Kilo's configuration and permission rules, and their lints.

mod builtin;
mod commands;
mod config;
mod decide;
mod grant;
mod includes;
mod legacy;
pub mod lint;
mod overview;
mod places;
mod policy;
mod respelt;
mod schema;
mod syntax;

pub use builtin::{EASILY_LEFT_OPEN, is_agent as is_builtin_agent, is_default, is_known_tool, is_mcp_tool};
pub use config::Config;
pub use decide::{Answer, Decision, permission_of};
pub use grant::{Action, Grant};
pub use overview::Ability;
pub use places::{Places, Reach};
pub use policy::Policy;
pub use syntax::Place;

/// The version of Kilo that `lint` and `can` follow.
pub const KILO: &str = "7.8";

/// Takes `text` through every parser, lint and decision that needs no files, for the fuzzer.
#[cfg(any(test, fuzzing))]
pub fn exercise(text: &str, argument: &str) {
    let mut policy = Policy { root: "/p".to_owned(), ..Policy::default() };
    let source = syntax::Source::new("a".into(), "a".to_owned(), text.to_owned(), true);
    for settings in [syntax::frontmatter::parse(&source).0, syntax::jsonc::parse(&source)].into_iter().flatten() {
        let settings = respelt::apply(settings);
        drop((schema::config(&settings), respelt::check(&settings), legacy::modes(&settings)));
        policy.shared.extend(grant::flatten(&schema::block(&settings)).into_iter().map(|rule| rule.grant));
    }
    legacy::ignored(&[source]);
    lint::exercise(text);
    for tool in ["bash", "write"] {
        assert!(policy.decide("code", tool, Some(argument), "/p").is_some());
    }
    policy.near_miss("plan", argument, "/p");
    assert!(crate::wildcard::covers(text, text));
}
