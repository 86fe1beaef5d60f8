//! Tells what a machine drew at random from what a person wrote.

use std::ops::Range;

use super::pieces::long_runs;

/// Whether `value` is unlike words joined by dashes or dots. It is enough where a name says that it is secret.
pub fn is_random(value: &str) -> bool {
    let is_mixed = |part: &str| {
        let capitals = part.bytes().filter(u8::is_ascii_uppercase).count();
        (part.contains(|c: char| c.is_ascii_digit()) && part.contains(char::is_alphabetic))
            || capitals * 3 > part.len()
            || part.len() >= 24
    };
    value.split(['-', '_', '.', '/']).any(|part| part.len() >= 5 && is_mixed(part))
}

/// A stricter test, for where little else speaks for a secret.
pub fn is_generated(value: &str) -> bool {
    generated_parts(value).next().is_some()
}

/// Whether `part` mixes cases as chance does. A long name is mostly in lower case, and changes case once a word.
pub fn is_jumble(part: &str) -> bool {
    let sort = |byte: u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase());
    let changes = || part.as_bytes().windows(2).filter(|pair| sort(pair[0]) != sort(pair[1])).count();
    let (small, capitals) = cases(part);
    let is_restless = || small * 3 < part.len() * 2 && changes() * 5 >= part.len() * 2;
    small > 0 && capitals > 0 && (is_restless() || is_unspeakable(part))
}

/// Whether `part` has too few vowels and too many capitals for a name. A fifth of the letters are vowels by chance,
/// and two fifths in English.
pub fn is_unspeakable(part: &str) -> bool {
    let (small, capitals) = cases(part);
    let vowels = || part.bytes().filter(|byte| b"aeiou".contains(&byte.to_ascii_lowercase())).count();
    let letters = small + capitals;
    letters >= 12 && capitals * 4 >= letters && vowels() * 4 <= letters
}

/// Whether `part` has a digit inside, and more capitals than small letters, as no style of naming does.
pub fn is_top_heavy(part: &str) -> bool {
    let (small, capitals) = cases(part);
    capitals > small && has_digit_inside(part)
}

pub fn has_digit_inside(word: &str) -> bool {
    word.trim_end_matches(|c: char| c.is_ascii_digit()).contains(|c: char| c.is_ascii_digit())
}

/// How many small letters `part` has, and how many capitals.
fn cases(part: &str) -> (usize, usize) {
    (part.bytes().filter(u8::is_ascii_lowercase).count(), part.bytes().filter(u8::is_ascii_uppercase).count())
}

/// The runs of letters and digits in `text` that are no word, identifier or ordinary number.
pub fn generated_parts(text: &str) -> impl Iterator<Item = Range<usize>> {
    long_runs(text, 8, |byte| byte.is_ascii_alphanumeric()).filter(|span| is_noise(&text.as_bytes()[span.clone()]))
}

fn is_noise(part: &[u8]) -> bool {
    if part.iter().all(u8::is_ascii_lowercase) {
        return part.len() >= 24;
    }
    let count = |test: fn(&u8) -> bool| part.iter().filter(|byte| test(byte)).count();
    let (digits, capitals) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
    if digits == part.len() {
        return digits >= 15;
    }
    // A person puts a number at the end of a name.
    let has_inner_digit =
        digits > 0 && part.windows(2).any(|pair| pair[0].is_ascii_digit() && !pair[1].is_ascii_digit());
    let is_jumbled = part.len() >= 12 && capitals * 3 > part.len() && capitals < part.len();
    has_inner_digit || is_jumbled || (part.len() >= 24 && (capitals == 0 || capitals + digits == part.len()))
}
