package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// goIssuer writes what Skyscanner's Go issuer leaves in a cluster, for the take-over tests.
type goIssuer struct {
	name, commonName string
	// keyIdentifier follows the version of Go that built the issuer; nil leaves the extension out.
	keyIdentifier func(keyBits []byte) []byte

	key  *localkms.Key
	root *x509.Certificate
}

func goIssuerGenerations() []*goIssuer {
	return []*goIssuer{
		{name: "v1", commonName: "Old Root"},
		{name: "v4", commonName: "Société_Root", keyIdentifier: func(bits []byte) []byte { sum := sha1.Sum(bits); return sum[:] }},
		{name: "v5", commonName: "Example Root", keyIdentifier: func(bits []byte) []byte { sum := sha256.Sum256(bits); return sum[:20] }},
	}
}

// All the calls that the Go issuer makes.
var goIssuerRights = []string{
	"kms:Sign", "kms:GetPublicKey", "kms:DescribeKey", "kms:CreateKey", "kms:CreateAlias", "kms:ScheduleKeyDeletion", "kms:DeleteAlias",
}

const goIssuerReady = `conditions: [{type: Ready, status: "True", reason: Issued, lastTransitionTime: "2022-06-03T00:00:00Z"}]`

// goIssuerKey stores a Ready KMSKey whose description and tags were edited after the key was made.
func goIssuerKey(env *harness.Env, name string) *localkms.Key {
	key := env.Key(localkms.KeyOptions{Spec: localkms.RSA2048, Alias: "alias/" + name, Description: "as made"})
	storeGoIssuerKMSKey(env, name, "alias/"+name, key)
	return key
}

func storeGoIssuerKMSKey(env *harness.Env, name, alias string, key *localkms.Key) {
	// Today's CRD refuses the window that old objects have.
	manifest := func(days string) string {
		return env.Manifest("kmskey/"+name, "aliasName: "+alias, "{description: edited, tags: {team: pki}, deletionPolicy: Delete, deletionPendingWindowInDays: "+days+"}")
	}
	if env.TryApply(manifest("1")) != nil {
		env.Apply(manifest("7"))
	}
	env.Patch("kmskey/"+name, "metadata: {finalizers: [kms-issuer.finalizers.cert-manager.skyscanner.net]}")
	env.Patch("kmskey/"+name, fmt.Sprintf("status: {keyId: %s, %s}", key.ID, goIssuerReady), "status")
}

// store makes the key, the root and the Ready KMSIssuer.
func (g *goIssuer) store(env *harness.Env) {
	g.key = goIssuerKey(env, g.name)
	const lifetime = 26280 * time.Hour
	notBefore := time.Now().Truncate(lifetime / 3)
	template := &x509.Certificate{
		SerialNumber: new(big.Int).Lsh(big.NewInt(0xab), 152), // 21 octets in DER, as half of its serials are
		Subject:      pkix.Name{CommonName: g.commonName},
		NotBefore:    notBefore, NotAfter: notBefore.Add(lifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	}
	// With IsCA, today's Go would always add a key identifier.
	isCA, err := asn1.Marshal(struct{ CA bool }{true})
	harness.Must(env.T, err)
	template.ExtraExtensions = []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, 19}, Critical: true, Value: isCA}}
	public := g.key.Signer().Public().(*rsa.PublicKey)
	if g.keyIdentifier != nil {
		template.SubjectKeyId = g.keyIdentifier(x509.MarshalPKCS1PublicKey(public))
	}
	g.root = g.sign(env, template, template, public)

	env.Issuer(g.name, "alias/"+g.name, "commonName: "+g.commonName)
	env.Patch("kmsissuer/"+g.name, fmt.Sprintf("status: {certificate: %s, %s}", goIssuerBase64(g.root), goIssuerReady), "status")
}

func (g *goIssuer) sign(env *harness.Env, template, parent *x509.Certificate, public any) *x509.Certificate {
	der, err := x509.CreateCertificate(rand.Reader, template, parent, public, g.key.Signer())
	harness.Must(env.T, err)
	cert, err := x509.ParseCertificate(der)
	harness.Must(env.T, err)
	return cert
}

// issue applies a Certificate and signs cert-manager's request for it.
func (g *goIssuer) issue(env *harness.Env, name string) harness.Issued {
	request := g.request(env, name)
	block, _ := pem.Decode(request.Bytes("spec.request"))
	csr, err := x509.ParseCertificateRequest(block.Bytes)
	harness.Must(env.T, err)
	leaf := g.sign(env, &x509.Certificate{
		RawSubject: csr.RawSubject, DNSNames: csr.DNSNames, BasicConstraintsValid: true,
		NotBefore: time.Now(), NotAfter: time.Now().AddDate(0, 0, 90),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
	}, g.root, csr.PublicKey)
	env.Patch(request.Ref(), fmt.Sprintf("status: {certificate: %s, ca: %s}", goIssuerBase64(leaf), goIssuerBase64(g.root)), "status")
	env.AddCondition(request.Ref(), harness.Condition{Type: "Ready", Status: "True", Reason: "Issued", Message: "Certificate issued"})
	return env.WaitCertificate(name)
}

// fail applies a Certificate and fails its request, with no failureTime, as after one error from KMS.
func (g *goIssuer) fail(env *harness.Env, name string) harness.Object {
	request := env.AddCondition(g.request(env, name).Ref(), harness.Condition{
		Type: "Ready", Status: "False", Reason: "Failed", Message: "Failed to sign certificate request: ThrottlingException",
	})
	env.WaitCondition("certificate/"+name, "Issuing", "False", "Failed")
	return request
}

func (g *goIssuer) request(env *harness.Env, name string) harness.Object {
	env.Certificate(name, g.name, "dnsNames: ["+name+".test]", "privateKey: {algorithm: ECDSA, rotationPolicy: Never}")
	return env.WaitCondition("certificaterequest/"+name+"-1", "Approved", "True", "")
}

func goIssuerBase64(cert *x509.Certificate) string {
	return base64.StdEncoding.EncodeToString(harness.CertsPEM(cert))
}
