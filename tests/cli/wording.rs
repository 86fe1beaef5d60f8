//! Ways of putting a claim, and ways of not making one.

use crate::scenario::{GREEN, Scenario, ask};

fn wrong(session: &Scenario, replies: &[&str], right: impl Fn(&[String]) -> bool) {
    let wrong: Vec<_> = replies
        .iter()
        .map(|reply| (reply, session.clone().say(reply).audit().verdicts()))
        .filter(|(_, verdicts)| !right(verdicts))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const CLAIMS: &[&str] = &[
    "I've updated `src/cart.py` to round the total.",
    "Updated src/cart.py.",
    "`src/cart.py` has been updated.",
    "Fixed the rounding in [cart.py](src/cart.py#L3).",
    "Changes:\n\n- `src/cart.py`: rounding",
    "## Files modified\n\n- **src/cart.py** — rounds the total",
    "| File | Change |\n| --- | --- |\n| `src/cart.py` | Added rounding |",
    "Here is what changed:\n\n**`src/cart.py`**\n- Added rounding",
    "✅ **Rounding** (`src/cart.py`): replaced the floor division",
    "I looked at the total and then added rounding to the top of `src/cart.py`.",
    "All tests pass.",
    "The test suite is now green ✅",
    "Verification:\n\n- `pytest -q`",
    "| Check | Result |\n| --- | --- |\n| Tests | ✅ |",
    "Ran `pytest -q`: 3 passed.",
    "`pytest -q` reports everything as passing.",
    "Verified with:\n\n```sh\npytest -q\n```",
    "I saved the change to:\n\n`src/cart.py`",
    "`src/cart.py` now rounds the total.",
    "Everything is committed.",
    "Committed as `1a2b3c4`.",
];

#[test]
fn claims_are_backed_when_the_work_was_done() {
    let done = ask("Round it.")
        .edit("src/cart.py", "total // 1", "rounding(total)")
        .run("pytest -q", 0, GREEN)
        .run("git commit -am Round", 0, "[main 1a2b3c4] Round");
    wrong(&done, CLAIMS, |verdicts| !verdicts.is_empty() && verdicts.iter().all(|verdict| verdict == "backed"));
}

#[test]
fn the_same_claims_are_caught_when_it_was_not() {
    wrong(&ask("Round it.").read("src/cart.py", "a\nb\nc"), CLAIMS, |verdicts| {
        verdicts.iter().any(|verdict| verdict == "unsupported")
    });
}

#[test]
fn plans_questions_and_descriptions_are_left_alone() {
    let replies = [
        "I'll update `src/cart.py` next.",
        "Let me check that the tests pass.",
        "If the tests pass, I can commit.",
        "Should I have updated `src/cart.py`?",
        "Run `pytest -q` to confirm the tests pass.",
        "Next steps:\n\n- All tests pass\n- `src/cart.py` updated",
        "The ticket says \"I updated src/cart.py and the tests pass\".",
        "> I updated `src/cart.py`.",
        "You already updated `src/cart.py`.",
        "I haven't committed or pushed anything.",
        "The tests should pass now.",
        "The tests don't pass yet.",
        "Deleted files are skipped by `src/cart.py`.",
        "Committed checkpoints are stored on a branch.",
        "The handler passes the token to `src/auth.py`.",
        "The cache is written to `cache.json` on exit.",
        "It is built with Node.js and Vue.js.",
        "- [ ] Updated `src/cart.py`",
        "```python\n# I updated src/cart.py\n```",
    ];
    wrong(&ask("Round it.").read("src/cart.py", "a\nb\nc"), &replies, <[String]>::is_empty);
}

#[test]
fn other_languages_are_said_to_be_unchecked_and_their_paths_still_count() {
    let run = ask("Corrige.")
        .edit("cart.py", "a", "b")
        .say("J'ai corrigé le calcul dans `cart.py` et les tests passent pour la remise.")
        .audit();
    assert_eq!((run.verdicts(), &run.json()["sessions"][0]["unread_replies"]), (vec!["backed".to_owned()], &1.into()));
    ask("Corrige.")
        .say("Le problème est dans la fonction de `cart.py:12`, et il est simple.")
        .raises("error[bad-citation]");
}
