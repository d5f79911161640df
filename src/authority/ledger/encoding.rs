//! How a ConfigMap stores a ledger. An entry takes 56 bytes in the CRL and 38 in the notes, so that
//! ten thousand fit in its 1 MiB.

use std::collections::BTreeMap;

use der::asn1::OctetString;
use der::{Decode, Encode, Sequence};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::core::ObjectMeta;

use crate::authority::ledger::{Entries, Entry, Ledger, Tenant};
use crate::pki::ca_id::CrlId;
use crate::pki::crl::{Crl, Revoked, RevokedCertificate};
use crate::pki::key::KeyMark;
use crate::pki::time::Time;

const NAME_PREFIX: &str = "kms-issuer-crl-";
const HEADER: &str = "header.json";
const CRL: &str = "crl.der";
const NOTES: &str = "notes.der";

#[derive(Sequence)]
struct Notes {
    /// One for each serial in the CRL, the lowest first.
    listed: Vec<Note>,
    waiting: Vec<Waiting>,
    spent_keys: Vec<OctetString>,
}

/// What we keep of an entry and a CRL does not say. An empty string stands for none.
#[derive(Sequence)]
struct Note {
    not_after: i64,
    tenant: OctetString,
    key: OctetString,
    #[asn1(default = "Default::default")]
    is_unseen: bool,
}

#[derive(Sequence)]
struct Waiting {
    revoked: RevokedCertificate,
    note: Note,
}

fn array<const N: usize>(octets: &OctetString) -> Option<[u8; N]> {
    octets.as_bytes().try_into().ok()
}

impl Note {
    fn of(entry: &Entry) -> der::Result<Self> {
        Ok(Self {
            not_after: entry.not_after.unix(),
            tenant: OctetString::new(entry.tenant.map_or(Vec::new(), |tenant| tenant.0.into()))?,
            key: OctetString::new(entry.key.map_or(Vec::new(), |key| key.0.into()))?,
            is_unseen: entry.is_unseen,
        })
    }

    fn add_to(&self, entries: &mut Entries, revoked: Revoked) {
        let entry = Entry {
            revoked,
            not_after: Time::from_unix(self.not_after),
            is_unseen: self.is_unseen,
            tenant: array(&self.tenant).map(Tenant),
            key: array(&self.key).map(KeyMark),
        };
        entries.insert(revoked.serial, entry);
    }
}

impl Ledger {
    /// Every ledger's ConfigMap has this label.
    pub const LABEL: &str = "cert-manager.skyscanner.net/crl";

    pub fn config_map_name(id: CrlId) -> String {
        format!("{NAME_PREFIX}{id}")
    }

    pub fn id_of(map: &ConfigMap) -> Option<CrlId> {
        let name = map.metadata.name.as_ref()?;
        name.strip_prefix(NAME_PREFIX)?.parse().ok()
    }

    /// The CRL alone. None for a ConfigMap that is damaged.
    pub fn crl_in(map: &ConfigMap) -> Option<(Crl, Vec<Revoked>)> {
        Crl::read(map.binary_data.as_ref()?.get(CRL)?.0.clone()).ok()
    }

    /// None for a ConfigMap that is damaged.
    pub fn read(map: &ConfigMap) -> Option<Self> {
        let header = serde_json::from_str(map.data.as_ref()?.get(HEADER)?).ok()?;
        let notes = Notes::from_der(&map.binary_data.as_ref()?.get(NOTES)?.0).ok()?;
        let (crl, revoked) = Self::crl_in(map)?;
        // An outside CA lists them in any order, and may repeat one.
        let revoked: BTreeMap<_, _> = revoked.into_iter().map(|one| (one.serial, one)).collect();
        if revoked.len() != notes.listed.len() {
            return None;
        }
        let (mut listed, mut waiting) = (Entries::new(), Entries::new());
        for (note, revoked) in notes.listed.iter().zip(revoked.into_values()) {
            note.add_to(&mut listed, revoked);
        }
        for Waiting { revoked, note } in &notes.waiting {
            note.add_to(&mut waiting, Revoked::decode(revoked).ok()?);
        }
        let spent_keys = notes.spent_keys.iter().filter_map(array).map(KeyMark);
        Some(Self::new(
            header,
            crl,
            listed,
            waiting,
            spent_keys.collect(),
        ))
    }

    pub fn to_config_map(&self, id: CrlId) -> der::Result<ConfigMap> {
        let waiting = |entry: &Entry| {
            let (revoked, note) = (entry.revoked.encode()?, Note::of(entry)?);
            Ok(Waiting { revoked, note })
        };
        let spent_keys = self.spent_keys.iter().map(|key| OctetString::new(key.0));
        let notes = Notes {
            listed: (self.listed.values().map(Note::of)).collect::<der::Result<_>>()?,
            waiting: (self.waiting.values().map(waiting)).collect::<der::Result<_>>()?,
            spent_keys: spent_keys.collect::<der::Result<_>>()?,
        };
        let header = serde_json::json!(self.header).to_string();
        Ok(ConfigMap {
            metadata: ObjectMeta {
                name: Some(Self::config_map_name(id)),
                labels: Some([(Self::LABEL.to_owned(), "true".to_owned())].into()),
                ..ObjectMeta::default()
            },
            data: Some([(HEADER.to_owned(), header)].into()),
            binary_data: Some(BTreeMap::from([
                (CRL.to_owned(), ByteString(self.crl.der().to_vec())),
                (NOTES.to_owned(), ByteString(notes.to_der()?)),
            ])),
            immutable: None,
        })
    }
}
