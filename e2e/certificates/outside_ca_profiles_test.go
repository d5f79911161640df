package certificates

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

type caEdit = func(*x509.Certificate)

// underOutsideCA applies an issuer whose chain has one CA for each edit, from the root's child down to the issuer's own.
func underOutsideCA(env *harness.Env, name, spec string, edits ...caEdit) (ref string) {
	env.T.Helper()
	key, ca := env.GivenKey(), harness.NewOutsideRoot(env.T, "root")
	chain := []*x509.Certificate{ca.Cert}
	for i, edit := range edits[:len(edits)-1] {
		ca = ca.Subordinate(fmt.Sprint("middle-", i), edit)
		chain = append(chain, ca.Cert)
	}
	chain = append(chain, ca.Certify(name, key.Signer().Public(), edits[len(edits)-1]))
	return env.Issuer(name, key.ARN, spec, harness.ExternalChain(chain...)).Ref()
}

func TestLimitsThatTheOutsideCALeftOutStillBind(t *testing.T) {
	env := harness.SharedDefaults(t)
	ref := underOutsideCA(env, "ca", "{maxPathLen: 1, nameConstraints: {permitted: {dnsDomains: [corp.test]}}}", func(*x509.Certificate) {})
	child, _ := env.ReadyIssuer("child", harness.ChildOf("ca"), "nameConstraints: {permitted: {dnsDomains: [a.corp.test, other.test]}}")

	for _, issuer := range []string{"ca", "child"} {
		env.Issue("inside-"+issuer, issuer, harness.CSR(t, "a.corp.test")).Verify(t)
		env.Request("outside-"+issuer, issuer, harness.CSR(t, "other.test"))
		env.WaitFailed("outside-"+issuer, "spec.nameConstraints", "other.test", env.Namespace+"/ca")
	}
	env.Request("too-deep", "child", harness.CSRNaming(t, "CN:sub"), "isCA: true")
	env.WaitFailed("too-deep", "spec.maxPathLen")
	env.WaitNotReady(env.Issuer("grandchild", env.GivenKey().ARN, harness.ChildOf("child")).Ref(), "ParentRefused", "path length")

	// Whoever holds the key of a CA below it is bound by verifiers.
	sub := env.Issue("sub", "ca", harness.CSRNaming(t, "CN:sub"), "isCA: true").Leaf
	for domain, ca := range map[string]*x509.Certificate{"corp.test": sub, "a.corp.test": child.Cert("status.certificate")} {
		harness.ExpectEqual(t, "the domains of "+ca.Subject.CommonName, ca.PermittedDNSDomains, []string{domain})
		harness.ExpectEqual(t, "whether the path length of "+ca.Subject.CommonName+" is 0", ca.MaxPathLenZero, true)
	}

	env.WaitReady(env.Patch(ref, "spec: {maxPathLen: 0}").Ref())
	env.WaitNotReady(child.Ref(), "ParentRefused", "path length")
	env.Request("no-more", "ca", harness.CSRNaming(t, "CN:sub"), "isCA: true")
	env.WaitFailed("no-more", "spec.maxPathLen")

	// A slip in them must not lift them.
	env.Patch(ref, "spec: {nameConstraints: {permitted: {dnsDomains: ['*.corp.test']}}}")
	env.WaitNotReady(ref, "InvalidSpec", "nameConstraints")

	env.WaitReady(env.Patch(ref, "spec: {maxPathLen: null, nameConstraints: null}").Ref())
	env.Issue("opened", "ca", harness.CSR(t, "other.test")).Verify(t)
}

