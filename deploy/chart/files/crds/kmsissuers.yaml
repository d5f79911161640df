---
# Generated from src/api by: UPDATE_GENERATED=1 cargo test api::
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kmsissuers.cert-manager.skyscanner.net
spec:
  group: cert-manager.skyscanner.net
  names:
    categories:
    - cert-manager
    kind: KMSIssuer
    plural: kmsissuers
    singular: kmsissuer
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.keyId
      name: Key
      type: string
    - jsonPath: .status.notAfter
      name: Expires
      type: string
    - jsonPath: .status.certificates.total
      name: Certificates
      type: integer
    - jsonPath: .status.certificates.outdated
      name: Outdated
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A certificate authority for one namespace, whose key stays in AWS KMS.
        properties:
          spec:
            description: Which KMS key is the CA, what its certificate says, and what it may sign.
            properties:
              backdate:
                description: "How long before now a certificate starts, so that a peer with a slow clock accepts it: at most 1h, and never above a tenth of its life. Default 25s."
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a positive Go duration with a unit, such as 2160h or 1h30m (there is no
                    unit for days)
                  optionalOldSelf: true
                  rule: >-
                    (self.matches('^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')) || (oldSelf.hasValue() && oldSelf.value() == self)
                - message: must be at most 1h, such as 1m
                  rule: "!self.matches('^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$') || duration(self) <= duration('1h')"
              commonName:
                description: The CA's common name, at most 64 characters. This or `subject` is required.
                type: string
              credentialsSecretRef:
                description: AWS credentials to use in place of the controller's.
                properties:
                  name:
                    description: >-
                      A Secret with `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally
                      `AWS_SESSION_TOKEN`, in the issuer's namespace or the cluster resource namespace.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              crl:
                description: >-
                  When set, even to `{}`, each of the issuer's CAs has a revocation list, which
                  KMSRevocations add to. If it is removed, the lists are still renewed while a
                  certificate that was signed under it may be valid.
                properties:
                  configMapName:
                    description: >-
                      A ConfigMap to keep every CRL of the issuer's chains in, as PEM under `ca.crl`,
                      in the issuer's namespace or the cluster resource namespace. It may be the trust
                      bundle's.
                    maxLength: 253
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                    type: string
                  lifetime:
                    description: >-
                      How long a CRL is valid. It is signed anew after a seventh of that, and the
                      rest is the longest outage that verifiers survive. Default 168h; at least 10s.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be a positive Go duration with a unit, such as 2160h or 1h30m (there is no
                        unit for days)
                      optionalOldSelf: true
                      rule: >-
                        (self.matches('^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')) || (oldSelf.hasValue() && oldSelf.value() == self)
                    - message: must be at least 10s
                      rule: "!self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') || duration(self) >= duration('10s')"
                  namespaceSelector:
                    description: >-
                      Also keeps the ConfigMap `configMapName` in the namespaces with these labels,
                      where pods can mount it. `{}` selects all. Only for a KMSClusterIssuer.
                    properties:
                      matchExpressions:
                        description: Tests that the namespace's labels must all pass.
                        items:
                          properties:
                            key:
                              description: The label's key.
                              maxLength: 317
                              pattern: >-
                                ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            operator:
                              description: "`NotIn` also passes a namespace that lacks the label."
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: For `In` and `NotIn`.
                              items:
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                              maxItems: 10000
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - message: In and NotIn need values, and Exists and DoesNotExist take none
                            rule: >-
                              (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                              0)
                        maxItems: 64
                        type: array
                      matchLabels:
                        additionalProperties:
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                        description: Labels that the namespace must have, with these values.
                        maxProperties: 64
                        type: object
                    type: object
                  s3URL:
                    description: "`s3://BUCKET/PREFIX`. Keeps each CRL there at `crl/<id>.crl` and `crl/<id>.pem`, and each CA's chain at `ca/<id>.pem`. Clusters with the same value share their revocations. A KMSIssuer needs credentials of its own for it."
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: must be s3://BUCKET/PREFIX, such as s3://example-pki/production
                      rule: self.matches('^([sS]3://[a-z0-9][-a-z0-9.]+[a-z0-9](/.*)?)?$')
                  url:
                    description: "The base URL at which verifiers reach the controller's `--public-bind-address`, such as `http://pki.example.com`. Each certificate then names its CRL under it. Prefer `http`: a CRL is signed, and checking `https` may need that very CRL."
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: must be a base URL such as http://pki.example.com, with no query
                      rule: self.matches('^(https?://[-A-Za-z0-9._~:\\[\\]]+(/[-A-Za-z0-9._~%/]*)?)?$')
                type: object
                x-kubernetes-validations:
                - message: >-
                    only a KMSClusterIssuer has crl.namespaceSelector; a KMSIssuer keeps its
                    ConfigMap in its own namespace
                  rule: "!has(self.namespaceSelector)"
              crlDistributionPoints:
                description: >-
                  URLs of revocation lists that others publish, written into issued certificates
                  after the one under `crl.url`.
                items:
                  type: string
                type: array
              duration:
                description: >-
                  How long the CA certificate lives, as a Go duration. Default 26280h (three
                  years).
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a positive Go duration with a unit, such as 2160h or 1h30m (there is no
                    unit for days)
                  optionalOldSelf: true
                  rule: >-
                    (self.matches('^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')) || (oldSelf.hasValue() && oldSelf.value() == self)
              externalCA:
                description: >-
                  Makes this an intermediate under an outside CA, and publishes `status.csr` for
                  it to sign.
                properties:
                  chain:
                    description: "PEM, in any order: the certificate issued for `status.csr`, any intermediates, and the root. Until it is set, the issuer waits."
                    maxLength: 262144
                    type: string
                  crls:
                    description: "PEM: the CRLs of the outside CAs in `chain`. They are verified and go into `ca.crl`, and this CA stops signing if one lists it. Of each CA's lists, the one with the highest number ever seen counts."
                    maxLength: 262144
                    type: string
                type: object
              failoverRegions:
                description: >-
                  Regions to sign in, in order, while the key's own does not answer. The key must
                  be a multi-Region key with a replica in each.
                items:
                  maxLength: 64
                  type: string
                maxItems: 8
                type: array
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - message: must be AWS regions, such as eu-west-1
                  rule: self.all(r, r.matches('^[a-z]+(-[a-z]+)+-[0-9]+$'))
              issuingCertificateURLs:
                description: URLs of this CA's certificate, written into issued certificates.
                items:
                  type: string
                type: array
              keyId:
                description: "The KMS key: a key id, key ARN, alias name or alias ARN. It is resolved to the key's ARN, which signs. Naming another key starts a rotation."
                maxLength: 2048
                type: string
              maxPathLen:
                description: "How many CAs may follow this one in a chain. Default: no limit."
                format: int32
                maximum: 255.0
                minimum: 0.0
                type: integer
              nameConstraints:
                description: Names that verifiers accept under this CA.
                properties:
                  critical:
                    description: Whether the extension is critical. Default true, as RFC 5280 requires.
                    type: boolean
                  excluded:
                    description: No name may be within any of these entries.
                    properties:
                      dnsDomains:
                        description: "`example.com` is the domain and all below it; `.example.com` only what is below it."
                        items:
                          type: string
                        type: array
                      emailAddresses:
                        description: Addresses, hosts (`example.com`) or domains (`.example.com`).
                        items:
                          type: string
                        type: array
                      ipRanges:
                        description: CIDR ranges.
                        items:
                          type: string
                        type: array
                      uriDomains:
                        description: Hosts (`example.com`) or domains (`.example.com`).
                        items:
                          type: string
                        type: array
                    type: object
                  permitted:
                    description: A name of a kind listed here must be within one of the entries.
                    properties:
                      dnsDomains:
                        description: "`example.com` is the domain and all below it; `.example.com` only what is below it."
                        items:
                          type: string
                        type: array
                      emailAddresses:
                        description: Addresses, hosts (`example.com`) or domains (`.example.com`).
                        items:
                          type: string
                        type: array
                      ipRanges:
                        description: CIDR ranges.
                        items:
                          type: string
                        type: array
                      uriDomains:
                        description: Hosts (`example.com`) or domains (`.example.com`).
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              ocspServers:
                description: URLs of OCSP responders, written into issued certificates. We run none.
                items:
                  type: string
                type: array
              parentRef:
                description: Makes this an intermediate under another of our issuers.
                properties:
                  kind:
                    description: "`KMSIssuer` (in this namespace) or `KMSClusterIssuer`. Default: this issuer's own kind."
                    enum:
                    - KMSIssuer
                    - KMSClusterIssuer
                    type: string
                  name:
                    description: >-
                      The parent's name. A KMSClusterIssuer must list this issuer in
                      `policy.allowedChildren`.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              podCertificates:
                description: >-
                  When set, even to `{}`, pods may ask for a certificate through a
                  `podCertificate` volume. A KMSIssuer signs only for its own namespace.
                properties:
                  commonName:
                    description: "A common name for each certificate, which IAM Roles Anywhere needs. It is written like one of `dnsNames`, as in `{serviceAccount}.{namespace}`, and may come to at most 64 characters. Default: an empty subject."
                    maxLength: 128
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be labels with dots between them, of which a whole one may be {namespace}
                        or {serviceAccount}
                      rule: >-
                        self.matches(r'^((\w[-\w]{0,62}|[{]namespace[}]|[{]serviceAccount[}])([.]|$))*$')
                  dnsNames:
                    description: >-
                      DNS names for each certificate, which then also has `server auth`. A whole
                      label may be `{namespace}` or `{serviceAccount}`, as in
                      `{serviceAccount}.{namespace}.svc`.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-validations:
                    - message: >-
                        each entry must be a DNS name, in which a whole label may be {namespace} or
                        {serviceAccount}
                      rule: >-
                        self.all(name,
                        name.matches(r'^([*][.])?((\w[-\w]{0,62}|[{]namespace[}]|[{]serviceAccount[}])([.]|$))+$'))
                  trustDomain:
                    description: >-
                      Each certificate names `spiffe://<trustDomain>/ns/<namespace>/sa/<account>`.
                      Default `cluster.local`.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: must be a name in lower case with no scheme, port or path, such as example.org
                      rule: self.matches('^([a-z0-9_][-a-z0-9_]{0,62}([.][a-z0-9_][-a-z0-9_]{0,62})*)?$')
                type: object
              policy:
                description: >-
                  What this issuer and those below it may sign. By default, a KMSClusterIssuer
                  gives a namespace only the names of its own Services and service accounts. Once one
                  allow list of names is set, kinds of name with no list are refused.
                properties:
                  allowAnyName:
                    description: >-
                      On a KMSClusterIssuer, turns off the default list, by which a namespace gets
                      only its own Services' names and SPIFFE ids. Lists that are set still apply.
                    type: boolean
                  allowCA:
                    description: "Whether requests may have `isCA`, or the usages `cert sign`, `crl sign` and `ocsp signing`. Default: true on a KMSIssuer with no list of names, otherwise false."
                    type: boolean
                  allowedChildren:
                    description: "The issuers that may name it as parent: `namespace/name`, or `name` for one of its own kind. Default: none for a KMSClusterIssuer, and any in its namespace for a KMSIssuer."
                    items:
                      maxLength: 1024
                      pattern: ^(([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?/)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?)$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: >-
                        each entry must be namespace/name for a KMSIssuer, or the name of a
                        KMSClusterIssuer, with no wildcard
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^(([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?/)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?)$'))) || (oldSelf.hasValue() &&
                        oldSelf.value() == self)
                  allowedCommonNames:
                    description: "Common names. `*` is any text, and `{namespace}` and `{serviceAccount}` are the requester's. Default under a list of names: those names."
                    items:
                      allOf:
                      - pattern: >-
                          ^([^{]|\{s)*$|^([^*{]|\{serviceAccount\}(\{serviceAccount\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\{namespace\}(\{namespace\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\{namespace\}|[-a-zA-Z0-9])*\{namespace\}([^*{]|[^-.a-zA-Z0-9*{}](\{serviceAccount\}|[-.a-zA-Z0-9])*\{serviceAccount\})*$
                      maxLength: 1024
                      pattern: ^((\$*[^{}$\x00-\x1f\x7f-\x9f]|\{namespace\}|\{serviceAccount\})+\$*|\$+)$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: >-
                        each entry must be text in which * is any text, with no placeholder but
                        {namespace} and {serviceAccount}
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^((\$*[^{}$\x00-\x1f\x7f-\x9f]|\{namespace\}|\{serviceAccount\})+\$*|\$+)$'))) || (oldSelf.hasValue() &&
                        oldSelf.value() == self)
                    - message: >-
                        an entry lets one namespace match another's names; keep * to one side of
                        {namespace}, and put a character that no name has between it and * or {serviceAccount},
                        as in {namespace}:*
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^([^{]|\{s)*$|^([^*{]|\{serviceAccount\}(\{serviceAccount\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\{namespace\}(\{namespace\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\{namespace\}|[-a-zA-Z0-9])*\{namespace\}([^*{]|[^-.a-zA-Z0-9*{}](\{serviceAccount\}|[-.a-zA-Z0-9])*\{serviceAccount\})*$'))) || (oldSelf.hasValue() && oldSelf.value() == self)
                  allowedDNSNames:
                    description: >-
                      Patterns in which `*` is one label and `**` one or more, and the labels
                      `{namespace}` and `{serviceAccount}` are the requester's. They also bind a common name
                      that looks like a host name.
                    items:
                      allOf:
                      - pattern: ^([^{]|\{s)*$|^(\*?[^*])*\{n|\{namespace\}([^*]\*?)*$
                      maxLength: 1024
                      pattern: >-
                        ^((([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.)*([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.?)$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: >-
                        each entry must be a DNS pattern such as *.{namespace}.svc, in which *, **,
                        {namespace} and {serviceAccount} stand for whole labels
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^((([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.)*([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.?)$'))) ||
                        (oldSelf.hasValue() && oldSelf.value() == self)
                    - message: >-
                        an entry lets one namespace match another's names; keep ** to one side of
                        {namespace}
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^([^{]|\{s)*$|^(\*?[^*])*\{n|\{namespace\}([^*]\*?)*$'))) || (oldSelf.hasValue() && oldSelf.value() == self)
                  allowedEmailAddresses:
                    description: Addresses, or patterns such as `*@example.com`.
                    items:
                      maxLength: 1024
                      pattern: ^(([!-)+-?A-z|~]+|\*\*?)@(([-\w]+|\*\*?)\.)*([-\w]+|\*\*?)\.?)$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: >-
                        each entry must be an address, or a pattern such as *@example.com, with no
                        placeholder
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^(([!-)+-?A-z|~]+|\*\*?)@(([-\w]+|\*\*?)\.)*([-\w]+|\*\*?)\.?)$'))) || (oldSelf.hasValue() && oldSelf.value() == self)
                  allowedIPRanges:
                    description: CIDR ranges or single addresses.
                    items:
                      maxLength: 1024
                      pattern: >-
                        ^(((25[0-5]|(2[0-4]|1\d|[1-9])?\d)\.){3}(25[0-5]|(2[0-4]|1\d|[1-9])?\d)(/(3[0-2]|[12]?\d))?|(([\da-fA-F]{1,4}:){7}[\da-fA-F]{1,4}|::((ffff|FFFF):)?((25[0-5]|(2[0-4]|1\d|[1-9])?\d)\.){3}(25[0-5]|(2[0-4]|1\d|[1-9])?\d)|::|:(:[\da-fA-F]{1,4}){1,7}|([\da-fA-F]{1,4}:){1,7}:|([\da-fA-F]{1,4}:){1}(:[\da-fA-F]{1,4}){1,6}|([\da-fA-F]{1,4}:){2}(:[\da-fA-F]{1,4}){1,5}|([\da-fA-F]{1,4}:){3}(:[\da-fA-F]{1,4}){1,4}|([\da-fA-F]{1,4}:){4}(:[\da-fA-F]{1,4}){1,3}|([\da-fA-F]{1,4}:){5}(:[\da-fA-F]{1,4}){1,2}|([\da-fA-F]{1,4}:){6}(:[\da-fA-F]{1,4}){1,1})(/(12[0-8]|(1[01]|[1-9])?\d))?)$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: each entry must be an IP address, or a CIDR range such as 10.0.0.0/8
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^(((25[0-5]|(2[0-4]|1\d|[1-9])?\d)\.){3}(25[0-5]|(2[0-4]|1\d|[1-9])?\d)(/(3[0-2]|[12]?\d))?|(([\da-fA-F]{1,4}:){7}[\da-fA-F]{1,4}|::((ffff|FFFF):)?((25[0-5]|(2[0-4]|1\d|[1-9])?\d)\.){3}(25[0-5]|(2[0-4]|1\d|[1-9])?\d)|::|:(:[\da-fA-F]{1,4}){1,7}|([\da-fA-F]{1,4}:){1,7}:|([\da-fA-F]{1,4}:){1}(:[\da-fA-F]{1,4}){1,6}|([\da-fA-F]{1,4}:){2}(:[\da-fA-F]{1,4}){1,5}|([\da-fA-F]{1,4}:){3}(:[\da-fA-F]{1,4}){1,4}|([\da-fA-F]{1,4}:){4}(:[\da-fA-F]{1,4}){1,3}|([\da-fA-F]{1,4}:){5}(:[\da-fA-F]{1,4}){1,2}|([\da-fA-F]{1,4}:){6}(:[\da-fA-F]{1,4}){1,1})(/(12[0-8]|(1[01]|[1-9])?\d))?)$'))) || (oldSelf.hasValue() && oldSelf.value() == self)
                  allowedKeys:
                    description: When set, the types of key that a request may have.
                    items:
                      enum:
                      - RSA_2048
                      - RSA_3072
                      - RSA_4096
                      - ECC_NIST_P256
                      - ECC_NIST_P384
                      - ECC_NIST_P521
                      - ECC_NIST_EDWARDS25519
                      - ML_DSA_44
                      - ML_DSA_65
                      - ML_DSA_87
                      type: string
                    maxItems: 10000
                    type: array
                  allowedNamespaces:
                    description: >-
                      Namespaces that may ask. When this or `namespaceSelector` is set, Kubernetes
                      CertificateSigningRequests are refused.
                    items:
                      maxLength: 1024
                      pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: each entry must be the name of a namespace, with no wildcard
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$'))) || (oldSelf.hasValue() && oldSelf.value() == self)
                  allowedOrganizationalUnits:
                    description: "Organizational units, written as for `allowedCommonNames`. Default under a list of names: none."
                    items:
                      allOf:
                      - pattern: >-
                          ^([^{]|\{s)*$|^([^*{]|\{serviceAccount\}(\{serviceAccount\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\{namespace\}(\{namespace\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\{namespace\}|[-a-zA-Z0-9])*\{namespace\}([^*{]|[^-.a-zA-Z0-9*{}](\{serviceAccount\}|[-.a-zA-Z0-9])*\{serviceAccount\})*$
                      maxLength: 1024
                      pattern: ^((\$*[^{}$\x00-\x1f\x7f-\x9f]|\{namespace\}|\{serviceAccount\})+\$*|\$+)$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: >-
                        each entry must be text in which * is any text, with no placeholder but
                        {namespace} and {serviceAccount}
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^((\$*[^{}$\x00-\x1f\x7f-\x9f]|\{namespace\}|\{serviceAccount\})+\$*|\$+)$'))) || (oldSelf.hasValue() &&
                        oldSelf.value() == self)
                    - message: >-
                        an entry lets one namespace match another's names; keep * to one side of
                        {namespace}, and put a character that no name has between it and * or {serviceAccount},
                        as in {namespace}:*
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^([^{]|\{s)*$|^([^*{]|\{serviceAccount\}(\{serviceAccount\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\{namespace\}(\{namespace\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\{namespace\}|[-a-zA-Z0-9])*\{namespace\}([^*{]|[^-.a-zA-Z0-9*{}](\{serviceAccount\}|[-.a-zA-Z0-9])*\{serviceAccount\})*$'))) || (oldSelf.hasValue() && oldSelf.value() == self)
                  allowedOrganizations:
                    description: "Organizations, written as for `allowedCommonNames`. Default under a list of names: none."
                    items:
                      allOf:
                      - pattern: >-
                          ^([^{]|\{s)*$|^([^*{]|\{serviceAccount\}(\{serviceAccount\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\{namespace\}(\{namespace\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\{namespace\}|[-a-zA-Z0-9])*\{namespace\}([^*{]|[^-.a-zA-Z0-9*{}](\{serviceAccount\}|[-.a-zA-Z0-9])*\{serviceAccount\})*$
                      maxLength: 1024
                      pattern: ^((\$*[^{}$\x00-\x1f\x7f-\x9f]|\{namespace\}|\{serviceAccount\})+\$*|\$+)$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: >-
                        each entry must be text in which * is any text, with no placeholder but
                        {namespace} and {serviceAccount}
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^((\$*[^{}$\x00-\x1f\x7f-\x9f]|\{namespace\}|\{serviceAccount\})+\$*|\$+)$'))) || (oldSelf.hasValue() &&
                        oldSelf.value() == self)
                    - message: >-
                        an entry lets one namespace match another's names; keep * to one side of
                        {namespace}, and put a character that no name has between it and * or {serviceAccount},
                        as in {namespace}:*
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^([^{]|\{s)*$|^([^*{]|\{serviceAccount\}(\{serviceAccount\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\{namespace\}(\{namespace\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\{namespace\}|[-a-zA-Z0-9])*\{namespace\}([^*{]|[^-.a-zA-Z0-9*{}](\{serviceAccount\}|[-.a-zA-Z0-9])*\{serviceAccount\})*$'))) || (oldSelf.hasValue() && oldSelf.value() == self)
                  allowedURIs:
                    description: "Patterns in which `*` is one path segment or host label, and `**` one or more. `{namespace}` and `{serviceAccount}` are one too: the requester's."
                    items:
                      allOf:
                      - pattern: >-
                          ^([^{]|\{s)*$|^[^/]*//([^/]*/)?(\*?[^*])*\{n|^[^/]*//[^/]*\{namespace\}([^*/]\*?)*/|\{namespace\}([^*]\*?)*$
                      maxLength: 1024
                      pattern: >-
                        ^([-+.\w]+:([!-)+-z|~]*|//(([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.)*([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.?(:\d*)?(/(\.*[!"$&-)+,\-0->@-\[\]-z|~][.!"$&-)+,\-0->@-\[\]-z|~]*|\.{3,}|\*\*?|\{namespace\}|\{serviceAccount\}))*))$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: >-
                        each entry must be a URI, or a pattern such as
                        spiffe://example.com/ns/{namespace}/sa/*, in which *, **, {namespace} and {serviceAccount} stand for whole labels
                        or path segments
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^([-+.\w]+:([!-)+-z|~]*|//(([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.)*([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.?(:\d*)?(/(\.*[!"$&-)+,\-0->@-\[\]-z|~][.!"$&-)+,\-0->@-\[\]-z|~]*|\.{3,}|\*\*?|\{namespace\}|\{serviceAccount\}))*))$'))) || (oldSelf.hasValue() && oldSelf.value() == self)
                    - message: >-
                        an entry lets one namespace match another's names; keep ** to one side of
                        {namespace}
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^([^{]|\{s)*$|^[^/]*//([^/]*/)?(\*?[^*])*\{n|^[^/]*//[^/]*\{namespace\}([^*/]\*?)*/|\{namespace\}([^*]\*?)*$'))) ||
                        (oldSelf.hasValue() && oldSelf.value() == self)
                  allowedUsages:
                    description: >-
                      When set, the usages that a request may have. One that names no extended usage
                      gets the listed ones of `server auth` and `client auth`.
                    items:
                      enum:
                      - signing
                      - digital signature
                      - content commitment
                      - key encipherment
                      - key agreement
                      - data encipherment
                      - cert sign
                      - crl sign
                      - encipher only
                      - decipher only
                      - any
                      - server auth
                      - client auth
                      - code signing
                      - email protection
                      - s/mime
                      - ipsec end system
                      - ipsec tunnel
                      - ipsec user
                      - timestamping
                      - ocsp signing
                      - microsoft sgc
                      - netscape sgc
                      type: string
                    maxItems: 10000
                    type: array
                  childrenOnly:
                    description: "Refuses every request that names this issuer. Its children still sign. Default: true if `allowedChildren` is set."
                    type: boolean
                  deniedDNSNames:
                    description: >-
                      Patterns in which `*` is one label and `**` one or more. Deny wins, also
                      against a grant, or a wildcard that covers a denied name.
                    items:
                      maxLength: 1024
                      pattern: ^((([-\w]+|\*\*?)\.)*([-\w]+|\*\*?)\.?)$
                      type: string
                    maxItems: 10000
                    type: array
                    x-kubernetes-validations:
                    - message: >-
                        each entry must be a DNS pattern such as *.example.com, in which * and ** stand
                        for whole labels, with no placeholder
                      optionalOldSelf: true
                      rule: >-
                        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i, i >= size(self)
                        || size(self[i]) > 1024 ||
                        self[i].matches(r'^((([-\w]+|\*\*?)\.)*([-\w]+|\*\*?)\.?)$'))) || (oldSelf.hasValue() && oldSelf.value() == self)
                  grants:
                    description: >-
                      More names and subjects for some namespaces. A grant widens this issuer's own
                      lists or the default list, and turns neither off.
                    items:
                      properties:
                        allowedCommonNames:
                          description: "Common names. `*` is any text, and `{namespace}` and `{serviceAccount}` are the requester's. Default under a list of names: those names."
                          items:
                            allOf:
                            - pattern: >-
                                ^([^{]|\{s)*$|^([^*{]|\{serviceAccount\}(\{serviceAccount\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\{namespace\}(\{namespace\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\{namespace\}|[-a-zA-Z0-9])*\{namespace\}([^*{]|[^-.a-zA-Z0-9*{}](\{serviceAccount\}|[-.a-zA-Z0-9])*\{serviceAccount\})*$
                            maxLength: 1024
                            pattern: ^((\$*[^{}$\x00-\x1f\x7f-\x9f]|\{namespace\}|\{serviceAccount\})+\$*|\$+)$
                            type: string
                          maxItems: 10000
                          type: array
                        allowedDNSNames:
                          description: >-
                            Patterns in which `*` is one label and `**` one or more, and the labels
                            `{namespace}` and `{serviceAccount}` are the requester's. They also bind a common name
                            that looks like a host name.
                          items:
                            allOf:
                            - pattern: ^([^{]|\{s)*$|^(\*?[^*])*\{n|\{namespace\}([^*]\*?)*$
                            maxLength: 1024
                            pattern: >-
                              ^((([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.)*([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.?)$
                            type: string
                          maxItems: 10000
                          type: array
                        allowedEmailAddresses:
                          description: Addresses, or patterns such as `*@example.com`.
                          items:
                            maxLength: 1024
                            pattern: ^(([!-)+-?A-z|~]+|\*\*?)@(([-\w]+|\*\*?)\.)*([-\w]+|\*\*?)\.?)$
                            type: string
                          maxItems: 10000
                          type: array
                        allowedIPRanges:
                          description: CIDR ranges or single addresses.
                          items:
                            maxLength: 1024
                            pattern: >-
                              ^(((25[0-5]|(2[0-4]|1\d|[1-9])?\d)\.){3}(25[0-5]|(2[0-4]|1\d|[1-9])?\d)(/(3[0-2]|[12]?\d))?|(([\da-fA-F]{1,4}:){7}[\da-fA-F]{1,4}|::((ffff|FFFF):)?((25[0-5]|(2[0-4]|1\d|[1-9])?\d)\.){3}(25[0-5]|(2[0-4]|1\d|[1-9])?\d)|::|:(:[\da-fA-F]{1,4}){1,7}|([\da-fA-F]{1,4}:){1,7}:|([\da-fA-F]{1,4}:){1}(:[\da-fA-F]{1,4}){1,6}|([\da-fA-F]{1,4}:){2}(:[\da-fA-F]{1,4}){1,5}|([\da-fA-F]{1,4}:){3}(:[\da-fA-F]{1,4}){1,4}|([\da-fA-F]{1,4}:){4}(:[\da-fA-F]{1,4}){1,3}|([\da-fA-F]{1,4}:){5}(:[\da-fA-F]{1,4}){1,2}|([\da-fA-F]{1,4}:){6}(:[\da-fA-F]{1,4}){1,1})(/(12[0-8]|(1[01]|[1-9])?\d))?)$
                            type: string
                          maxItems: 10000
                          type: array
                        allowedOrganizationalUnits:
                          description: "Organizational units, written as for `allowedCommonNames`. Default under a list of names: none."
                          items:
                            allOf:
                            - pattern: >-
                                ^([^{]|\{s)*$|^([^*{]|\{serviceAccount\}(\{serviceAccount\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\{namespace\}(\{namespace\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\{namespace\}|[-a-zA-Z0-9])*\{namespace\}([^*{]|[^-.a-zA-Z0-9*{}](\{serviceAccount\}|[-.a-zA-Z0-9])*\{serviceAccount\})*$
                            maxLength: 1024
                            pattern: ^((\$*[^{}$\x00-\x1f\x7f-\x9f]|\{namespace\}|\{serviceAccount\})+\$*|\$+)$
                            type: string
                          maxItems: 10000
                          type: array
                        allowedOrganizations:
                          description: "Organizations, written as for `allowedCommonNames`. Default under a list of names: none."
                          items:
                            allOf:
                            - pattern: >-
                                ^([^{]|\{s)*$|^([^*{]|\{serviceAccount\}(\{serviceAccount\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\{namespace\}(\{namespace\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\{namespace\}|[-a-zA-Z0-9])*\{namespace\}([^*{]|[^-.a-zA-Z0-9*{}](\{serviceAccount\}|[-.a-zA-Z0-9])*\{serviceAccount\})*$
                            maxLength: 1024
                            pattern: ^((\$*[^{}$\x00-\x1f\x7f-\x9f]|\{namespace\}|\{serviceAccount\})+\$*|\$+)$
                            type: string
                          maxItems: 10000
                          type: array
                        allowedURIs:
                          description: "Patterns in which `*` is one path segment or host label, and `**` one or more. `{namespace}` and `{serviceAccount}` are one too: the requester's."
                          items:
                            allOf:
                            - pattern: >-
                                ^([^{]|\{s)*$|^[^/]*//([^/]*/)?(\*?[^*])*\{n|^[^/]*//[^/]*\{namespace\}([^*/]\*?)*/|\{namespace\}([^*]\*?)*$
                            maxLength: 1024
                            pattern: >-
                              ^([-+.\w]+:([!-)+-z|~]*|//(([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.)*([-\w]+|\*\*?|\{namespace\}|\{serviceAccount\})\.?(:\d*)?(/(\.*[!"$&-)+,\-0->@-\[\]-z|~][.!"$&-)+,\-0->@-\[\]-z|~]*|\.{3,}|\*\*?|\{namespace\}|\{serviceAccount\}))*))$
                            type: string
                          maxItems: 10000
                          type: array
                        namespaceSelector:
                          description: >-
                            Namespaces whose labels match get them, as do those in `namespaces`. `{}`
                            matches all.
                          properties:
                            matchExpressions:
                              description: Tests that the namespace's labels must all pass.
                              items:
                                properties:
                                  key:
                                    description: The label's key.
                                    maxLength: 317
                                    pattern: >-
                                      ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    type: string
                                  operator:
                                    description: "`NotIn` also passes a namespace that lacks the label."
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: For `In` and `NotIn`.
                                    items:
                                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                      type: string
                                    maxItems: 10000
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                                x-kubernetes-validations:
                                - message: In and NotIn need values, and Exists and DoesNotExist take none
                                  rule: >-
                                    (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                    0)
                              maxItems: 64
                              type: array
                            matchLabels:
                              additionalProperties:
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                              description: Labels that the namespace must have, with these values.
                              maxProperties: 64
                              type: object
                          type: object
                        namespaces:
                          description: The namespaces that get these names.
                          items:
                            maxLength: 1024
                            pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$
                            type: string
                          maxItems: 10000
                          type: array
                      type: object
                    maxItems: 1000
                    type: array
                    x-kubernetes-validations:
                    - message: each grant needs namespaces or a namespaceSelector
                      rule: self.all(grant, has(grant.namespaces) || has(grant.namespaceSelector))
                    - message: "namespaces: each entry must be the name of a namespace, with no wildcard"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].namespaces) || [0, 1, 2, 3].all(i, i >= size(self[g].namespaces) || size(self[g].namespaces[i]) > 1024 || self[g].namespaces[i].matches(r'^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$')))"
                    - message: "allowedDNSNames: each entry must be a DNS pattern such as *.{namespace}.svc, in which *, **, {namespace} and {serviceAccount} stand for whole labels"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedDNSNames) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedDNSNames) || size(self[g].allowedDNSNames[i]) > 1024 || self[g].allowedDNSNames[i].matches(r'^((([-\\w]+|\\*\\*?|\\{namespace\\}|\\{serviceAccount\\})\\.)*([-\\w]+|\\*\\*?|\\{namespace\\}|\\{serviceAccount\\})\\.?)$')))"
                    - message: "allowedDNSNames: an entry lets one namespace match another's names; keep ** to one side of {namespace}"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedDNSNames) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedDNSNames) || size(self[g].allowedDNSNames[i]) > 1024 || self[g].allowedDNSNames[i].matches(r'^([^{]|\\{s)*$|^(\\*?[^*])*\\{n|\\{namespace\\}([^*]\\*?)*$')))"
                    - message: "allowedURIs: each entry must be a URI, or a pattern such as spiffe://example.com/ns/{namespace}/sa/*, in which *, **, {namespace} and {serviceAccount} stand for whole labels or path segments"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedURIs) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedURIs) || size(self[g].allowedURIs[i]) > 1024 || self[g].allowedURIs[i].matches(r'^([-+.\\w]+:([!-)+-z|~]*|//(([-\\w]+|\\*\\*?|\\{namespace\\}|\\{serviceAccount\\})\\.)*([-\\w]+|\\*\\*?|\\{namespace\\}|\\{serviceAccount\\})\\.?(:\\d*)?(/(\\.*[!\"$&-)+,\\-0->@-\\[\\]-z|~][.!\"$&-)+,\\-0->@-\\[\\]-z|~]*|\\.{3,}|\\*\\*?|\\{namespace\\}|\\{serviceAccount\\}))*))$')))"
                    - message: "allowedURIs: an entry lets one namespace match another's names; keep ** to one side of {namespace}"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedURIs) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedURIs) || size(self[g].allowedURIs[i]) > 1024 || self[g].allowedURIs[i].matches(r'^([^{]|\\{s)*$|^[^/]*//([^/]*/)?(\\*?[^*])*\\{n|^[^/]*//[^/]*\\{namespace\\}([^*/]\\*?)*/|\\{namespace\\}([^*]\\*?)*$')))"
                    - message: "allowedIPRanges: each entry must be an IP address, or a CIDR range such as 10.0.0.0/8"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedIPRanges) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedIPRanges) || size(self[g].allowedIPRanges[i]) > 1024 || self[g].allowedIPRanges[i].matches(r'^(((25[0-5]|(2[0-4]|1\\d|[1-9])?\\d)\\.){3}(25[0-5]|(2[0-4]|1\\d|[1-9])?\\d)(/(3[0-2]|[12]?\\d))?|(([\\da-fA-F]{1,4}:){7}[\\da-fA-F]{1,4}|::((ffff|FFFF):)?((25[0-5]|(2[0-4]|1\\d|[1-9])?\\d)\\.){3}(25[0-5]|(2[0-4]|1\\d|[1-9])?\\d)|::|:(:[\\da-fA-F]{1,4}){1,7}|([\\da-fA-F]{1,4}:){1,7}:|([\\da-fA-F]{1,4}:){1}(:[\\da-fA-F]{1,4}){1,6}|([\\da-fA-F]{1,4}:){2}(:[\\da-fA-F]{1,4}){1,5}|([\\da-fA-F]{1,4}:){3}(:[\\da-fA-F]{1,4}){1,4}|([\\da-fA-F]{1,4}:){4}(:[\\da-fA-F]{1,4}){1,3}|([\\da-fA-F]{1,4}:){5}(:[\\da-fA-F]{1,4}){1,2}|([\\da-fA-F]{1,4}:){6}(:[\\da-fA-F]{1,4}){1,1})(/(12[0-8]|(1[01]|[1-9])?\\d))?)$')))"
                    - message: "allowedEmailAddresses: each entry must be an address, or a pattern such as *@example.com, with no placeholder"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedEmailAddresses) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedEmailAddresses) || size(self[g].allowedEmailAddresses[i]) > 1024 || self[g].allowedEmailAddresses[i].matches(r'^(([!-)+-?A-z|~]+|\\*\\*?)@(([-\\w]+|\\*\\*?)\\.)*([-\\w]+|\\*\\*?)\\.?)$')))"
                    - message: "allowedCommonNames: each entry must be text in which * is any text, with no placeholder but {namespace} and {serviceAccount}"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedCommonNames) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedCommonNames) || size(self[g].allowedCommonNames[i]) > 1024 || self[g].allowedCommonNames[i].matches(r'^((\\$*[^{}$\\x00-\\x1f\\x7f-\\x9f]|\\{namespace\\}|\\{serviceAccount\\})+\\$*|\\$+)$')))"
                    - message: "allowedCommonNames: an entry lets one namespace match another's names; keep * to one side of {namespace}, and put a character that no name has between it and * or {serviceAccount}, as in {namespace}:*"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedCommonNames) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedCommonNames) || size(self[g].allowedCommonNames[i]) > 1024 || self[g].allowedCommonNames[i].matches(r'^([^{]|\\{s)*$|^([^*{]|\\{serviceAccount\\}(\\{serviceAccount\\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\\{namespace\\}(\\{namespace\\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\\{namespace\\}|[-a-zA-Z0-9])*\\{namespace\\}([^*{]|[^-.a-zA-Z0-9*{}](\\{serviceAccount\\}|[-.a-zA-Z0-9])*\\{serviceAccount\\})*$')))"
                    - message: "allowedOrganizations: each entry must be text in which * is any text, with no placeholder but {namespace} and {serviceAccount}"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedOrganizations) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedOrganizations) || size(self[g].allowedOrganizations[i]) > 1024 || self[g].allowedOrganizations[i].matches(r'^((\\$*[^{}$\\x00-\\x1f\\x7f-\\x9f]|\\{namespace\\}|\\{serviceAccount\\})+\\$*|\\$+)$')))"
                    - message: "allowedOrganizations: an entry lets one namespace match another's names; keep * to one side of {namespace}, and put a character that no name has between it and * or {serviceAccount}, as in {namespace}:*"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedOrganizations) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedOrganizations) || size(self[g].allowedOrganizations[i]) > 1024 || self[g].allowedOrganizations[i].matches(r'^([^{]|\\{s)*$|^([^*{]|\\{serviceAccount\\}(\\{serviceAccount\\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\\{namespace\\}(\\{namespace\\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\\{namespace\\}|[-a-zA-Z0-9])*\\{namespace\\}([^*{]|[^-.a-zA-Z0-9*{}](\\{serviceAccount\\}|[-.a-zA-Z0-9])*\\{serviceAccount\\})*$')))"
                    - message: "allowedOrganizationalUnits: each entry must be text in which * is any text, with no placeholder but {namespace} and {serviceAccount}"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedOrganizationalUnits) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedOrganizationalUnits) || size(self[g].allowedOrganizationalUnits[i]) > 1024 || self[g].allowedOrganizationalUnits[i].matches(r'^((\\$*[^{}$\\x00-\\x1f\\x7f-\\x9f]|\\{namespace\\}|\\{serviceAccount\\})+\\$*|\\$+)$')))"
                    - message: "allowedOrganizationalUnits: an entry lets one namespace match another's names; keep * to one side of {namespace}, and put a character that no name has between it and * or {serviceAccount}, as in {namespace}:*"
                      rule: "[0, 1, 2, 3].all(g, g >= size(self) || !has(self[g].allowedOrganizationalUnits) || [0, 1, 2, 3].all(i, i >= size(self[g].allowedOrganizationalUnits) || size(self[g].allowedOrganizationalUnits[i]) > 1024 || self[g].allowedOrganizationalUnits[i].matches(r'^([^{]|\\{s)*$|^([^*{]|\\{serviceAccount\\}(\\{serviceAccount\\}|[-.a-zA-Z0-9])*[^-.a-zA-Z0-9*{}])*\\{namespace\\}(\\{namespace\\}|[-a-zA-Z0-9])*([^-a-zA-Z0-9*{}]|$)|(^|[^-a-zA-Z0-9*{}])(\\{namespace\\}|[-a-zA-Z0-9])*\\{namespace\\}([^*{]|[^-.a-zA-Z0-9*{}](\\{serviceAccount\\}|[-.a-zA-Z0-9])*\\{serviceAccount\\})*$')))"
                  maxDuration:
                    description: Longer requests fail. One that gives no duration asks for 2160h.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be a positive Go duration with a unit, such as 2160h or 1h30m (there is no
                        unit for days)
                      optionalOldSelf: true
                      rule: >-
                        (self.matches('^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')) || (oldSelf.hasValue() && oldSelf.value() == self)
                  namespaceSelector:
                    description: >-
                      Namespaces whose labels match may ask, as may those in `allowedNamespaces`.
                      `{}` matches all.
                    properties:
                      matchExpressions:
                        description: Tests that the namespace's labels must all pass.
                        items:
                          properties:
                            key:
                              description: The label's key.
                              maxLength: 317
                              pattern: >-
                                ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            operator:
                              description: "`NotIn` also passes a namespace that lacks the label."
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: For `In` and `NotIn`.
                              items:
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                              maxItems: 10000
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - message: In and NotIn need values, and Exists and DoesNotExist take none
                            rule: >-
                              (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                              0)
                        maxItems: 64
                        type: array
                      matchLabels:
                        additionalProperties:
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                        description: Labels that the namespace must have, with these values.
                        maxProperties: 64
                        type: object
                    type: object
                type: object
              region:
                description: "The key's AWS region, unless `keyId` is an ARN. Default: the controller's."
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be an AWS region, such as eu-west-1
                  rule: self.matches('^([a-z]+(-[a-z]+)+-[0-9]+)?$')
              reissue:
                description: >-
                  When set, even to `{}`, Certificates that are only outdated are issued again as
                  their `renewal` allows, and a switch by `rotation.overlap` waits until the
                  healthy ones have the new root. A Certificate follows its own issuer's `reissue`, or
                  else that of the nearest issuer above it. Untrusted and revoked ones are issued
                  again without it.
                properties:
                  perMinute:
                    description: How many Certificates to trigger in a minute, at most. Default 600.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 1.0
                    type: integer
                type: object
              renewBefore:
                description: >-
                  How long before its end the CA certificate is renewed. Left out or above
                  `duration`, it is two thirds of `duration`.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a positive Go duration with a unit, such as 2160h or 1h30m (there is no
                    unit for days)
                  optionalOldSelf: true
                  rule: >-
                    (self.matches('^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')) || (oldSelf.hasValue() && oldSelf.value() == self)
              roleArn:
                description: >-
                  An IAM role to assume. Unless it has a `serviceAccountRef`, a KMSIssuer sends
                  the external id `namespace/<its namespace>`.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must be a role's ARN, such as arn:aws:iam::111122223333:role/signer
                  rule: self.matches('^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+)?$')
              rotation:
                description: When a new root starts to sign, and when the old one leaves.
                properties:
                  overlap:
                    description: >-
                      How long a new root is in the bundle before it signs, which is 2160h by
                      default. With `crl`, also how long a new CA's CRL is published before it signs, which is
                      24h by default. `0s` switches now.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be a positive Go duration with a unit, such as 2160h or 1h30m (there is no
                        unit for days)
                      optionalOldSelf: true
                      rule: >-
                        (self.matches('^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')) || (oldSelf.hasValue() && oldSelf.value() == self)
                  retireAfter:
                    description: "How long after the switch an old root leaves the bundle, at least 5s. It stays while a Certificate or child in this cluster chains to it, or `status.rootHolds` holds it. Default: until it expires."
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be a positive Go duration with a unit, such as 2160h or 1h30m (there is no
                        unit for days)
                      optionalOldSelf: true
                      rule: >-
                        (self.matches('^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')) || (oldSelf.hasValue() && oldSelf.value() == self)
                  signAfter:
                    description: >-
                      The time at which a new root starts to sign, in place of `overlap`, so that
                      clusters switch together. A time left over from an earlier rotation is ignored.
                    format: date-time
                    type: string
                type: object
              serviceAccountRef:
                description: "With `roleArn`: assume the role with a token of this service account, in place of the controller's credentials."
                properties:
                  name:
                    description: >-
                      An account in the issuer's namespace or the cluster resource namespace. A Role
                      there must let the controller create its `serviceaccounts/token`.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              signatureAlgorithm:
                description: "A KMS signing algorithm, such as `RSASSA_PSS_SHA_256`. Default: `RSASSA_PKCS1_V1_5_SHA_256` for RSA, and the only one for other keys."
                type: string
              subject:
                description: The rest of the CA's name.
                properties:
                  countries:
                    description: Two-letter country codes (C).
                    items:
                      type: string
                    type: array
                  localities:
                    description: Cities (L).
                    items:
                      type: string
                    type: array
                  organizationalUnits:
                    description: Organizational units (OU).
                    items:
                      type: string
                    type: array
                  organizations:
                    description: Organizations (O).
                    items:
                      type: string
                    type: array
                  postalCodes:
                    description: Postal codes.
                    items:
                      type: string
                    type: array
                  provinces:
                    description: States or provinces (ST).
                    items:
                      type: string
                    type: array
                  serialNumber:
                    description: The name's serial number, which is not the certificate's.
                    type: string
                  streetAddresses:
                    description: Street addresses.
                    items:
                      type: string
                    type: array
                type: object
              trustBundle:
                description: The roots to trust, and where to publish them.
                properties:
                  additionalRoots:
                    description: PEM roots that are always in the bundle, unless distrusted.
                    maxLength: 262144
                    type: string
                  clusterTrustBundle:
                    description: >-
                      Also keeps the roots in a ClusterTrustBundle under the issuer's signer name,
                      which any pod can mount. Only for a KMSClusterIssuer. It outlives the issuer.
                    type: boolean
                    x-kubernetes-validations:
                    - message: only a KMSClusterIssuer has a ClusterTrustBundle; use trustBundle.configMapName
                      rule: "!self"
                  configMapName:
                    description: >-
                      A ConfigMap to keep the roots in, under `ca.crt`, in the issuer's namespace or
                      the cluster resource namespace. It outlives the issuer.
                    maxLength: 253
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                    type: string
                  distrustedKeys:
                    description: >-
                      Hex SHA-256 of public keys (SPKI), as in the `keySHA256` beside each CA in the
                      status. They never sign, and their roots leave the bundle at once.
                    items:
                      pattern: ^([0-9a-fA-F]{2}:?){31}[0-9a-fA-F]{2}$
                      type: string
                    type: array
                  public:
                    description: >-
                      Serves the roots to anyone who can reach `--public-bind-address`, at
                      `/bundle/<name>.pem` for a KMSClusterIssuer and `/bundle/<namespace>/<name>.pem` for a
                      KMSIssuer.
                    type: boolean
                  s3URL:
                    description: "`s3://BUCKET/PREFIX`. Keeps the roots there at `bundle/<name>.pem`, and with the intermediates at `bundle/<name>-chain.pem`. Whoever can write there chooses whom its readers trust. A KMSIssuer needs credentials of its own for it."
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: must be s3://BUCKET/PREFIX, such as s3://example-pki/production
                      rule: self.matches('^([sS]3://[a-z0-9][-a-z0-9.]+[a-z0-9](/.*)?)?$')
                type: object
            type: object
            x-kubernetes-validations:
            - message: parentRef and externalCA exclude each other; keep one
              rule: "!(has(self.parentRef) && has(self.externalCA))"
            - message: serviceAccountRef needs roleArn, the role that the account's token is traded for
              rule: "!has(self.serviceAccountRef) || (has(self.roleArn) && self.roleArn != '')"
            - message: serviceAccountRef and credentialsSecretRef exclude each other; keep one
              rule: "!(has(self.serviceAccountRef) && has(self.credentialsSecretRef))"
          status:
            default:
              observedGeneration: -1
            description: The CA that signs now, and the roots to trust.
            properties:
              ancestors:
                description: The issuers above it, parent first. Their policies bind it.
                items:
                  properties:
                    kind:
                      description: "`KMSIssuer` or `KMSClusterIssuer`."
                      type: string
                    name:
                      description: Its name.
                      type: string
                    uid:
                      description: Its `metadata.uid`.
                      type: string
                  required:
                  - kind
                  - name
                  - uid
                  type: object
                type: array
              certificate:
                description: The CA certificate. Base64 PEM.
                format: byte
                type: string
              certificates:
                description: >-
                  The valid certificates of this issuer and its children in this cluster. Written
                  at most once every five seconds.
                properties:
                  deferred:
                    description: >-
                      The outdated ones that `reissue` leaves for now, because of their Certificate's
                      `spec.renewal`.
                    format: int64
                    type: integer
                  outdated:
                    default: 0
                    description: >-
                      Those that are revoked, or whose chain or `ca.crt` is not what their issuer
                      gives now.
                    format: int64
                    type: integer
                  total:
                    default: 0
                    description: >-
                      The current certificate of each Certificate and those in other stored requests,
                      unless expired.
                    format: int64
                    type: integer
                  unknown:
                    description: >-
                      Certificates that have no stored request and whose Secret cannot be read. They
                      are in no other count.
                    format: int64
                    type: integer
                  untrusted:
                    description: >-
                      The outdated ones whose root has left the bundle, or whose chain has a
                      distrusted key.
                    format: int64
                    type: integer
                type: object
              chain:
                description: The certificates above it, root last. Base64 PEM.
                format: byte
                type: string
              conditions:
                description: "`Ready` is true while the issuer can sign."
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, and what to do about it.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` that this describes.
                      format: int64
                      type: integer
                    reason:
                      description: The cause in one word.
                      type: string
                    status:
                      description: "`True` or `False`."
                      type: string
                    type:
                      description: "`Ready`; and while the object is not what its spec asks for, `Reconciling` if it is on its way there, or `Stalled` if someone has to act."
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              crl:
                description: >-
                  Where its CRLs have been published, so that they are still renewed there if
                  `spec.crl` is changed or removed.
                properties:
                  configMapNames:
                    description: >-
                      Each ConfigMap that `spec.crl.configMapName` has named, the latest last. Its
                      `ca.crl` is renewed for as long as that key exists.
                    items:
                      type: string
                    type: array
                  lifetime:
                    description: The last `spec.crl.lifetime`.
                    type: string
                  otherCAs:
                    description: >-
                      The ids of the other CAs whose CRLs were found under `spec.crl.s3URL`, and go
                      into `ca.crl`.
                    items:
                      type: string
                    type: array
                  renewedUntil:
                    description: >-
                      Once `spec.crl` is removed, the time by which every certificate that was signed
                      under it has expired.
                    format: date-time
                    type: string
                  s3URLs:
                    description: >-
                      Each value that `spec.crl.s3URL` has had, the latest last. The CRLs at an
                      earlier one are renewed for as long as they exist there.
                    items:
                      type: string
                    type: array
                  url:
                    description: "The address of the signing CA's CRL: under `spec.crl.url`, or else under `spec.crl.s3URL`, or else its path on `--public-bind-address`."
                    type: string
                type: object
              csr:
                description: With `externalCA`, the request for the outside CA to sign. Base64 PEM.
                format: byte
                type: string
              failoverRegion:
                description: >-
                  The one of `spec.failoverRegions` that signs now. Absent while the key's own
                  region does.
                type: string
              keyArn:
                description: The ARN of its key.
                type: string
              keySHA256:
                description: >-
                  Hex SHA-256 of this CA's public key (SPKI), as
                  `spec.trustBundle.distrustedKeys` takes it.
                type: string
              notAfter:
                description: The earliest expiry in the signing CA's chain.
                format: date-time
                type: string
              observedGeneration:
                description: >-
                  The `metadata.generation` that the conditions describe, or -1 until there are
                  any.
                format: int64
                type: integer
              publicKeySHA256:
                description: >-
                  Hex SHA-256 of the public key (SPKI) that `spec.keyId` names. During a rotation
                  that is the new key, and `keySHA256` is the one that signs.
                type: string
              retired:
                description: CAs that no longer sign. Each is kept until it and its root expire.
                items:
                  properties:
                    certificate:
                      description: The CA certificate. Base64 PEM.
                      format: byte
                      type: string
                    keyArn:
                      description: The ARN of its key.
                      type: string
                    keySHA256:
                      description: >-
                        Hex SHA-256 of this CA's public key (SPKI), as
                        `spec.trustBundle.distrustedKeys` takes it.
                      type: string
                    parent:
                      description: >-
                        The issuer that certified it. Its root leaves this bundle when it leaves that
                        issuer's.
                      properties:
                        kind:
                          description: "`KMSIssuer` or `KMSClusterIssuer`."
                          type: string
                        name:
                          description: Its name.
                          type: string
                        uid:
                          description: Its `metadata.uid`.
                          type: string
                      required:
                      - kind
                      - name
                      - uid
                      type: object
                    retiredAt:
                      description: >-
                        When it stopped signing or was called off. `spec.rotation.retireAfter` counts
                        from then.
                      format: date-time
                      type: string
                    root:
                      description: The root that it keeps in the bundle. Base64 PEM.
                      format: byte
                      type: string
                    signed:
                      default: false
                      description: False if its rotation was called off before it signed.
                      type: boolean
                  type: object
                type: array
              rootHolds:
                description: >-
                  How long each root is needed by certificates that no Certificate holds, its
                  children's included. `spec.rotation.retireAfter` waits for that.
                properties:
                  roots:
                    description: One entry for each root that such a certificate may still chain to.
                    items:
                      properties:
                        id:
                          description: Stands for the root's key and name, as in the URL of its CRL.
                          type: string
                        until:
                          description: No earlier than the end of the last such certificate.
                          format: date-time
                          type: string
                      required:
                      - id
                      - until
                      type: object
                    type: array
                  upgradedAt:
                    description: >-
                      When a CA from a release that stored no holds was first seen. One certificate
                      is assumed to have been signed then.
                    format: date-time
                    type: string
                type: object
              rotation:
                description: The CA that is trusted already and signs next.
                properties:
                  ancestors:
                    description: The issuers above it, parent first. Their policies bind it.
                    items:
                      properties:
                        kind:
                          description: "`KMSIssuer` or `KMSClusterIssuer`."
                          type: string
                        name:
                          description: Its name.
                          type: string
                        uid:
                          description: Its `metadata.uid`.
                          type: string
                      required:
                      - kind
                      - name
                      - uid
                      type: object
                    type: array
                  certificate:
                    description: The CA certificate. Base64 PEM.
                    format: byte
                    type: string
                  chain:
                    description: The certificates above it, root last. Base64 PEM.
                    format: byte
                    type: string
                  crlPublishedAt:
                    description: >-
                      With `spec.crl`, when its CRL was published. It signs no sooner than an overlap
                      after that.
                    format: date-time
                    type: string
                  keyArn:
                    description: The ARN of its key.
                    type: string
                  keySHA256:
                    description: >-
                      Hex SHA-256 of this CA's public key (SPKI), as
                      `spec.trustBundle.distrustedKeys` takes it.
                    type: string
                  signsAt:
                    description: When it starts to sign.
                    format: date-time
                    type: string
                  stagedAt:
                    description: When it was staged, and its root joined the bundle.
                    format: date-time
                    type: string
                required:
                - signsAt
                - stagedAt
                type: object
              spentSignAfter:
                description: >-
                  A `spec.rotation.signAfter` that is left over from an earlier rotation. Once it
                  has passed, it applies to no other.
                format: date-time
                type: string
              trustBundle:
                description: Every root to trust now. Base64 PEM.
                format: byte
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - message: spec is required
          optionalOldSelf: true
          rule: has(self.spec) || (oldSelf.hasValue() && !has(oldSelf.value().spec))
    served: true
    storage: true
    subresources:
      status: {}
