#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sayso::fuzz::shell(&String::from_utf8_lossy(bytes)));
