//! The folder on disk: one command at a time, and each change whole or not at all.
//!
//! A change is written into `.writing`, which one rename makes `.pending`. Its files are then moved
//! into place. After a crash, the next command drops `.writing` and finishes `.pending`.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::layout::{Files, LOG, SUBFOLDERS, TOP_FILES};

const WRITING: &str = ".writing";
const PENDING: &str = ".pending";
const LARGEST_FILE: u64 = 16 << 20;

pub struct Disk {
    path: PathBuf,
    /// The folder itself is locked, so there is no lock file to commit or to leave behind.
    _lock: File,
}

impl Disk {
    /// Waits for any other command, and finishes what a crash left.
    pub fn lock(path: &Path) -> io::Result<Self> {
        let lock = File::open(path)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {
                eprintln!("Waiting for another command that uses {}.", path.display());
                lock.lock()?;
            }
        }
        let disk = Self {
            path: path.to_owned(),
            _lock: lock,
        };
        if path.join(PENDING).exists() {
            disk.check_pending()?;
            disk.finish()?;
            eprintln!("Finished storing what an interrupted command had signed.");
        }
        Ok(disk)
    }

    pub fn read(&self) -> io::Result<Files> {
        read_files(&self.path)
    }

    /// Fails if nothing could be stored, which is best known before the key signs.
    pub fn check_writable(&self) -> io::Result<()> {
        fs::remove_dir(self.begin()?)
    }

    pub fn write(&self, files: &Files) -> io::Result<()> {
        let writing = self.begin()?;
        for (name, content) in files {
            let path = writing.join(name);
            fs::create_dir_all(parent(&path))?;
            let mut file = File::create(&path)?;
            file.write_all(content)?;
            file.sync_all()?;
            sync(parent(&path))?;
        }
        sync(&writing)?;
        fs::rename(writing, self.path.join(PENDING))?;
        sync(&self.path)?;
        self.finish()
    }

    fn begin(&self) -> io::Result<PathBuf> {
        let writing = self.path.join(WRITING);
        if_present(fs::remove_dir_all(&writing))?;
        fs::create_dir(&writing)?;
        Ok(writing)
    }

    /// Someone may have pulled newer files since the crash, and those must not be overwritten.
    fn check_pending(&self) -> io::Result<()> {
        let stored = self.read()?.remove(LOG).unwrap_or_default();
        let pending = read_files(&self.path.join(PENDING))?.remove(LOG);
        let lines = |log: &[u8]| super::log::lines(log).collect::<Vec<_>>();
        match pending {
            Some(pending) if !lines(&pending).starts_with(&lines(&stored)) => {
                Err(io::Error::other(format!(
                    "it has changed since a command was interrupted; move {PENDING} out of it, \
                     and take in the files there with `kms-issuer root crl --include`"
                )))
            }
            _ => Ok(()),
        }
    }

    fn finish(&self) -> io::Result<()> {
        let pending = self.path.join(PENDING);
        let mut names: Vec<_> = read_files(&pending)?.into_keys().collect();
        // The log goes last, since `check_pending` needs it for as long as anything else is left.
        names.sort_by_key(|name| name == LOG);
        for name in names {
            let path = self.path.join(&name);
            fs::create_dir_all(parent(&path))?;
            fs::rename(pending.join(&name), &path)?;
            sync(parent(&path))?;
        }
        sync(&self.path)?;
        fs::remove_dir_all(pending)?;
        sync(&self.path)
    }
}

/// Others' files, such as a README, are left alone.
fn read_files(folder: &Path) -> io::Result<Files> {
    let mut names = TOP_FILES.map(str::to_owned).to_vec();
    for subfolder in SUBFOLDERS {
        let entries = if_present(folder.join(subfolder).read_dir())?;
        for entry in entries.into_iter().flatten() {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if Path::new(&name).extension() == Some("pem".as_ref()) && !name.starts_with('.') {
                names.push(format!("{subfolder}/{name}"));
            }
        }
    }
    let mut files = Files::new();
    for name in names {
        let content = if_present(read_file(&folder.join(&name)))
            .map_err(|error| io::Error::other(format!("{name}: {error}")))?;
        files.extend(content.map(|content| (name, content)));
    }
    Ok(files)
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    let mut file = File::open(path)?.take(LARGEST_FILE + 1);
    match file.read_to_end(&mut content)? as u64 {
        ..=LARGEST_FILE => Ok(content),
        _ => Err(io::Error::other("it is above 16 MiB; restore it from git")),
    }
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn parent(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn sync(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(all: &[(&str, &str)]) -> Files {
        let file = |(name, content): &(&str, &str)| (name.to_string(), content.as_bytes().to_vec());
        all.iter().map(file).collect()
    }

    fn put(folder: &Path, all: &[(&str, &str)]) {
        for (name, content) in all {
            let path = folder.join(name);
            fs::create_dir_all(parent(&path)).unwrap();
            fs::write(path, content).unwrap();
        }
    }

    const BEFORE: [(&str, &str); 2] = [("root.crl", "one"), (LOG, "1\n")];
    const AFTER: [(&str, &str); 3] = [("crls/2.pem", "two"), ("root.crl", "two"), (LOG, "1\n2\n")];

    #[test]
    fn a_crash_after_any_step_leaves_all_of_a_change_or_none() {
        for done in 0..=AFTER.len() {
            let (first, rest) = AFTER.split_at(done);

            let folder = tempfile::tempdir().unwrap();
            put(folder.path(), &BEFORE);
            put(&folder.path().join(WRITING), first);
            let disk = Disk::lock(folder.path()).unwrap();
            assert_eq!(disk.read().unwrap(), files(&BEFORE), "{done} written");
            disk.write(&files(&BEFORE)).unwrap();
            assert_eq!(disk.read().unwrap(), files(&BEFORE), "{done} left over");

            let folder = tempfile::tempdir().unwrap();
            put(folder.path(), &BEFORE);
            put(folder.path(), first);
            fs::create_dir(folder.path().join(PENDING)).unwrap();
            put(&folder.path().join(PENDING), rest);
            let disk = Disk::lock(folder.path()).unwrap();
            assert_eq!(disk.read().unwrap(), files(&AFTER), "{done} moved");
            assert!(!folder.path().join(PENDING).exists());
        }
    }

    #[test]
    fn an_interrupted_change_never_overwrites_what_was_pulled_since() {
        let folder = tempfile::tempdir().unwrap();
        put(folder.path(), &[("root.crl", "other"), (LOG, "1\nother\n")]);
        put(&folder.path().join(PENDING), &AFTER);
        let error = Disk::lock(folder.path()).err().unwrap().to_string();
        assert!(error.contains("has changed since"), "{error}");
        assert_eq!(fs::read(folder.path().join("root.crl")).unwrap(), b"other");
    }
}
