//! Earlier releases kept an issuer's keyring in an annotation of its trust bundle. That is read
//! once, at the upgrade, for the issuers that have no CA in a status.

use crate::api::id::{Id, Kind};
use crate::api::issuer_status::{Ancestor, IssuerStatus};
use crate::authority::ca::saved::{SavedKeyring, created_at};
use crate::authority::directory::Directory;
use crate::authority::tenancy::lineage;
use crate::pki::certificate::Certificate;
use crate::signer::{Ca, Keyring, Retired};

pub const ANNOTATION: &str = "cert-manager.skyscanner.net/keyring";

/// A status has all that the annotation has. A KMSIssuer that does not exist is passed over, since
/// anyone in its namespace could have written its ConfigMap.
pub fn is_wanted(owner: &Id, directory: &dyn Directory) -> bool {
    match directory.issuer(owner) {
        Some(issuer) => issuer.status.current.certificate.is_none() && !issuer.is_set_aside(),
        None => owner.kind == Kind::ClusterIssuer,
    }
}

/// `roots` is the bundle itself, which is all that the first release left.
pub fn keyring(
    owner: &Id,
    annotation: Option<&str>,
    roots: &str,
    directory: &dyn Directory,
) -> Option<SavedKeyring> {
    let annotated = annotation.and_then(|json| serde_json::from_str(json).ok());
    let mut keyring = Keyring::read(&annotated.unwrap_or_default());
    if keyring.current.is_none() {
        let roots = Certificate::parse_all(roots.as_bytes()).unwrap_or_default();
        keyring = only_roots(roots.iter(), false);
    } else if owner.kind == Kind::Issuer {
        keyring = without_false_parents(keyring, owner, directory);
    }
    let mut status = IssuerStatus::default();
    keyring.write(&mut status);
    let issuer = directory.issuer(owner);
    Some(SavedKeyring {
        issuer_created_at: issuer.and_then(|issuer| created_at(&issuer.metadata)),
        ..SavedKeyring::of(owner, &status)?
    })
}

fn only_roots<'a>(roots: impl Iterator<Item = &'a Certificate>, signed: bool) -> Keyring {
    let retired = |root: &Certificate| Retired {
        certificate: root.clone(),
        root: Some(root.clone()),
        key_arn: None,
        parent: None,
        signed,
        since: None,
    };
    Keyring {
        retired: roots.map(retired).collect(),
        ..Keyring::default()
    }
}

/// A made-up parent would tie someone else's key to that parent, or hold back its old roots.
fn without_false_parents(mut keyring: Keyring, owner: &Id, directory: &dyn Directory) -> Keyring {
    let is_from = |certificate: &Certificate, parent: &Ancestor| {
        let parent = directory.issuer(&lineage::id_of(parent, owner));
        parent.is_some_and(|parent| {
            let theirs = Keyring::read(&parent.status);
            let mut cas = theirs.certificates();
            cas.any(|ca| certificate.is_issued_by(ca))
        })
    };
    let is_accepted =
        |ancestors: &[Ancestor]| lineage::resolve(owner, ancestors, directory).is_ok();
    let is_true = |ca: &Ca| {
        let links: Vec<_> = ca.chain.iter().collect();
        let mut levels = ca.ancestors.iter().enumerate();
        is_accepted(&ca.ancestors)
            && levels.all(|(level, above)| {
                let is_linked = |pair: &[&Certificate]| {
                    pair[0].is_issued_by(pair[1]) && is_from(pair[0], above)
                };
                links.get(level..level + 2).is_some_and(is_linked)
            })
    };
    if !keyring.live().all(is_true) {
        return only_roots(keyring.roots().map(|(root, _)| root), true);
    }
    for retired in &mut keyring.retired {
        retired.parent.take_if(|parent| {
            !is_accepted(std::slice::from_ref(parent)) || !is_from(&retired.certificate, parent)
        });
    }
    keyring
}