func TestChainThatRequiresAPolicyGivesOneToWhatItSigns(t *testing.T) {
	env := harness.SharedDefaults(t)
	const one, two, anyPolicy = "1.3.6.1.4.1.32473.1", "1.3.6.1.4.1.32473.2", "2.5.29.32.0"
	const fromUUID = "2.25.329800735698586629295641978511506172918"
	extension := func(last int, value string) pkix.Extension {
		return pkix.Extension{Id: asn1.ObjectIdentifier{2, 5, 29, last}, Critical: true, Value: []byte(value)}
	}
	oid := func(text string) x509.OID {
		id, err := x509.ParseOID(text)
		harness.Must(t, err)
		return id
	}
	encoded := func(text string) string {
		der, err := oid(text).MarshalBinary()
		harness.Must(t, err)
		return primitive(asn1.TagOID, string(der))
	}
	required, requiredLater := extension(36, sequence("\x80\x01\x00")), extension(36, sequence("\x80\x01\x02"))
	noMapping := extension(36, sequence("\x80\x01\x00", "\x81\x01\x00"))
	noAnyPolicy, oneToTwo := extension(54, "\x02\x01\x00"), extension(33, sequence(sequence(encoded(one), encoded(two))))
	with := func(policies string, extensions ...pkix.Extension) caEdit {
		return func(ca *x509.Certificate) {
			ca.ExtraExtensions = extensions
			for policy := range strings.FieldsSeq(policies) {
				ca.Policies = append(ca.Policies, oid(policy))
			}
		}
	}
	verify := func(issued harness.Issued, policies string) {
		t.Helper()
		issued.Verify(t)
		harness.Must(t, harness.OpenSSLVerify(t, issued.Chain, issued.Roots, "-policy_check", "-policy", anyPolicy))
		harness.ExpectEqual(t, "the policies under "+issued.Leaf.Issuer.CommonName, fmt.Sprint(issued.Leaf.Policies), "["+policies+"]")
	}

	for name, row := range map[string]struct {
		chain    []caEdit
		policies string
	}{
		"own":       {[]caEdit{with(one+" "+two, required)}, one + " " + two},
		"common":    {[]caEdit{with(one, required), with(one + " " + two)}, one},
		"inherited": {[]caEdit{with(fromUUID, required), with(anyPolicy)}, fromUUID},
		"any":       {[]caEdit{with(anyPolicy, required)}, anyPolicy},
		"mapped":    {[]caEdit{with(one, required, oneToTwo), with(two)}, two},
		"later":     {[]caEdit{with("", requiredLater)}, ""},
		"unasked":   {[]caEdit{with(one)}, ""},
	} {
		underOutsideCA(env, name, "", row.chain...)
		verify(env.Issue(name, name, harness.CSR(t, "a.test")), row.policies)
	}
	env.ReadyIssuer("child", harness.ChildOf("mapped"))
	verify(env.Issue("child", "child", harness.CSR(t, "a.test")), two)

	env.WaitCondition(env.Issuer("too-deep", env.GivenKey().ARN, harness.ChildOf("later")).Ref(), "Ready", "True", "Issued", "requireExplicitPolicy")
	env.Request("too-deep", "too-deep", harness.CSR(t, "a.test"))
	env.WaitFailed("too-deep", "requireExplicitPolicy")

	for name, chain := range map[string][]caEdit{
		"none":       {with("", required)},
		"apart":      {with(one, required), with(two)},
		"no-any":     {with(one, required, noAnyPolicy), with(anyPolicy)},
		"no-mapping": {with(one, noMapping), with(one, oneToTwo)},
	} {
		env.WaitNotReady(underOutsideCA(env, name, "", chain...), "InvalidChain", "requireExplicitPolicy")
	}
}

func TestChainThatSomeClientsRefuseSaysSoOnTheIssuerAndTheRequest(t *testing.T) {
	env := harness.SharedDefaults(t)
	expectWarning := func(request string, parts ...string) {
		t.Helper()
		env.WaitCondition("certificaterequest/"+request, "Ready", "True", "Issued", parts...)
		env.WaitEvent("certificaterequest/"+request, "RefusedBySomeClients", parts...)
	}
	expectNoWarning := func(request string) {
		t.Helper()
		harness.ExpectEqual(t, "the message of "+request, env.Get("certificaterequest/"+request).Condition("Ready").Message, "the certificate was signed in KMS")
	}

	ref := underOutsideCA(env, "any", "", func(ca *x509.Certificate) { ca.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageAny} })
	env.WaitCondition(ref, "Ready", "True", "Issued", "anyExtendedKeyUsage", "OpenSSL")
	server := env.Issue("server", "any", harness.CSR(t, "a.test"), "usages: [digital signature, server auth]")
	expectWarning("server", "anyExtendedKeyUsage", "server auth")
	if harness.OpenSSLVerify(t, server.Chain, server.Roots, "-purpose", "sslserver") == nil {
		t.Error("OpenSSL accepts the chain that we warn of")
	}
	env.Issue("code", "any", harness.CSR(t, "a.test"), "usages: [digital signature, code signing]")
	expectNoWarning("code")

	ref = underOutsideCA(env, "ranges", "", func(ca *x509.Certificate) {
		ca.PermittedIPRanges = []*net.IPNet{{IP: net.IP{10, 0, 0, 0}, Mask: net.CIDRMask(8, 32)}}
	})
	env.WaitCondition(ref, "Ready", "True", "Issued", "Envoy", "IP address")
	env.Issue("address", "ranges", harness.CSRNaming(t, "DNS:a.test IP:10.0.0.1")).Verify(t)
	expectWarning("address", "Envoy", "IP address")
	env.Issue("host", "ranges", harness.CSR(t, "a.test"))
	expectNoWarning("host")

	ref = underOutsideCA(env, "bare", "", func(ca *x509.Certificate) { ca.KeyUsage = 0 })
	env.WaitCondition(ref, "Ready", "True", "Issued", `"CN=bare" has no key usage`)
}

func TestPathLengthAbove255IsRead(t *testing.T) {
	env := harness.SharedDefaults(t)
	underOutsideCA(env, "ca", "", func(ca *x509.Certificate) { ca.MaxPathLen = 1000 })
	env.ReadyIssuer("child", harness.ChildOf("ca"))
	env.Issue("leaf", "child", harness.CSR(t, "a.test")).Verify(t)

	csr := harness.CSRByOpenSSL(t, "-newkey", "ed25519", "-addext", "basicConstraints=critical,CA:TRUE,pathlen:1000")
	harness.ExpectEqual(t, "the path length", env.Issue("sub", "ca", csr, "isCA: true").Leaf.MaxPathLen, 255)
}
