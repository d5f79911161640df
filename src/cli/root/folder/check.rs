//! Reads a folder, and refuses one whose files do not agree with each other and with their signatures.

use std::collections::BTreeSet;

use super::layout::{BUNDLE, CRL, CRLS, Files, LOG, ROOT, SETTINGS, Settings, TOP_FILES};
use super::log::{self, Line};
use super::{Folder, List};
use crate::cli::input::text;
use crate::pki::certificate::Certificate;
use crate::pki::crl::Crl;
use crate::pki::key::sha256;
use crate::pki::time::Time;

const RESTORE: &str = "restore it from git";

impl Folder {
    /// `root.crl` and `bundle.pem` may be missing, since they follow from the rest.
    pub fn read(files: &Files) -> Result<Self, String> {
        refuse_conflicts(files)?;
        let mut folder = Self {
            settings: Settings::read(file(files, SETTINGS)?)?,
            root: certificate(files, ROOT)?,
            certificates: Vec::new(),
            lists: Vec::new(),
            log: log::lines(file(files, LOG)?).collect(),
            changed_at: Time::from_unix(0),
            unsaved: Files::new(),
        };
        if !folder.root.is_issued_by(&folder.root) {
            return Err(format!("{ROOT} is not signed by its own key; {RESTORE}"));
        }
        let mut logged = BTreeSet::new();
        for (text, number) in folder.log.clone().iter().zip(1..) {
            let (line, time) = Line::read(text, number)?;
            folder.changed_at = folder.changed_at.max(time);
            // A merge may repeat a line.
            if logged.insert(line.file.clone()) {
                folder.load(&line, files)?;
            }
        }
        let is_signed = |name: &&String| *name == ROOT || !TOP_FILES.contains(&name.as_str());
        if let Some(name) = files
            .keys()
            .filter(is_signed)
            .find(|name| !logged.contains(*name))
        {
            return Err(stale_log(name));
        }
        if folder.lists.is_empty() {
            return Err(stale_log("a CRL"));
        }
        folder.check_crl(files)?;
        folder.check_bundle(files)?;
        Ok(folder)
    }

    fn load(&mut self, line: &Line, files: &Files) -> Result<(), String> {
        let name = &line.file;
        let der = if name == ROOT {
            self.root.der().to_vec()
        } else if name.starts_with(CRLS) {
            let list = self.list_in(files, name)?;
            let der = list.crl.der().to_vec();
            self.lists.push(list);
            der
        } else {
            let certificate = certificate(files, name)?;
            if !certificate.is_issued_by(&self.root) {
                return Err(not_signed(name));
            }
            self.certificates.push(certificate.clone());
            certificate.der().to_vec()
        };
        match hex::encode(sha256(&der)) == line.sha256 {
            true => Ok(()),
            false => Err(format!("{name} is not the one that {LOG} names; {RESTORE}")),
        }
    }

    fn list_in(&self, files: &Files, name: &str) -> Result<List, String> {
        let all = Crl::split_pem(&text(file(files, name)?));
        let der = only(
            name,
            all.map_err(|error| format!("{name} {error}; {RESTORE}"))?,
        )?;
        List::of(&self.root, &der).ok_or_else(|| not_signed(name))
    }

    fn check_crl(&self, files: &Files) -> Result<(), String> {
        if !files.contains_key(CRL) {
            return Ok(());
        }
        let (found, newest) = (self.list_in(files, CRL)?, self.list());
        if self.lacks_list(&found) {
            return Err(stale_log(CRL));
        }
        if found.crl != newest.crl {
            return Err(format!(
                "{CRL} is stale: it is the CRL number {}, and {} is newer; copy that over it",
                found.crl.edition.number,
                newest.file()
            ));
        }
        Ok(())
    }

    fn check_bundle(&self, files: &Files) -> Result<(), String> {
        const REMAKE: &str = "delete it, and the next command writes it again";
        let Some(bytes) = files.get(BUNDLE) else {
            return Ok(());
        };
        let found = Certificate::parse_all(text(bytes).as_bytes())
            .map_err(|error| format!("{BUNDLE} {error}; {REMAKE}"))?;
        if found.iter().any(|one| self.lacks_certificate(one)) {
            return Err(stale_log(&format!("a certificate in {BUNDLE}")));
        }
        let expected = self.bundle();
        match found.len() == expected.len() && expected.iter().all(|one| found.contains(one)) {
            true => Ok(()),
            false => Err(format!(
                "{BUNDLE} is stale: it is not the root and its unrevoked intermediates; {REMAKE}"
            )),
        }
    }
}

fn refuse_conflicts(files: &Files) -> Result<(), String> {
    let is_marker = |line: &str| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>");
    let mut all = files.iter();
    match all.find(|(_, bytes)| text(bytes).lines().any(is_marker)) {
        Some((name, _)) => Err(format!(
            "{name} has the markers of a merge conflict; keep both sides' lines in {LOG}, and \
             delete {CRL} and {BUNDLE}, which are then written again"
        )),
        None => Ok(()),
    }
}

fn file<'a>(files: &'a Files, name: &str) -> Result<&'a [u8], String> {
    let found = files.get(name).map(Vec::as_slice);
    found.ok_or_else(|| format!("{name} is missing; {RESTORE}"))
}

fn certificate(files: &Files, name: &str) -> Result<Certificate, String> {
    let all = Certificate::parse_all(text(file(files, name)?).as_bytes());
    only(
        name,
        all.map_err(|error| format!("{name} {error}; {RESTORE}"))?,
    )
}

fn only<T>(name: &str, all: Vec<T>) -> Result<T, String> {
    let count = all.len();
    let [one] = <[T; 1]>::try_from(all)
        .map_err(|_| format!("{name} holds {count} PEM blocks, where one belongs; {RESTORE}"))?;
    Ok(one)
}

fn not_signed(name: &str) -> String {
    format!(
        "{name} is not signed by the root in {ROOT}, so one of them is damaged or of another root; {RESTORE}"
    )
}

fn stale_log(lacking: &str) -> String {
    format!("{LOG} has no line for {lacking}, so it is stale or a merge lost a line; {RESTORE}")
}
