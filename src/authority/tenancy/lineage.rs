//! The issuers above an issuer: whether they accept it, and what they impose on it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::policy;
use crate::api::id::{Id, Kind};
use crate::api::issuer_status::Ancestor;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ca::{record, spec};
use crate::authority::directory::Directory;
use crate::authority::limits::{self, MOST_LEVELS};
use crate::authority::problem::Problem;
use crate::pki::ca::CaLimits;
use crate::pki::chain::Chain;
use crate::pki::key::Fingerprint;
use crate::pki::policy::Policy;
use crate::signer::Ca;

/// The issuer that is to certify a child, as it signs now.
pub struct Parent {
    pub id: Id,
    pub chain: Chain,
    /// The child's ancestors, were it issued under `chain`.
    pub ancestors: Vec<Ancestor>,
    /// For each of them, the limits that an outside CA may have left out of `chain`.
    pub limits: Vec<CaLimits>,
}

pub fn id_of(ancestor: &Ancestor, child: &Id) -> Id {
    let kind = Kind::of_issuer(&ancestor.kind).unwrap_or(Kind::Issuer);
    Id::new(kind, child.namespace.as_deref(), &ancestor.name)
}

/// The issuers above its current CA, parent first.
pub fn above(issuer: &Issuer) -> impl Iterator<Item = Id> {
    let ancestors = issuer.status.current.ancestors.iter();
    ancestors.map(|ancestor| id_of(ancestor, &issuer.id))
}

/// The issuers above its current CA, then those above its staged one.
fn above_live_cas(issuer: &Issuer) -> impl Iterator<Item = Id> {
    let ancestors = record::live(&issuer.status).flat_map(|ca| &ca.ancestors);
    ancestors.map(|ancestor| id_of(ancestor, &issuer.id))
}

/// The issuers that certified its retired CAs.
pub fn former_parents(issuer: &Issuer) -> impl Iterator<Item = Id> {
    let parents = issuer.status.retired.iter().flat_map(|ca| &ca.parent);
    parents.map(|parent| id_of(parent, &issuer.id))
}

/// Every issuer whose spec or status bears on this one.
pub fn dependencies(issuer: &Issuer) -> Vec<Id> {
    let recorded = above_live_cas(issuer).chain(former_parents(issuer));
    recorded.chain(spec::parent(issuer)).collect()
}

/// The issuers above its live CAs and above the spec's parent: one with no status yet is bound by them too.
pub fn all_ancestors(issuer: &Issuer, directory: &dyn Directory) -> Vec<Arc<Issuer>> {
    let mut ids: BTreeSet<_> = above_live_cas(issuer).chain(spec::parent(issuer)).collect();
    if let Some(parent) = spec::parent(issuer).and_then(|id| directory.issuer(&id)) {
        ids.extend(above(&parent));
    }
    ids.iter().filter_map(|id| directory.issuer(id)).collect()
}

/// Its own `trustBundle.distrustedKeys`, and those of the issuers above it.
pub fn distrusted_keys(issuer: &Issuer, directory: &dyn Directory) -> Vec<Fingerprint> {
    let all_ancestors = all_ancestors(issuer, directory);
    let all = all_ancestors.iter().map(Arc::as_ref).chain([issuer]);
    all.flat_map(|one| spec::distrusted_keys(&one.spec))
        .collect()
}

/// Whether the CA that signs now came from the parent that the spec names.
fn keeps_its_parent(issuer: &Issuer) -> bool {
    let current = above(issuer).next();
    current.is_some() && current == spec::parent(issuer)
}

fn find(id: &Id, directory: &dyn Directory) -> Result<Arc<Issuer>, Problem> {
    let message = match directory.issuer(id) {
        None => format!("{id}, above this issuer, was not found; create it, or correct parentRef"),
        Some(found) => match limits::why_unread(&found) {
            Some(problem) => format!("{id}, above this issuer, is broken: {}", problem.message),
            None => return Ok(found),
        },
    };
    Err(Problem::new(Reason::ParentNotReady, message).caused_by(Reason::InvalidSpec))
}

pub fn accepts(parent: &Issuer, child: &Id) -> Result<(), Problem> {
    let policy = parent.spec.policy.as_ref();
    let listed = policy.and_then(|policy| policy.allowed_children.as_ref());
    let (path, parent) = (child.path(), &parent.id);
    let is_accepted = match parent.kind {
        Kind::ClusterIssuer => listed.is_some_and(|listed| listed.contains(&path)),
        Kind::Issuer | Kind::Key | Kind::Revocation => {
            let is_child = |entry: &String| *entry == path || **entry == *child.name;
            parent.namespace == child.namespace
                && listed.is_none_or(|listed| listed.iter().any(is_child))
        }
    };
    is_accepted.then_some(()).ok_or_else(|| {
        Problem::new(Reason::ParentRefused, format_args!("{parent} does not allow {child} as a child; add {path:?} to its policy.allowedChildren"))
    })
}

