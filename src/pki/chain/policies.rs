//! The certificate policies that a chain demands of what it signs (RFC 5280, section 6.1).

use std::collections::BTreeSet;

use der::asn1::Any;
use der::oid::db::rfc5280::{ID_CE_INHIBIT_ANY_POLICY, ID_CE_POLICY_MAPPINGS};
use der::oid::{AssociatedOid, ObjectIdentifier};
use der::{DecodeOwned, Sequence, Tag};
use x509_cert::ext::pkix::{CertificatePolicies, PolicyConstraints};

use super::{Breached, Chain, label};
use crate::pki::asn1::{self, Extension};
use crate::pki::certificate::Certificate;

/// The encoding of anyPolicy, 2.5.29.32.0.
const ANY_POLICY: &[u8] = &[0x55, 0x1d, 0x20, 0x00];
/// The most policies that we put in a certificate. Verifiers need one, and real CAs have a dozen or two.
const MOST_POLICIES: usize = 64;

/// Encoded identifiers, which may be too long for the der crate's own type.
type Policies = BTreeSet<Vec<u8>>;

/// A policy of the CA above, and its name from here down.
#[derive(Sequence)]
struct Mapping {
    from: Any,
    to: Any,
}

/// What a verifier knows on its way down a chain.
struct PolicyState {
    /// The policies under which the next certificate would be valid.
    valid: Policies,
    /// How many more certificates may lack a valid policy, and the CA that says so.
    until_required: Option<(u32, Certificate)>,
    until_no_mapping: u32,
    until_no_any_policy: u32,
}

impl Chain {
    /// The extension for a certificate under this chain. None unless a CA has `requireExplicitPolicy`,
    /// since a policy is a claim that we make only where verifiers need it.
    pub fn policies(&self) -> Result<Option<Extension>, Breached> {
        // Verifiers do not read a root's policies or its constraints on them.
        let cas: Vec<_> = self.intermediates().collect();
        if !cas.iter().any(|ca| ca.has_policy_constraints) {
            return Ok(None);
        }
        let mut path = PolicyState {
            valid: [ANY_POLICY.to_vec()].into(),
            until_required: None,
            until_no_mapping: u32::MAX,
            until_no_any_policy: u32::MAX,
        };
        cas.into_iter().rev().for_each(|ca| path.descend(ca));
        if path.valid.len() > 1 || path.until_no_any_policy == 0 {
            path.valid.remove(ANY_POLICY);
        }
        let Some((left, ca)) = path.until_required else {
            return Ok(None);
        };
        match encode(&path.valid) {
            // The next certificate counts too.
            None if left <= 1 => Err(Breached::NoPolicy { ca: label(&ca) }),
            extension => Ok(extension),
        }
    }

    /// Whether `child` has the policies that it would be given now.
    pub fn has_given_policies_to(&self, child: &Certificate) -> bool {
        let policies = self.policies().ok().flatten();
        policies.is_none_or(|policies| child.extensions().contains(&policies))
    }
}

impl PolicyState {
    fn descend(&mut self, ca: &Certificate) {
        let extensions = ca.extensions();
        let is_self_issued = ca.issuer == ca.subject;
        let listed: Vec<Vec<Any>> = read(&extensions, CertificatePolicies::OID).unwrap_or_default();
        let listed = listed.iter().filter_map(|policy| policy.first());
        let mut own: Policies = listed.map(|id| id.value().to_vec()).collect();
        if self.until_no_any_policy == 0 && !is_self_issued {
            own.remove(ANY_POLICY);
        }
        let is_in = |all: &Policies, id: &[u8]| all.contains(id) || all.contains(ANY_POLICY);
        let in_both =
            (self.valid.union(&own)).filter(|id| is_in(&self.valid, id) && is_in(&own, id));
        self.valid = in_both.cloned().collect();

        let mappings: Vec<Mapping> = read(&extensions, ID_CE_POLICY_MAPPINGS).unwrap_or_default();
        let mapped: Vec<_> = (mappings.iter())
            .filter(|one| self.until_no_mapping > 0 && is_in(&self.valid, one.from.value()))
            .map(|one| one.to.value().to_vec())
            .collect();
        for Mapping { from, .. } in &mappings {
            self.valid.remove(from.value());
        }
        self.valid.extend(mapped);

        if !is_self_issued {
            let required = self.until_required.as_mut().map(|(left, _)| left);
            let others = [&mut self.until_no_mapping, &mut self.until_no_any_policy];
            for left in others.into_iter().chain(required) {
                *left = left.saturating_sub(1);
            }
        }
        if let Ok(Some(limits)) = asn1::decode::<PolicyConstraints>(&extensions) {
            if let Some(left) = limits.require_explicit_policy
                && (self.until_required.as_ref()).is_none_or(|earlier| left < earlier.0)
            {
                self.until_required = Some((left, ca.clone()));
            }
            let left = limits.inhibit_policy_mapping.unwrap_or(u32::MAX);
            self.until_no_mapping = self.until_no_mapping.min(left);
        }
        let left = read(&extensions, ID_CE_INHIBIT_ANY_POLICY).unwrap_or(u32::MAX);
        self.until_no_any_policy = self.until_no_any_policy.min(left);
    }
}

fn read<T>(extensions: &[Extension], id: ObjectIdentifier) -> Option<T>
where
    T: DecodeOwned<Error = der::Error>,
{
    asn1::find_by_id(extensions, id)?.decode().ok()
}

/// The certificatePolicies extension. None if there are no policies.
fn encode(policies: &Policies) -> Option<Extension> {
    let with_no_qualifier =
        |id: &Vec<u8>| Ok(vec![Any::new(Tag::ObjectIdentifier, id.as_slice())?]);
    let listed = policies.iter().take(MOST_POLICIES).map(with_no_qualifier);
    let listed = listed.collect::<der::Result<Vec<_>>>().ok()?;
    let extension = Extension::with_id(CertificatePolicies::OID, &listed, false);
    extension.ok().filter(|_| !listed.is_empty())
}
