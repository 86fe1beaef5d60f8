//! Kilo's configuration and permission rules, and their lints. It follows Kilo 7.7.9.

mod builtin;
mod commands;
mod config;
mod decide;
mod grant;
mod legacy;
pub mod lint;
mod places;
mod policy;
mod schema;
mod syntax;
pub mod wildcard;

pub use builtin::{EASILY_LEFT_OPEN, is_agent as is_builtin_agent, is_default, is_known_tool, is_mcp_tool};
pub use config::Config;
pub use decide::{Answer, Decision, permission_of};
pub use grant::{Action, Grant};
pub use places::{Places, Reach};
pub use policy::Policy;
pub use syntax::Place;
