//! A certificate's cells in the table and in CSV.

use clap::ValueEnum;

use super::row::{Ca, Row, State};
use crate::cli::listing::{Listed, names_cell};
use crate::telemetry::text::comma_list;

fn name_of(state: State) -> Option<String> {
    Some(state.to_possible_value()?.get_name().to_owned())
}

impl Listed for Row {
    const CSV_HEADER: &[&str] = &[
        "namespace",
        "certificate",
        "request",
        "subject",
        "names",
        "serial",
        "notAfter",
        "issuer",
        "signingCA",
        "signingCAKeySHA256",
        "root",
        "rootKeySHA256",
        "state",
        "reason",
    ];
    const TABLE_HEADER: &[&str] = &[
        "NAMESPACE",
        "CERTIFICATE",
        "NAMES",
        "SERIAL",
        "EXPIRES",
        "ISSUER",
        "SIGNING CA",
        "ROOT",
        "STATE",
    ];
    const ONLY_WIDE: &[&str] = &["SERIAL", "SIGNING CA", "ROOT"];

    fn csv_cells(&self) -> Vec<Option<String>> {
        let subject = |ca: &Option<Ca>| ca.as_ref().map(|ca| ca.subject.clone());
        let key = |ca: &Option<Ca>| ca.as_ref().map(|ca| ca.key_sha256.clone());
        vec![
            self.namespace.clone(),
            self.certificate.clone(),
            self.request.clone(),
            self.subject.clone(),
            Some(comma_list(&self.names)),
            self.serial.clone(),
            self.not_after.clone(),
            Some(self.issuer.clone()),
            subject(&self.signing_ca),
            key(&self.signing_ca),
            subject(&self.root),
            key(&self.root),
            name_of(self.state),
            self.reason.clone(),
        ]
    }

    fn table_cells(&self) -> Vec<Option<String>> {
        let ca = |ca: &Option<Ca>| {
            ca.as_ref()
                .map(|ca| format!("{} ({:.8})", ca.subject, ca.key_sha256))
        };
        let request = self.request.as_ref().map(|name| format!("request/{name}"));
        vec![
            self.namespace.clone(),
            self.certificate.clone().or(request),
            names_cell(&self.names, self.subject.as_deref()),
            self.serial.clone(),
            self.not_after.clone(),
            Some(self.issuer.clone()),
            ca(&self.signing_ca),
            ca(&self.root),
            name_of(self.state),
        ]
    }
}
