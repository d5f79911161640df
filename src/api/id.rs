//! Our kinds, and the name of one of our objects.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

/// One of our four kinds of object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Key,
    ClusterIssuer,
    Issuer,
    Revocation,
}

impl Kind {
    pub const ALL: [Self; 4] = [
        Self::Key,
        Self::ClusterIssuer,
        Self::Issuer,
        Self::Revocation,
    ];
    /// Those that signing rests on. A cluster that revokes nothing can do without the other.
    pub const ESSENTIAL: [Self; 3] = [Self::Key, Self::ClusterIssuer, Self::Issuer];

    pub fn name(self) -> &'static str {
        match self {
            Self::Key => "KMSKey",
            Self::ClusterIssuer => "KMSClusterIssuer",
            Self::Issuer => "KMSIssuer",
            Self::Revocation => "KMSRevocation",
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Key => "kmskeys",
            Self::ClusterIssuer => "kmsclusterissuers",
            Self::Issuer => "kmsissuers",
            Self::Revocation => "kmsrevocations",
        }
    }

    pub fn of_issuer(name: &str) -> Option<Self> {
        [Self::Issuer, Self::ClusterIssuer]
            .into_iter()
            .find(|kind| kind.name() == name)
    }
}

/// Names one of our objects. It is one pointer wide, since a dozen indexes hold it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(Arc<IdParts>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdParts {
    pub kind: Kind,
    pub namespace: Option<Arc<str>>,
    pub name: Arc<str>,
}

impl std::ops::Deref for Id {
    type Target = IdParts;

    fn deref(&self) -> &IdParts {
        &self.0
    }
}

impl Id {
    /// `namespace` counts only for a namespaced kind.
    pub fn new(kind: Kind, namespace: Option<&str>, name: &str) -> Self {
        let namespace = namespace
            .filter(|_| matches!(kind, Kind::Issuer | Kind::Revocation))
            .map(Arc::from);
        Self(Arc::new(IdParts {
            kind,
            namespace,
            name: name.into(),
        }))
    }

    /// The namespace of an issuer's Secrets and ConfigMaps.
    pub fn home<'a>(&'a self, cluster_resource_namespace: &'a str) -> &'a str {
        self.namespace
            .as_deref()
            .unwrap_or(cluster_resource_namespace)
    }

    /// Kind, namespace and name.
    pub fn metric_labels(&self) -> [&str; 3] {
        [
            self.kind.name(),
            self.namespace.as_deref().unwrap_or_default(),
            &self.name,
        ]
    }

    /// `namespace/name`, or `name`.
    pub fn path(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{namespace}/{}", self.name),
            None => self.name.to_string(),
        }
    }
}

/// A reference may hold any text. What no object could be called is quoted, so that it cannot pass
/// for the rest of a message.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-./".contains(c);
        let (kind, path) = (self.kind.name(), self.path());
        if path.chars().all(is_plain) {
            write!(f, "{kind} {path}")
        } else {
            write!(f, "{kind} {path:?}")
        }
    }
}
