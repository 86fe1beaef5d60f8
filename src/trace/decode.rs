//! Bytes as text, whichever byte-order mark they start with.

use std::io::{self, BufRead};

/// Decodes a record that comes in pieces.
pub struct Decoder {
    state: encoding_rs::Decoder,
    /// Decoding touches all the spare room of its string, so it gets a small one of its own.
    piece: String,
}

impl Default for Decoder {
    fn default() -> Self {
        Self { state: encoding_rs::UTF_8.new_decoder(), piece: String::new() }
    }
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8], text: &mut String) {
        self.piece.clear();
        self.piece.reserve(self.state.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        // The room that was reserved is enough for all of it.
        let _ = self.state.decode_to_string(bytes, &mut self.piece, false);
        *text += &self.piece;
    }
}

/// A source of text.
pub struct Text<R> {
    bytes: R,
    decoder: Decoder,
}

impl<R: BufRead> Text<R> {
    pub fn new(bytes: R) -> Self {
        Self { bytes, decoder: Decoder::default() }
    }

    /// Appends `wanted` bytes or a little more to `text`, and says whether there were any.
    pub fn read(&mut self, wanted: usize, text: &mut String) -> io::Result<bool> {
        let before = text.len();
        while text.len() - before < wanted {
            let bytes = self.bytes.fill_buf()?;
            let length = bytes.len().min(1 << 14);
            if length == 0 {
                break;
            }
            self.decoder.push(&bytes[..length], text);
            self.bytes.consume(length);
        }
        Ok(text.len() > before)
    }
}
