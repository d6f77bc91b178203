//! Turns text as Windows saves it (CRLF, a byte order mark, UTF-16) into plain UTF-8 with LF.

use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";
const UTF16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

/// Whether cleaning would leave the file as it is. The file's position does not move.
pub fn is_clean(file: &File) -> io::Result<bool> {
    let mut buffer = vec![0; file.metadata()?.len().clamp(4, 128 * 1024) as usize];
    let mut offset = 0;
    loop {
        let length = file.read_at(&mut buffer, offset)?;
        let chunk = &buffer[..length];
        let has_mark = offset == 0 && UTF16_MARKS.iter().chain([&UTF8_MARK]).any(|m| chunk.starts_with(m));
        if has_mark || memchr::memchr(b'\r', chunk).is_some() {
            return Ok(false);
        }
        if length == 0 {
            return Ok(true);
        }
        offset += length as u64;
    }
}

/// A small text file, cleaned.
pub fn read_text(path: &Path, largest: u64) -> Result<String> {
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(metadata.len() <= largest, "it is larger than {}", crate::model::units::size(largest));
    let mut bytes = Vec::new();
    CleanText::new(File::open(path)?)?.read_to_end(&mut bytes)?;
    String::from_utf8(bytes).ok().context("it is not UTF-8 or UTF-16 text")
}

/// Cleans a stream as it is read.
pub struct CleanText<'a> {
    decoded: Box<dyn Read + 'a>,
    after_return: bool,
}

impl<'a> CleanText<'a> {
    pub fn new(mut reader: impl Read + 'a) -> io::Result<Self> {
        let mut start = Vec::with_capacity(UTF8_MARK.len());
        reader.by_ref().take(UTF8_MARK.len() as u64).read_to_end(&mut start)?;
        let utf16 = UTF16_MARKS.iter().position(|mark| start.starts_with(mark));
        let mark_length = if start == UTF8_MARK { 3 } else { utf16.map_or(0, |_| 2) };
        let rest = io::Cursor::new(start.split_off(mark_length)).chain(reader);
        let decoded: Box<dyn Read> = match utf16 {
            Some(order) => Box::new(Utf16::new(rest, [u16::from_le_bytes, u16::from_be_bytes][order])),
            None => Box::new(rest),
        };
        Ok(Self { decoded, after_return: false })
    }
}

impl Read for CleanText<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.decoded.read(buffer)?;
            if length == 0 || (!self.after_return && memchr::memchr(b'\r', &buffer[..length]).is_none()) {
                return Ok(length);
            }
            // Each CR becomes an LF, and an LF that follows one is dropped.
            let mut kept = 0;
            for index in 0..length {
                let byte = buffer[index];
                if byte != b'\n' || !self.after_return {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.after_return = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

struct Utf16<R> {
    reader: R,
    unit: fn([u8; 2]) -> u16,
    decoded: io::Cursor<Vec<u8>>,
}

impl<R: Read> Utf16<R> {
    fn new(reader: R, unit: fn([u8; 2]) -> u16) -> Self {
        Self { reader, unit, decoded: io::Cursor::default() }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.reader.by_ref().take(16 * 1024).read_to_end(&mut bytes)?;
        let ends_in_pair =
            bytes.last_chunk().is_some_and(|&last| (0xd800..0xdc00).contains(&(self.unit)(last)));
        if ends_in_pair {
            self.reader.by_ref().take(2).read_to_end(&mut bytes)?;
        }
        let (units, odd_byte) = bytes.as_chunks();
        let text: Result<String, _> = char::decode_utf16(units.iter().copied().map(self.unit)).collect();
        let text = text.ok().filter(|_| odd_byte.is_empty()).ok_or_else(|| {
            io::Error::new(io::ErrorKind::InvalidData, "it starts as UTF-16 but is not valid UTF-16")
        })?;
        self.decoded = io::Cursor::new(text.into_bytes());
        Ok(())
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            self.decode_more()?;
        }
        self.decoded.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(bytes: &[u8], step: usize) -> io::Result<String> {
        let (mut reader, mut buffer, mut all) = (CleanText::new(bytes)?, vec![0; step], Vec::new());
        while let length @ 1.. = reader.read(&mut buffer)? {
            all.extend(&buffer[..length]);
        }
        Ok(String::from_utf8(all).unwrap())
    }

    #[test]
    fn every_spelling_gives_the_same_text_at_every_read_size() {
        let plain = "a🚀\n\nΣ 12\n".repeat(2000);
        let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
        let spellings = [
            plain.replace('\n', "\r").into_bytes(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into_bytes(),
        ];
        for (bytes, step) in spellings.iter().flat_map(|bytes| [1, 2, 3, 4096].map(|step| (bytes, step))) {
            assert!(cleaned(bytes, step).unwrap() == plain);
        }
    }

    #[test]
    fn broken_utf16_is_an_error() {
        assert!(cleaned(b"\xff\xfe1\0\n", 64).is_err());
        assert!(cleaned(b"\xff\xfe\x00\xd81\0", 64).is_err());
    }
}
