package harness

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

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// GoIssuer writes what Skyscanner's Go issuer leaves in a cluster, for the take-over tests.
type GoIssuer struct {
	Name, commonName string
	// keyIdentifier follows the version of Go that built the issuer; nil leaves the extension out.
	keyIdentifier func(keyBits []byte) []byte

	Key  *localkms.Key
	Root *x509.Certificate
}

func GoIssuerGenerations() []*GoIssuer {
	return []*GoIssuer{
		{Name: "v1", commonName: "Old Root"},
		{Name: "v4", commonName: "Société_Root", keyIdentifier: func(bits []byte) []byte { sum := sha1.Sum(bits); return sum[:] }},
		{Name: "v5", commonName: "Example Root", keyIdentifier: func(bits []byte) []byte { sum := sha256.Sum256(bits); return sum[:20] }},
	}
}

const goIssuerReady = `conditions: [{type: Ready, status: "True", reason: Issued, lastTransitionTime: "2022-06-03T00:00:00Z"}]`

// GoIssuerKey stores a Ready KMSKey whose description and tags were edited after the key was made.
func (e *Env) GoIssuerKey(name string) *localkms.Key {
	key := e.Key(localkms.KeyOptions{Spec: localkms.RSA2048, Alias: "alias/" + name, Description: "as made"})
	e.StoreGoIssuerKMSKey(name, "alias/"+name, key)
	return key
}

func (e *Env) StoreGoIssuerKMSKey(name, alias string, key *localkms.Key) {
	// Today's CRD refuses the window that old objects have.
	manifest := func(days string) string {
		return e.Manifest("kmskey/"+name, "aliasName: "+alias, "{description: edited, tags: {team: pki}, deletionPolicy: Delete, deletionPendingWindowInDays: "+days+"}")
	}
	if e.TryApply(manifest("1")) != nil {
		e.Apply(manifest("7"))
	}
	e.Patch("kmskey/"+name, "metadata: {finalizers: [kms-issuer.finalizers.cert-manager.skyscanner.net]}")
	e.Patch("kmskey/"+name, fmt.Sprintf("status: {keyId: %s, %s}", key.ID, goIssuerReady), "status")
}

// Store makes the key, the root and the Ready KMSIssuer.
func (g *GoIssuer) Store(env *Env) {
	g.Key = env.GoIssuerKey(g.Name)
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
	Must(env.T, err)
	template.ExtraExtensions = []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, 19}, Critical: true, Value: isCA}}
	public := g.Key.Signer().Public().(*rsa.PublicKey)
	if g.keyIdentifier != nil {
		template.SubjectKeyId = g.keyIdentifier(x509.MarshalPKCS1PublicKey(public))
	}
	g.Root = g.sign(env, template, template, public)

	env.Issuer(g.Name, "alias/"+g.Name, "commonName: "+g.commonName)
	env.Patch("kmsissuer/"+g.Name, fmt.Sprintf("status: {certificate: %s, %s}", goIssuerBase64(g.Root), goIssuerReady), "status")
}

func (g *GoIssuer) sign(env *Env, template, parent *x509.Certificate, public any) *x509.Certificate {
	der, err := x509.CreateCertificate(rand.Reader, template, parent, public, g.Key.Signer())
	Must(env.T, err)
	cert, err := x509.ParseCertificate(der)
	Must(env.T, err)
	return cert
}

// Issue applies a Certificate and signs cert-manager's request for it.
func (g *GoIssuer) Issue(env *Env, name string) Issued {
	request := g.request(env, name)
	block, _ := pem.Decode(request.Bytes("spec.request"))
	csr, err := x509.ParseCertificateRequest(block.Bytes)
	Must(env.T, err)
	leaf := g.sign(env, &x509.Certificate{
		RawSubject: csr.RawSubject, DNSNames: csr.DNSNames, BasicConstraintsValid: true,
		NotBefore: time.Now(), NotAfter: time.Now().AddDate(0, 0, 90),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
	}, g.Root, csr.PublicKey)
	env.Patch(request.Ref(), fmt.Sprintf("status: {certificate: %s, ca: %s}", goIssuerBase64(leaf), goIssuerBase64(g.Root)), "status")
	env.AddCondition(request.Ref(), Condition{Type: "Ready", Status: "True", Reason: "Issued", Message: "Certificate issued"})
	return env.WaitCertificate(name)
}

// Fail applies a Certificate and fails its request, with no failureTime, as after one error from KMS.
func (g *GoIssuer) Fail(env *Env, name string) Object {
	request := env.AddCondition(g.request(env, name).Ref(), Condition{
		Type: "Ready", Status: "False", Reason: "Failed", Message: "Failed to sign certificate request: ThrottlingException",
	})
	env.WaitCondition("certificate/"+name, "Issuing", "False", "Failed")
	return request
}

func (g *GoIssuer) request(env *Env, name string) Object {
	env.Certificate(name, g.Name, "dnsNames: ["+name+".test]", "privateKey: {algorithm: ECDSA, rotationPolicy: Never}")
	return env.WaitCondition("certificaterequest/"+name+"-1", "Approved", "True", "")
}

func goIssuerBase64(cert *x509.Certificate) string {
	return base64.StdEncoding.EncodeToString(CertsPEM(cert))
}
