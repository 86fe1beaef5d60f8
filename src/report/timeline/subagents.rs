//! Which call set each subagent to work.

use std::collections::HashMap;

use crate::ledger::Ledger;
use crate::session::{Action, Gap, Voice, What};

pub struct Subagents<'a> {
    ledger: &'a Ledger,
    /// The events of the calls that started or resumed each actor, in order.
    calls: HashMap<usize, Vec<usize>>,
}

impl<'a> Subagents<'a> {
    pub fn of(ledger: &'a Ledger) -> Self {
        let by_id: HashMap<&str, usize> = ledger.session.subagents.iter().map(String::as_str).zip(1..).collect();
        let prompts = ledger.events().iter().rev().filter(|event| event.actor > 0);
        let by_prompt: HashMap<&str, usize> =
            prompts.filter_map(|event| Some((event.prompt()?.trim(), event.actor))).collect();
        let mut calls: HashMap<usize, Vec<usize>> = HashMap::new();
        for (at, call) in ledger.all_calls() {
            let Action::Delegate { child, prompt } = &call.action else { continue };
            let asked = || by_prompt.get(prompt.trim()).filter(|_| !prompt.is_empty());
            let actor = child.as_deref().and_then(|child| by_id.get(child)).or_else(asked);
            // A subagent is numbered after its parent, so no one ends up under a call of their own.
            if let Some(&actor) = actor.filter(|actor| **actor > ledger.events()[at].actor) {
                calls.entry(actor).or_default().push(at);
            }
        }
        Self { ledger, calls }
    }

    /// The call under which event `at` belongs.
    pub fn call(&self, at: usize) -> Option<usize> {
        let events = self.ledger.events();
        // What stands in for a missing subagent comes right before its call, and has the actor of that call.
        let stands_in = |at: &usize| {
            matches!(events[*at].what, What::Gap(Gap::Subagent) | What::Reply { voice: Voice::Report, .. })
        };
        let delegates = |call: &usize| {
            let is_own = events[*call].actor == events[at].actor;
            is_own && self.ledger.call(*call).is_some_and(|call| matches!(call.action, Action::Delegate { .. }))
        };
        if stands_in(&at) {
            return (at..events.len()).take(3).find(|at| !stands_in(at)).filter(delegates);
        }
        // A call stands where its result arrived: after the work, unless that went on in the background.
        let calls = self.calls.get(&events[at].actor)?;
        calls.get(calls.partition_point(|call| *call < at)).or(calls.last()).copied()
    }

    /// What the subagent at event `at` is called, if one is at work there.
    pub fn name(&self, at: usize) -> Option<String> {
        let (call, actor) = (self.call(at), self.ledger.events()[at].actor);
        if call.is_none() && actor == 0 {
            return None;
        }
        let is_missing = call.is_some_and(|call| self.ledger.events()[call].actor == actor);
        let persona = self.ledger.persona(at).filter(|_| !is_missing);
        let errand = call.and_then(|call| self.ledger.call(call)).map(|call| match &*call.about {
            "" => call.title(self.ledger.directory()),
            about => about.to_owned(),
        });
        Some(match (persona, errand.filter(|errand| !errand.is_empty())) {
            (Some(persona), Some(errand)) if !errand.starts_with(persona) => format!("{persona}: {errand}"),
            (_, Some(errand)) => errand,
            (Some(persona), None) => persona.to_owned(),
            (None, None) if is_missing => "unnamed".to_owned(),
            (None, None) => format!("no. {actor}"),
        })
    }
}