fn cycle(path: &[Id]) -> Problem {
    let names: Vec<_> = path.iter().map(Id::path).collect();
    let names = names.join(" -> ");
    let message = format!("parentRef makes a cycle ({names}); remove one link");
    Problem::new(Reason::ParentRefused, message)
}

fn too_deep() -> Problem {
    let message = format!(
        "a hierarchy has at most {MOST_LEVELS} levels of issuers, and this one is below them; name a parent higher up"
    );
    Problem::new(Reason::LimitExceeded, message)
}

/// Refuses a cycle, or too many levels, without waiting for each level above to get its CA.
fn check_specs_above(issuer: &Issuer, directory: &dyn Directory) -> Result<(), Problem> {
    let mut path = vec![issuer.id.clone()];
    let mut next = spec::parent(issuer);
    while let Some(id) = next {
        let is_repeat = path.contains(&id);
        next = directory.issuer(&id).and_then(|above| spec::parent(&above));
        path.push(id);
        match is_repeat {
            true if path.last() == path.first() => return Err(cycle(&path)),
            // The issuers in that cycle say so themselves.
            true => break,
            false if path.len() > MOST_LEVELS => return Err(too_deep()),
            false => {}
        }
    }
    Ok(())
}

/// The parent that the spec names, as it signs now.
pub fn parent(issuer: &Issuer, id: Id, directory: &dyn Directory) -> Result<Parent, Problem> {
    // A child that is in place is not stopped by a bad edit above it; that edit is refused.
    if !keeps_its_parent(issuer) {
        check_specs_above(issuer, directory)?;
    }
    let parent = find(&id, directory)?;
    accepts(&parent, &issuer.id)?;
    let ca = Ca::read(&parent.status.current).ok_or_else(|| {
        Problem::new(
            Reason::ParentNotReady,
            format_args!("the parent {id} has no CA certificate yet; see its Ready condition"),
        )
    })?;
    let link = Ancestor {
        kind: id.kind.name().to_owned(),
        name: id.name.to_string(),
        uid: parent.uid().to_owned(),
    };
    let ancestors: Vec<_> = std::iter::once(link).chain(ca.ancestors).collect();
    if ancestors.len() >= MOST_LEVELS {
        return Err(too_deep());
    }
    let above = resolve(&issuer.id, &ancestors, directory)?;
    let limits = (above.iter()).map(|above| policy::limits_asked_of_outside_ca(above));
    Ok(Parent {
        id,
        chain: ca.chain,
        ancestors,
        limits: limits.collect(),
    })
}

/// Fails if one is gone or has disowned its child: without its policy, the child would be unbound.
pub fn resolve(
    child: &Id,
    ancestors: &[Ancestor],
    directory: &dyn Directory,
) -> Result<Vec<Arc<Issuer>>, Problem> {
    let mut path = vec![child.clone()];
    let mut found = Vec::new();
    for (below, ancestor) in ancestors.iter().enumerate() {
        let id = id_of(ancestor, child);
        path.push(id.clone());
        if id == *child {
            return Err(cycle(&path));
        }
        let above = find(&id, directory)?;
        accepts(&above, &path[below])?;
        policy::permit_depth(&above, &path[..=below])?;
        found.push(above);
    }
    Ok(found)
}

/// The issuers above `ca`, if they still accept it and their present limits would let them certify it.
pub fn accepting_ancestors(
    child: &Id,
    ca: &Ca,
    directory: &dyn Directory,
) -> Result<Vec<Arc<Issuer>>, Problem> {
    let ancestors = resolve(child, &ca.ancestors, directory)?;
    let links: Vec<_> = ca.chain.iter().collect();
    for (level, above) in ancestors.iter().enumerate().take(MOST_LEVELS) {
        let Some(Ca { mut chain, .. }) = Ca::read(&above.status.current) else {
            continue;
        };
        for (below, link) in links.iter().enumerate().take(level + 1).rev() {
            if let Err(breach) = chain.permit_ca(&link.subject, &link.alt_names()) {
                return Err(match below.checked_sub(1) {
                    None => Problem::new(Reason::ParentRefused, breach),
                    Some(index) => Problem::new(
                        Reason::ParentNotReady,
                        format_args!(
                            "{}, above this issuer, is refused by its own parent; see its Ready condition",
                            ancestors[index].id
                        ),
                    ),
                });
            }
            chain = chain.extended((*link).clone());
        }
    }
    Ok(ancestors)
}

/// Its own, then its ancestors'.
pub fn policies(
    issuer: &Issuer,
    ancestors: &[Arc<Issuer>],
    directory: &dyn Directory,
) -> Result<Vec<Arc<Policy>>, Problem> {
    let inherited = ancestors.iter().map(|above| {
        directory.policy(above).map_err(|problem| {
            let message = format!(
                "{}, above this issuer, has a bad policy: {}",
                above.id, problem.message
            );
            Problem::new(Reason::ParentNotReady, message).caused_by(problem.cause)
        })
    });
    std::iter::once(directory.policy(issuer))
        .chain(inherited)
        .collect()
}

#[cfg(test)]
mod tests;
