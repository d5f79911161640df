package certificates

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func pastedChain(text string) string { return fmt.Sprintf("externalCA: {chain: %q}", text) }

// signingDesk is a folder in which OpenSSL acts as the outside CA of the issuer "ca".
type signingDesk struct {
	env     *harness.Env
	dir     string
	openssl func(command string) string
}

func newSigningDesk(env *harness.Env, specs ...string) signingDesk {
	env.T.Helper()
	dir := harness.TempDir(env.T)
	ref := env.Issuer("ca", env.Key().ARN, append(specs, "externalCA: {}")...).Ref()
	harness.WriteFile(env.T, dir, "corporate.csr", env.WaitNotReady(ref, "AwaitingChain").Bytes("status.csr"))
	return signingDesk{env, dir, harness.OpenSSLIn(env.T, dir)}
}

// followManual runs the manual's command that starts with those words.
func (d signingDesk) followManual(start string, environment ...string) {
	t := d.env.T
	t.Helper()
	block := regexp.MustCompile(`(?m)^(?:\$ )?(` + start + `.*)$`).FindStringSubmatch(harness.ReadFile(t, "docs/how-to/outside-ca.md"))
	if block == nil {
		t.Fatalf("the manual has no command %q", start)
	}
	cmd := exec.Command("sh", "-ec", block[1])
	path := filepath.Dir(harness.Tool(t, "openssl")) + ":" + os.Getenv("PATH")
	cmd.Dir, cmd.Env = d.dir, append(environment, "PATH="+path)
	_, err := harness.Output(cmd)
	harness.Must(t, err)
}

// paste gives the issuer the certificates in those files.
func (d signingDesk) paste(files ...string) (ref string) {
	d.env.T.Helper()
	var chain []byte
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(d.dir, file))
		harness.Must(d.env.T, err)
		chain = append(chain, text...)
	}
	return d.env.Patch("kmsissuer/ca", "spec: {"+pastedChain(string(chain))+"}").Ref()
}

// issue checks a new Certificate with Go, and with OpenSSL outside its strict mode, which most of these roots do not meet.
func (d signingDesk) issue(name string) harness.Issued {
	t := d.env.T
	t.Helper()
	d.env.WaitCondition("kmsissuer/ca", "Ready", "True", "Issued")
	d.env.Certificate(name, "ca", "dnsNames: [a.corp.test]")
	issued := d.env.WaitCertificate(name)
	harness.Must(t, harness.GoVerify(issued.Chain, issued.Roots))
	harness.Must(t, harness.OpenSSLVerify(t, issued.Chain, issued.Roots))
	return issued
}

func TestOutsideCAWithTheStockOpenSSLConfiguration(t *testing.T) {
	desk := newSigningDesk(harness.Shared(t), "{subject: {countries: [DE], provinces: [Berlin], postalCodes: ['10115'], organizations: [Example]}, maxPathLen: 0}")
	for _, folder := range []string{"demoCA/private", "demoCA/newcerts"} {
		harness.Must(t, os.MkdirAll(filepath.Join(desk.dir, folder), 0o700))
	}
	harness.WriteFile(t, desk.dir, "demoCA/index.txt", nil)
	harness.WriteFile(t, desk.dir, "demoCA/serial", []byte("01\n"))
	desk.openssl("req -x509 -newkey rsa:2048 -noenc -keyout demoCA/private/cakey.pem -out demoCA/cacert.pem -days 3650 -subj /C=DE/ST=Berlin/O=Example/CN=root -addext keyUsage=critical,keyCertSign,cRLSign")

	desk.followManual("printf")
	desk.followManual("openssl ca")
	desk.paste("corporate.pem", "demoCA/cacert.pem")
	issued := desk.issue("web")
	issued.Verify(t)
	harness.ExpectEqual(t, "the CA's name", issued.Chain[1].Subject, "CN=ca,O=Example,POSTALCODE=10115,ST=Berlin,C=DE")

	// With the manual's two settings it signs the same name again, and keeps our limits.
	stock := strings.Split(desk.openssl("version -d"), `"`)[1] + "/openssl.cnf"
	config := harness.WriteFile(t, desk.dir, "own.cnf", []byte(".include "+stock+"\n[CA_default]\ncopy_extensions = copyall\n"))
	harness.WriteFile(t, desk.dir, "demoCA/index.txt.attr", []byte("unique_subject = no\n"))
	desk.followManual("openssl ca", "OPENSSL_CONF="+config)
	desk.paste("corporate.pem", "demoCA/cacert.pem")
	harness.ExpectEqual(t, "whether the path length is 0", desk.issue("limited").Chain[1].MaxPathLenZero, true)
}

