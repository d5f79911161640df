//! Joins two sets of constraints into one that allows only what both allow.

use std::mem::discriminant;

use x509_cert::ext::pkix::constraints::name::GeneralSubtree;
use x509_cert::ext::pkix::name::GeneralName;

use super::{BadConstraints, NameConstraints, ip_range, sides};

/// Bounds the work, as each entry is compared with each.
const MOST_PAIRS: usize = 100_000;

impl NameConstraints {
    /// The constraints that allow only what both allow. Joining the result again changes nothing,
    /// so a CA that has it is not made again.
    pub fn within(&self, outer: &Self) -> Result<Self, BadConstraints> {
        if self == outer {
            return Ok(self.clone());
        }
        if (self.count + outer.count).saturating_mul(outer.count) > MOST_PAIRS {
            return Err(BadConstraints::TooManyToJoin);
        }
        let [own, mut excluded] = sides(&self.extension)?;
        let [theirs, their_excluded] = sides(&outer.extension)?;
        let mut permitted: Vec<_> = permitted_by(&theirs, &own).collect();
        add_new(&mut permitted, permitted_by(&own, &theirs));
        add_new(&mut excluded, their_excluded);
        // A kind of name with no entry left would be free.
        let is_left = |one: &GeneralSubtree| permitted.iter().any(|kept| is_same_kind(kept, one));
        if !theirs.iter().all(is_left) {
            return Err(BadConstraints::Disjoint);
        }
        let is_critical = self.extension.critical || outer.extension.critical;
        let joined = Self::of(is_critical, permitted, excluded)?.ok_or(BadConstraints::Disjoint)?;
        joined.check_form()?;
        Ok(joined)
    }
}

fn add_new(all: &mut Vec<GeneralSubtree>, more: impl IntoIterator<Item = GeneralSubtree>) {
    for one in more {
        if !all.contains(&one) {
            all.push(one);
        }
    }
}

fn is_same_kind(one: &GeneralSubtree, other: &GeneralSubtree) -> bool {
    discriminant(&one.base) == discriminant(&other.base)
}

/// The `entries` that `permitted` permits as a whole.
fn permitted_by(
    permitted: &[GeneralSubtree],
    entries: &[GeneralSubtree],
) -> impl Iterator<Item = GeneralSubtree> {
    let is_permitted = |entry: &&GeneralSubtree| {
        let of_kind = permitted.iter().filter(|one| is_same_kind(one, entry));
        let mut of_kind = of_kind.peekable();
        of_kind.peek().is_none() || of_kind.any(|one| is_inside(&entry.base, &one.base))
    };
    entries.iter().filter(is_permitted).cloned()
}

fn is_inside(inner: &GeneralName, outer: &GeneralName) -> bool {
    use GeneralName::{DnsName, IpAddress, Rfc822Name, UniformResourceIdentifier as Uri};
    match (inner, outer) {
        (DnsName(inner), DnsName(outer)) => is_under(inner.as_str(), outer.as_str(), "."),
        (Uri(inner), Uri(outer)) | (Rfc822Name(inner), Rfc822Name(outer)) => {
            is_under(inner.as_str(), outer.as_str(), "@")
        }
        (IpAddress(inner), IpAddress(outer)) => {
            let both = ip_range(inner.as_bytes()).zip(ip_range(outer.as_bytes()));
            both.is_some_and(|(inner, outer)| outer.contains(&inner))
        }
        _ => false,
    }
}

/// Whether the domain or address `inner` lies within `outer`. Unless `outer` starts with a dot,
/// `separator` must come just before it.
fn is_under(inner: &str, outer: &str, separator: &str) -> bool {
    // A mailbox may tell letter cases apart.
    if outer.contains('@') {
        return inner == outer;
    }
    let (inner, outer) = (inner.to_ascii_lowercase(), outer.to_ascii_lowercase());
    inner.strip_suffix(&outer).is_some_and(|front| {
        outer.is_empty() || outer.starts_with('.') || front.is_empty() || front.ends_with(separator)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pki::constraints::Subtrees;
    use crate::pki::testing::strings;

    /// Permitted domains, permitted ranges and excluded domains.
    fn constraints(sides: [&[&str]; 3]) -> NameConstraints {
        let [domains, ranges, excluded] = sides.map(strings);
        let permitted = Subtrees {
            dns_domains: &domains,
            ip_ranges: &ranges,
            ..Subtrees::default()
        };
        let excluded = Subtrees {
            dns_domains: &excluded,
            ..Subtrees::default()
        };
        let made = NameConstraints::new(true, &permitted, &excluded);
        made.unwrap().unwrap()
    }

    #[test]
    fn joined_constraints_allow_only_what_both_allow() {
        type Sides = [&'static [&'static str]; 3];
        const TEN: &[&str] = &["10.0.0.0/8"];
        const DB: &[&str] = &["db.corp.test"];
        let outer = constraints([&["corp.test"], TEN, DB]);
        let rows: [(Sides, Option<Sides>); 5] = [
            (
                [&["a.CORP.test", "xcorp.test"], &[], &[]],
                Some([&["a.CORP.test"], TEN, DB]),
            ),
            (
                [&[".corp.test"], &["10.1.0.0/16"], &["x.test"]],
                Some([
                    &[".corp.test"],
                    &["10.1.0.0/16"],
                    &["x.test", "db.corp.test"],
                ]),
            ),
            (
                [&["test"], &["0.0.0.0/0"], &[]],
                Some([&["corp.test"], TEN, DB]),
            ),
            ([&["other.test"], &[], &[]], None),
            ([&[], &["192.0.2.0/24"], &[]], None),
        ];
        for (own, expected) in rows {
            let joined = constraints(own).within(&outer).ok();
            assert_eq!(joined, expected.map(constraints), "{own:?}");
            let again = joined.as_ref().map(|once| once.within(&outer).unwrap());
            assert_eq!(again, joined, "{own:?} twice");
        }
    }
}
