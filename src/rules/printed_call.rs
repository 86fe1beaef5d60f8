use crate::rule::{Rule, Severity};
use crate::text::brief;

pub static RULE: Rule = Rule {
    id: "printed-call",
    severity: Severity::Error,
    summary: "A tool call was printed as text, so nothing ran",
    raised: "A reply holds the JSON, XML or markers of a call that would run a command or change a file, and the turn \
             ends without a real one.",
    spared: "An example that you asked for, markup that leaked beside the real call, and an attempt that was repeated \
             properly.",
    advice: "The model or its server is not using native tool calls. Check the provider's tool-calling settings, or \
             change model.",
};

pub fn message(tool: &str, target: &str) -> String {
    format!("the {tool} call for `{}` is only text", brief(target, 60))
}