// version1Root signs itself as `openssl x509 -req -signkey` did before OpenSSL 3.2.
func version1Root(t *testing.T) (certPEM, keyPEM []byte) {
	key := harness.NewKey(t)
	spki, err := x509.MarshalPKIXPublicKey(key.Public())
	harness.Must(t, err)
	name := sequence(rdn(commonNameOID, asn1.TagUTF8String, "root"))
	withSHA256 := sequence(primitive(asn1.TagOID, "\x2a\x86\x48\xce\x3d\x04\x03\x02"))
	validity := sequence(primitive(asn1.TagUTCTime, "200101000000Z"), primitive(asn1.TagGeneralizedTime, "20991231000000Z"))
	body := sequence(primitive(asn1.TagInteger, "\x01"), withSHA256, name, validity, name, string(spki))
	signature, err := crypto.SignMessage(key, rand.Reader, []byte(body), crypto.SHA256)
	harness.Must(t, err)
	der := sequence(body, withSHA256, primitive(asn1.TagBitString, "\x00"+string(signature)))
	return harness.CertsPEM(&x509.Certificate{Raw: []byte(der)}), harness.KeyPEM(t, key)
}

func TestOutsideCAWithAVersion1Root(t *testing.T) {
	desk := newSigningDesk(harness.Shared(t))
	root, key := version1Root(t)
	harness.WriteFile(t, desk.dir, "root.pem", root)
	harness.WriteFile(t, desk.dir, "root.key", key)

	desk.openssl("x509 -req -in corporate.csr -CA root.pem -CAkey root.key -out bare.pem")
	desk.env.WaitNotReady(desk.paste("bare.pem", "root.pem"), "InvalidChain", `"CN=ca" is not a CA`, "-copy_extensions copy")

	desk.followManual("openssl x509")
	desk.paste("corporate.pem", "root.pem")
	harness.ExpectEqual(t, "the root's version", desk.issue("web").Roots[0].Version, 1)
}

func TestOutsideCAWithASignatureOrKeyThatGoRefuses(t *testing.T) {
	desk := newSigningDesk(harness.Shared(t))
	const pss = " -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:"
	const sign = "x509 -req -in corporate.csr -CA root.pem -CAkey root.key -days 20 -copy_extensions copy -out corporate.pem"
	const newRoot = "req -x509 -noenc -keyout root.key -out root.pem -subj /CN=root -newkey "
	expect := func(parts ...string) {
		t.Helper()
		desk.env.WaitNotReady(desk.paste("corporate.pem", "root.pem"), "InvalidChain", parts...)
	}

	desk.openssl(newRoot + "rsa:1024")
	desk.openssl(sign)
	expect(`"CN=root" has a weak key`)

	desk.openssl(newRoot + "rsa:2048" + pss + "max") // nobody checks a root's own signature
	desk.openssl(sign + " -sha1")
	expect("SHA-1 is refused", "-sha256")
	desk.openssl(sign + pss + "max")
	expect("salt of 222 bytes", "-sigopt rsa_pss_saltlen:digest")

	desk.openssl(sign + pss + "digest")
	desk.paste("corporate.pem", "root.pem")
	desk.issue("web")
}

