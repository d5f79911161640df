//! The spec that KMSIssuer and KMSClusterIssuer share.

use kube::{CustomResource, KubeSchema};
use serde::{Deserialize, Serialize};

use super::crl::CrlSpec;
use super::inventory::Reissue;
use super::issuer_status::IssuerStatus;
use super::pod_certificates::PodCertificates;
use super::policy::Policy;
use super::rules;

/// Which KMS key is the CA, what its certificate says, and what it may sign.
#[derive(Clone, Debug, Default, Deserialize, Serialize, CustomResource, KubeSchema)]
#[kube(
    group = "cert-manager.skyscanner.net",
    version = "v1alpha1",
    kind = "KMSIssuer",
    namespaced,
    status = "IssuerStatus",
    category = "cert-manager",
    doc = "A certificate authority for one namespace, whose key stays in AWS KMS.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Key","type":"string","jsonPath":".spec.keyId"}"#,
    printcolumn = r#"{"name":"Expires","type":"string","jsonPath":".status.notAfter"}"#,
    printcolumn = r#"{"name":"Certificates","type":"integer","jsonPath":".status.certificates.total"}"#,
    printcolumn = r#"{"name":"Outdated","type":"integer","jsonPath":".status.certificates.outdated"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
#[x_kube(validation = Rule::new("!(has(self.parentRef) && has(self.externalCA))")
    .message("parentRef and externalCA exclude each other; keep one"))]
#[x_kube(validation = Rule::new("!has(self.serviceAccountRef) || (has(self.roleArn) && self.roleArn != '')")
    .message("serviceAccountRef needs roleArn, the role that the account's token is traded for"))]
#[x_kube(validation = Rule::new("!(has(self.serviceAccountRef) && has(self.credentialsSecretRef))")
    .message("serviceAccountRef and credentialsSecretRef exclude each other; keep one"))]
