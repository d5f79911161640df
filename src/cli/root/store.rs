//! A root's folder while a command has it: locked, read and checked.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::files::Signed;
use super::folder::disk::Disk;
use super::folder::layout::{BUNDLE, CRL};
use super::folder::{Folder, List};

pub struct Store {
    pub folder: Folder,
    disk: Disk,
    dir: PathBuf,
}

pub fn unusable(dir: &Path, error: &io::Error) -> String {
    format!("the folder {} cannot be used: {error}", dir.display())
}

impl Store {
    pub fn new(dir: &Path, disk: Disk, folder: Folder) -> Self {
        let dir = dir.to_owned();
        Self { folder, disk, dir }
    }

    pub fn open(dir: &Path) -> Result<Self, String> {
        let no_root = || {
            format!(
                "there is no root in {}; name its folder with --dir, or make one with `kms-issuer root create`",
                dir.display()
            )
        };
        let disk = Disk::lock(dir).map_err(|error| match error.kind() {
            ErrorKind::NotFound => no_root(),
            _ => unusable(dir, &error),
        })?;
        let files = disk.read().map_err(|error| unusable(dir, &error))?;
        if files.is_empty() {
            return Err(no_root());
        }
        let folder = Folder::read(&files)
            .map_err(|why| format!("the folder {} is refused: {why}", dir.display()))?;
        let mut store = Self::new(dir, disk, folder);
        if !files.contains_key(CRL) || !files.contains_key(BUNDLE) {
            store.save()?;
        }
        Ok(store)
    }

    pub fn check_writable(&self) -> Result<(), String> {
        let checked = self.disk.check_writable();
        checked.map_err(|error| unusable(&self.dir, &error))
    }

    /// Nothing that was signed is printed or uploaded before this succeeds.
    pub fn save(&mut self) -> Result<(), String> {
        let written = self.disk.write(&self.folder.take_changes());
        written.map_err(|error| unusable(&self.dir, &error))
    }

    /// Fails if `seen`, which is from `place`, has something of this root that the folder lacks.
    pub fn refuse_stale(&self, seen: &Signed, place: &str) -> Result<(), String> {
        let folder = &self.folder;
        let certificate = (seen.certificates.iter())
            .find(|one| folder.lacks_certificate(one))
            .map(|one| format!("the certificate {}", hex::encode(&one.serial)));
        let list = (seen.crls.iter())
            .filter_map(|der| List::of(&folder.root, der))
            .find(|list| folder.lacks_list(list))
            .map(|list| format!("a CRL with the number {}", list.crl.edition.number));
        match certificate.or(list) {
            None => Ok(()),
            Some(lacking) => Err(format!(
                "the folder {} is a stale copy: {place} has {lacking}, which this root signed and \
                 the folder lacks; pull the newest copy, or if no copy has it, take it in with \
                 `kms-issuer root crl --include FILE`",
                self.dir.display()
            )),
        }
    }

    pub fn remind_to_commit(&self) {
        eprintln!(
            "Commit the folder {}, so that the next command has it.",
            self.dir.display()
        );
    }
}
