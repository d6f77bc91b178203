//! Files and folders that last for one run.

use anyhow::{Context, Result};
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Seek};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// Removes a folder if it can, even one that a program has made read-only.
pub fn remove_tree(folder: &Path) {
    fn unlock(folder: &Path) {
        _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                unlock(&entry.path());
            }
        }
    }
    if fs::remove_dir_all(folder).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied) {
        unlock(folder);
        _ = fs::remove_dir_all(folder);
    }
}

/// A file that is written again and again. It stays open, which is much cheaper than a new file each time.
pub struct ScratchFile {
    pub path: PathBuf,
    file: File,
}

impl ScratchFile {
    pub fn create(path: PathBuf) -> Result<Self> {
        let file = File::options().read(true).write(true).create_new(true).open(&path);
        Ok(Self { file: file.with_context(|| format!("cannot create {}", path.display()))?, path })
    }

    /// The file, empty and ready for writing.
    pub fn emptied(&self) -> io::Result<&File> {
        if (&self.file).seek(io::SeekFrom::End(0))? > 0 {
            self.file.set_len(0)?;
            (&self.file).rewind()?;
        }
        Ok(&self.file)
    }

    pub fn fill(&self, mut content: impl Read) -> io::Result<()> {
        io::copy(&mut content, &mut self.emptied()?).map(drop)
    }

    /// Reads from the start, whatever else reads the file.
    pub fn reader(&self) -> impl Read + '_ {
        struct Reader<'a>(&'a File, u64);
        impl Read for Reader<'_> {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                let length = self.0.read_at(buffer, self.1)?;
                self.1 += length as u64;
                Ok(length)
            }
        }
        Reader(&self.file, 0)
    }

    /// At most `limit` bytes from the start.
    pub fn head(&self, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader().take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