#[serde(rename_all = "camelCase")]
pub struct IssuerSpec {
    /// The KMS key: a key id, key ARN, alias name or alias ARN. It is resolved to the key's ARN, which signs. Naming another key starts a rotation.
    #[schemars(length(max = 2048))]
    pub key_id: Option<String>,
    /// The CA's common name, at most 64 characters. This or `subject` is required.
    pub common_name: Option<String>,
    /// The rest of the CA's name.
    pub subject: Option<Box<Subject>>,
    /// How long the CA certificate lives, as a Go duration. Default 26280h (three years).
    #[schemars(length(max = 64))]
    #[x_kube(validation = rules::duration())]
    pub duration: Option<String>,
    /// How long before its end the CA certificate is renewed. Left out or above `duration`, it is two thirds of `duration`.
    #[schemars(length(max = 64))]
    #[x_kube(validation = rules::duration())]
    pub renew_before: Option<String>,
    /// How long before now a certificate starts, so that a peer with a slow clock accepts it: at most 1h, and never above a tenth of its life. Default 25s.
    #[schemars(length(max = 64))]
    #[x_kube(validation = rules::duration(), validation = rules::at_most_an_hour())]
    pub backdate: Option<String>,
    /// A KMS signing algorithm, such as `RSASSA_PSS_SHA_256`. Default: `RSASSA_PKCS1_V1_5_SHA_256` for RSA, and the only one for other keys.
    pub signature_algorithm: Option<String>,
    /// The key's AWS region, unless `keyId` is an ARN. Default: the controller's.
    #[schemars(length(max = 64))]
    #[x_kube(validation = rules::region())]
    pub region: Option<String>,
    /// Regions to sign in, in order, while the key's own does not answer. The key must be a multi-Region key with a replica in each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 8), inner(length(max = 64)), extend("x-kubernetes-list-type" = "set"))]
    #[x_kube(validation = Rule::new("self.all(r, r.matches('^[a-z]+(-[a-z]+)+-[0-9]+$'))").message("must be AWS regions, such as eu-west-1"))]
    pub failover_regions: Vec<String>,
    /// An IAM role to assume. Unless it has a `serviceAccountRef`, a KMSIssuer sends the external id `namespace/<its namespace>`.
    #[schemars(length(max = 2048))]
    #[x_kube(validation = rules::role_arn())]
    pub role_arn: Option<String>,
    /// AWS credentials to use in place of the controller's.
    pub credentials_secret_ref: Option<SecretRef>,
    /// With `roleArn`: assume the role with a token of this service account, in place of the controller's credentials.
    pub service_account_ref: Option<ServiceAccountRef>,
    /// Makes this an intermediate under another of our issuers.
    pub parent_ref: Option<ParentRef>,
    /// Makes this an intermediate under an outside CA, and publishes `status.csr` for it to sign.
    #[serde(rename = "externalCA")]
    pub external_ca: Option<ExternalCa>,
    /// How many CAs may follow this one in a chain. Default: no limit.
    #[schemars(with = "Option<i32>", range(min = 0, max = 255))]
    pub max_path_len: Option<u8>,
    /// Names that verifiers accept under this CA.
    pub name_constraints: Option<Box<NameConstraints>>,
    /// When set, even to `{}`, each of the issuer's CAs has a revocation list, which KMSRevocations add to. If it is removed, the lists are still renewed while a certificate that was signed under it may be valid.
    pub crl: Option<Box<CrlSpec>>,
    /// URLs of revocation lists that others publish, written into issued certificates after the one under `crl.url`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub crl_distribution_points: Vec<String>,
    /// URLs of OCSP responders, written into issued certificates. We run none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ocsp_servers: Vec<String>,
    /// URLs of this CA's certificate, written into issued certificates.
    #[serde(
        default,
        skip_serializing_if = "Vec::is_empty",
        rename = "issuingCertificateURLs"
    )]
    pub issuing_certificate_urls: Vec<String>,
    /// What this issuer and those below it may sign. By default, a KMSClusterIssuer gives a namespace only the names of its own Services and service accounts. Once one allow list of names is set, kinds of name with no list are refused.
    pub policy: Option<Box<Policy>>,
    /// When set, even to `{}`, pods may ask for a certificate through a `podCertificate` volume. A KMSIssuer signs only for its own namespace.
    pub pod_certificates: Option<PodCertificates>,
    /// The roots to trust, and where to publish them.
    pub trust_bundle: Option<Box<TrustBundle>>,
    /// When a new root starts to sign, and when the old one leaves.
    pub rotation: Option<Box<Rotation>>,
    /// When set, even to `{}`, Certificates that are only outdated are issued again as their `renewal` allows, and a switch by `rotation.overlap` waits until the healthy ones have the new root. A Certificate follows its own issuer's `reissue`, or else that of the nearest issuer above it. Untrusted and revoked ones are issued again without it.
    pub reissue: Option<Reissue>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    /// Organizations (O).
    pub organizations: Option<Vec<String>>,
    /// Organizational units (OU).
    pub organizational_units: Option<Vec<String>>,
    /// Two-letter country codes (C).
    pub countries: Option<Vec<String>>,
    /// States or provinces (ST).
    pub provinces: Option<Vec<String>>,
    /// Cities (L).
    pub localities: Option<Vec<String>>,
    /// Street addresses.
    pub street_addresses: Option<Vec<String>>,
    /// Postal codes.
    pub postal_codes: Option<Vec<String>>,
    /// The name's serial number, which is not the certificate's.
    pub serial_number: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, KubeSchema)]
pub struct SecretRef {
    /// A Secret with `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally `AWS_SESSION_TOKEN`, in the issuer's namespace or the cluster resource namespace.
    #[schemars(length(min = 1, max = 253), regex(pattern = rules::NAME))]
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, KubeSchema)]
pub struct ServiceAccountRef {
    /// An account in the issuer's namespace or the cluster resource namespace. A Role there must let the controller create its `serviceaccounts/token`.
    #[schemars(length(min = 1, max = 253), regex(pattern = rules::NAME))]
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, KubeSchema)]
pub struct ParentRef {
    /// `KMSIssuer` (in this namespace) or `KMSClusterIssuer`. Default: this issuer's own kind.
    #[schemars(extend("enum" = ["KMSIssuer", "KMSClusterIssuer"]))]
    pub kind: Option<String>,
    /// The parent's name. A KMSClusterIssuer must list this issuer in `policy.allowedChildren`.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, KubeSchema)]
pub struct ExternalCa {
    /// PEM, in any order: the certificate issued for `status.csr`, any intermediates, and the root. Until it is set, the issuer waits.
    #[schemars(length(max = 262144))]
    pub chain: Option<String>,
    /// PEM: the CRLs of the outside CAs in `chain`. They are verified and go into `ca.crl`, and this CA stops signing if one lists it. Of each CA's lists, the one with the highest number ever seen counts.
    #[schemars(length(max = 262144))]
    pub crls: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, KubeSchema)]