func TestOutsideCAWithAPKCS7Chain(t *testing.T) {
	env := harness.Shared(t)
	key, root, dir := env.Key(), harness.NewOutsideRoot(t, "root"), t.TempDir()
	middle := root.Subordinate("middle")
	harness.WriteFile(t, dir, "chain.pem", harness.CertsPEM(middle.Certify("ca", key.Signer().Public()), root.Cert, middle.Cert))
	openssl := harness.OpenSSLIn(t, dir)
	envelope := openssl("crl2pkcs7 -nocrl -certfile chain.pem")

	for name, chain := range map[string]string{
		"openssl": envelope,
		"windows": strings.NewReplacer("PKCS7-----", "CERTIFICATE-----", "\n", "\r\n").Replace(envelope),
	} {
		env.Issuer(name, key.ARN, pastedChain(chain))
		env.Certificate(name, name, "dnsNames: [a.test]")
		issued := env.WaitCertificate(name)
		issued.Verify(t)
		harness.ExpectCommonNames(t, issued.Chain[1:], "ca", "middle")
	}
	env.WaitNotReady(env.Issuer("empty", key.ARN, pastedChain(openssl("crl2pkcs7 -nocrl"))).Ref(), "InvalidChain", "PKCS#7", "-print_certs")
}

func TestOutsideCAThatDoesNotLinkAsVerifiersWant(t *testing.T) {
	env := harness.Shared(t)
	key, root := env.Key(), harness.NewOutsideRoot(t, "root")
	under := func(edit func(*x509.Certificate)) *x509.Certificate {
		signer, copied := root, *root.Cert
		edit(&copied)
		signer.Cert = &copied
		return signer.Certify("ca", key.Signer().Public())
	}
	respelt := under(func(c *x509.Certificate) {
		c.RawSubject = bytes.Replace(c.RawSubject, []byte(primitive(asn1.TagPrintableString, "root")), []byte(primitive(asn1.TagUTF8String, "root")), 1)
	})
	misdirected := under(func(c *x509.Certificate) { c.SubjectKeyId = []byte("another") })
	roots := []*x509.Certificate{root.Cert}
	if harness.GoVerify([]*x509.Certificate{respelt}, roots) == nil || harness.OpenSSLVerify(t, []*x509.Certificate{misdirected}, roots) == nil {
		t.Error("a verifier accepts a chain that we refuse for its sake")
	}
	env.WaitNotReady(env.Issuer("respelt", key.ARN, harness.ExternalChain(respelt, root.Cert)).Ref(), "InvalidChain", "another string type", "openssl x509 -req -CA")
	env.WaitNotReady(env.Issuer("misdirected", key.ARN, harness.ExternalChain(misdirected, root.Cert)).Ref(), "InvalidChain", "authority key identifier")
}

func TestOutsideCAWithTheNameConstraintsOfWindows(t *testing.T) {
	env := harness.Shared(t)
	key, root := env.Key(), harness.NewOutsideRoot(t, "root")
	anyDirectory, anyUPN := generalName(directoryTag, sequence()), otherName(upnOID, primitive(asn1.TagUTF8String, ""))
	apply := func(name string, isCritical bool, bases ...string) string {
		ca := root.Certify("ca", key.Signer().Public(), func(c *x509.Certificate) {
			c.ExtraExtensions = []pkix.Extension{permitting(isCritical, append(bases, generalName(dnsTag, "corp.test"))...)}
		})
		return env.Issuer(name, key.ARN, harness.ExternalChain(ca, root.Cert)).Ref()
	}
	env.WaitNotReady(apply("directory", true, anyDirectory), "InvalidChain", "directory name", "Critical = False")
	env.WaitNotReady(apply("upn", true, anyUPN), "InvalidChain", "UPN", "Critical = False")

	apply("mended", false, anyDirectory, anyUPN)
	env.Certificate("web", "mended", "{commonName: web, dnsNames: [a.corp.test]}")
	env.WaitCertificate("web").Verify(t)
	env.Request("outside", "mended", harness.CSR(t, "a.other.test"))
	env.WaitFailed("outside", "name constraints")
}