pub struct NameConstraints {
    /// Whether the extension is critical. Default true, as RFC 5280 requires.
    pub critical: Option<bool>,
    /// A name of a kind listed here must be within one of the entries.
    pub permitted: Option<Subtrees>,
    /// No name may be within any of these entries.
    pub excluded: Option<Subtrees>,
}

#[derive(Clone, Debug, Deserialize, Serialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
pub struct Subtrees {
    /// `example.com` is the domain and all below it; `.example.com` only what is below it.
    pub dns_domains: Option<Vec<String>>,
    /// CIDR ranges.
    pub ip_ranges: Option<Vec<String>>,
    /// Addresses, hosts (`example.com`) or domains (`.example.com`).
    pub email_addresses: Option<Vec<String>>,
    /// Hosts (`example.com`) or domains (`.example.com`).
    pub uri_domains: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrustBundle {
    /// A ConfigMap to keep the roots in, under `ca.crt`, in the issuer's namespace or the cluster resource namespace. It outlives the issuer.
    #[schemars(length(max = 253), regex(pattern = rules::NAME_OR_EMPTY))]
    pub config_map_name: Option<String>,
    /// Serves the roots to anyone who can reach `--public-bind-address`, at `/bundle/<name>.pem` for a KMSClusterIssuer and `/bundle/<namespace>/<name>.pem` for a KMSIssuer.
    pub public: Option<bool>,
    /// `s3://BUCKET/PREFIX`. Keeps the roots there at `bundle/<name>.pem`, and with the intermediates at `bundle/<name>-chain.pem`. Whoever can write there chooses whom its readers trust. A KMSIssuer needs credentials of its own for it.
    #[serde(rename = "s3URL")]
    #[schemars(length(max = 512))]
    #[x_kube(validation = rules::s3_url())]
    pub s3_url: Option<String>,
    /// Also keeps the roots in a ClusterTrustBundle under the issuer's signer name, which any pod can mount. Only for a KMSClusterIssuer. It outlives the issuer.
    pub cluster_trust_bundle: Option<bool>,
    /// PEM roots that are always in the bundle, unless distrusted.
    #[schemars(length(max = 262144))]
    pub additional_roots: Option<String>,
    /// Hex SHA-256 of public keys (SPKI), as in the `keySHA256` beside each CA in the status. They never sign, and their roots leave the bundle at once.
    #[schemars(inner(regex(pattern = r"^([0-9a-fA-F]{2}:?){31}[0-9a-fA-F]{2}$")))]
    pub distrusted_keys: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rotation {
    /// How long a new root is in the bundle before it signs, which is 2160h by default. With `crl`, also how long a new CA's CRL is published before it signs, which is 24h by default. `0s` switches now.
    #[schemars(length(max = 64))]
    #[x_kube(validation = rules::duration())]
    pub overlap: Option<String>,
    /// The time at which a new root starts to sign, in place of `overlap`, so that clusters switch together. A time left over from an earlier rotation is ignored.
    #[schemars(extend("format" = "date-time"))]
    pub sign_after: Option<String>,
    /// How long after the switch an old root leaves the bundle, at least 5s. It stays while a Certificate or child in this cluster chains to it, or `status.rootHolds` holds it. Default: until it expires.
    #[schemars(length(max = 64))]
    #[x_kube(validation = rules::duration())]
    pub retire_after: Option<String>,
}
